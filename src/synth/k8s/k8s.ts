// The `k8s` of cdk8s-plus-27. Its index would also load the L2 classes, which nothing here uses.
// eslint-disable-next-line @typescript-eslint/no-require-imports
import k8s = require('cdk8s-plus-27/lib/imports/k8s');

export { k8s };
