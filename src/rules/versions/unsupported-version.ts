import { OLDEST_SUPPORTED_MINOR } from '../../upstream/minors';
import { Rule } from '../rule';

export const UNSUPPORTED_VERSION: Rule = {
  id: 'unsupported-version',
  severity: 'warning',
  breaks:
    'The Kubernetes minor was past its end of life when this release of cdk8s-kubeadm was made. It gets no security fixes, and its package repository is no longer kept up.',
  fix: `Upgrade, one minor at a time, to 1.${OLDEST_SUPPORTED_MINOR} or later.`,
  check(cluster, report) {
    const at = cluster.versionAt ?? cluster.configs[0];
    const minor = cluster.version?.minor;
    if (at && minor !== undefined && minor < OLDEST_SUPPORTED_MINOR) {
      report(at, `Kubernetes 1.${minor} is out of support, and gets no security fixes.`);
    }
  },
};
