/** The first minor in which each built-in cloud provider no longer starts. */
export const IN_TREE_UNTIL = new Map([
  ['aws', 27],
  ['azure', 29],
  ['gce', 29],
  ['vsphere', 29],
]);
