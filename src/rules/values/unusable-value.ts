import { Rule } from '../rule';
import { checkKubeadmRuntimeValues } from '../validation/kubeadm-runtime';
import { checkConstraints, checkValues } from '../validation/programs';

export const UNUSABLE_VALUE: Rule = {
  id: 'unusable-value',
  severity: 'error',
  breaks:
    'A value passes every check at start-up, and fails when it is used: a CA hash, a taint or a volume of the wrong form, a phase to skip that does not exist, a node address or name that no Node can have, an unknown IPVS scheduler, authorization modes that shut the kubelets out. Where the cluster may still work, this is a warning.',
  fix: 'Use a value of the kind that the finding names.',
  check(cluster, report) {
    checkKubeadmRuntimeValues(cluster, report);
    checkValues(cluster, report, 'runtimeChecks');
    checkConstraints(cluster, report, 'runtimeCombinations');
  },
};
