import { posix } from 'node:path';
import { Rule } from '../rule';

export const DUPLICATE_STATIC_POD: Rule = {
  id: 'duplicate-static-pod',
  severity: 'warning',
  breaks:
    "Two files in a machine's manifests folder describe the same pod, most often a manifest and its backup. The kubelet runs only one, so an edit or an upgrade seems to have no effect.",
  fix: 'Move the copy out of /etc/kubernetes/manifests.',
  check(cluster, report) {
    const files = new Map<string, string>();
    const pods = cluster.workloads.filter(({ isStatic, host }) => isStatic && host);
    for (const { document, host } of pods) {
      const key = `${host?.name} ${document.namespace} ${document.name}`;
      const first = files.get(key) ?? document.file;
      files.set(key, first);
      if (document.name && first !== document.file) {
        const message = `The pod ${document.name} is also in ${posix.basename(first)}, and the kubelet runs only one of the two.`;
        report(document.get('metadata', 'name'), message);
      }
    }
  },
};
