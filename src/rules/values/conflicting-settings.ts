import { Rule } from '../rule';
import { checkConstraints } from '../validation/programs';

export const CONFLICTING_SETTINGS: Rule = {
  id: 'conflicting-settings',
  severity: 'error',
  breaks:
    "Settings that are valid alone do not fit together, or do not fit a default or what kubeadm sets: they exclude each other, one needs another or a feature gate, or one must be smaller than another. etcd's heartbeat against its election timeout is one case, and the static CPU policy with no CPU reserved is another. The program exits as it starts. When the missing half may be in a file that was not given, this is a warning.",
  fix: 'Change or remove one of the settings that the finding names.',
  check(cluster, report) {
    checkConstraints(cluster, report, 'combinations');
  },
};
