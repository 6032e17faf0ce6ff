import { Rule } from '../rule';
import { flagSetting } from './kubelet-flag';

export const HOSTNAME_OVERRIDE: Rule = {
  id: 'hostname-override',
  severity: 'error',
  breaks:
    'The kubelet registers under a name that differs from the one in its certificate, and the API server refuses it.',
  fix: 'Remove hostname-override. kubeadm passes nodeRegistration.name to the kubelet.',
  check(cluster, report) {
    for (const node of cluster.nodes) {
      for (const { text, at } of flagSetting(node, 'hostname-override')) {
        if (node.name && text.toLowerCase() !== node.name.toLowerCase()) {
          report(at, `hostname-override is ${text}, but nodeRegistration.name is ${node.name}.`);
        }
      }
    }
  },
};
