const { App } = require('cdk8s');
require('cdk8s-plus-27');

new App().synth();
