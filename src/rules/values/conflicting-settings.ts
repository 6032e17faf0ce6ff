import { Rule } from '../rule';
import { checkConstraints } from '../validation/programs';

export const CONFLICTING_SETTINGS: Rule = {
  id: 'conflicting-settings',
  severity: 'error',
  breaks:
    'Settings that are valid alone conflict with each other, with a default or with what kubeadm sets, so the program exits at start-up. An example is the static CPU policy with no reserved CPU. It is a warning if the missing setting may be in a file that was not checked.',
  fix: 'Change or remove one of the settings that the finding names.',
  check(cluster, report) {
    checkConstraints(cluster, report, 'combinations');
  },
};
