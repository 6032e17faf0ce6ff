// The app that cdk8s.yaml names: runs examples/main.ts straight from the sources.
const path = require('node:path');

const examples = path.join(__dirname, '..', 'examples');
process.env.TSX_TSCONFIG_PATH = path.join(examples, 'tsconfig.json');
require('tsx/cjs');
require(path.join(examples, 'main.ts'));
