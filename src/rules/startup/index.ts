import { Rule } from '../rule';
import { INVALID_CONFIG_FILE } from './files';
import { KUBEADM_VALUE } from './kubeadm';
import { checkLaterKubeadmValues } from './kubeadm-later';
import { KUBELET_RULES } from './kubelets';
import { FAILING_PROBE } from './probes';
import { checkLaterValues, CONFLICTING_SETTINGS, INVALID_VALUE } from './programs';

const UNUSABLE_VALUE: Rule = {
  id: 'unusable-value',
  severity: 'error',
  breaks:
    'A value passes every check at start-up, and fails when it is used: a CA hash, a taint or a volume of the wrong form, a phase to skip that does not exist, a node address that is not one, an unknown IPVS scheduler, authorization modes that shut the kubelets out. Where the cluster may still work, this is a warning.',
  fix: 'Use a value of the kind that the finding names.',
  check(cluster, report) {
    checkLaterKubeadmValues(cluster, report);
    checkLaterValues(cluster, report);
  },
};

export const STARTUP_RULES: Rule[] = [
  KUBEADM_VALUE,
  INVALID_VALUE,
  CONFLICTING_SETTINGS,
  INVALID_CONFIG_FILE,
  UNUSABLE_VALUE,
  FAILING_PROBE,
  ...KUBELET_RULES,
];
