import { Rule } from '../rule';
import { checkKubeadmRuntimeValues } from '../validation/kubeadm-runtime';
import { checkConstraints, checkValues } from '../validation/programs';

export const UNUSABLE_VALUE: Rule = {
  id: 'unusable-value',
  severity: 'error',
  breaks:
    'A value passes validation at start-up but fails when it is used, such as a malformed CA hash or taint, an unknown phase in skipPhases or authorization modes that lock the kubelets out. It is a warning if the cluster may still work.',
  fix: 'Use a value of the kind that the finding names.',
  check(cluster, report) {
    checkKubeadmRuntimeValues(cluster, report);
    checkValues(cluster, report, 'runtimeChecks');
    checkConstraints(cluster, report, 'runtimeCombinations');
  },
};
