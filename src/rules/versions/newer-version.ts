import { NEWEST_MINOR, NEWEST_RELEASED_MINOR } from '../../upstream/minors';
import { Rule } from '../rule';

export const NEWER_VERSION: Rule = {
  id: 'newer-version',
  severity: 'warning',
  breaks:
    'The Kubernetes minor is newer than this library, or is known to it only from pre-releases. Flags, gates and fields that it added or removed cannot be checked.',
  fix: 'Upgrade cdk8s-kubeadm, or read the release notes for the flags and gates that you set.',
  check(cluster, report) {
    const at = cluster.versionAt ?? cluster.configs[0];
    const { minor = 0 } = cluster;
    if (at && minor > NEWEST_MINOR) {
      const newest = `1.${NEWEST_MINOR}, the newest that this release knows`;
      report(at, `Kubernetes 1.${minor} is treated as ${newest}.`);
    } else if (at && minor > NEWEST_RELEASED_MINOR) {
      report(at, `Kubernetes 1.${minor} is known only from the changelogs of its pre-releases.`);
    }
  },
};
