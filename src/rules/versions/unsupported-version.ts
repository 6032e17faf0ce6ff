import { OLDEST_SUPPORTED_MINOR } from '../../upstream/minors';
import { Rule } from '../rule';

export const UNSUPPORTED_VERSION: Rule = {
  id: 'unsupported-version',
  severity: 'warning',
  breaks:
    'The Kubernetes minor had reached its end of life when this version of cdk8s-kubeadm was released. It gets no security fixes, and its package repository is no longer maintained.',
  fix: `Upgrade, one minor at a time, to 1.${OLDEST_SUPPORTED_MINOR} or later.`,
  check(cluster, report) {
    const at = cluster.versionAt ?? cluster.configs[0];
    const minor = cluster.version?.minor;
    if (at && minor !== undefined && minor < OLDEST_SUPPORTED_MINOR) {
      report(at, `Kubernetes 1.${minor} is out of support, and gets no security fixes.`);
    }
  },
};
