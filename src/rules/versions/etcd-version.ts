import { compareVersions, parseVersion, Version } from '../../core/version';
import { etcdVersionOf } from '../../model/images';
import { reportPerVersion } from '../per-version';
import { Rule } from '../rule';

/** From these minors on, kubeadm probes etcd's /livez, and passes only the flags of etcd 3.6. */
const ETCD_LIVEZ = { minor: 31, etcd: parseVersion('3.5.11') as Version };
const ETCD_GATES_ONLY = 36;
const ETCD_GATES_FIRST = 34;

export const ETCD_VERSION: Rule = {
  id: 'etcd-version',
  severity: 'error',
  breaks:
    "etcd's imageTag is a version that lacks the flags or the probe paths that kubeadm gives its static pod, so etcd never becomes ready.",
  fix: "Remove imageTag, or stay within the minor of kubeadm's own etcd.",
  check(cluster, report) {
    for (const program of cluster.programsNamed('etcd')) {
      const at = program.at.get('imageTag');
      reportPerVersion(cluster, report, at, (minor) => {
        const etcd = at.exists ? etcdVersionOf(cluster, program, minor) : undefined;
        const lacks =
          etcd &&
          ((minor >= ETCD_LIVEZ.minor &&
            compareVersions(etcd, ETCD_LIVEZ.etcd) < 0 &&
            !(etcd.minor === 4 && etcd.patch >= 29) &&
            '/livez') ||
            (minor >= ETCD_GATES_ONLY && etcd.minor < 6 && '--feature-gates') ||
            (minor < ETCD_GATES_FIRST && etcd.minor > 6 && '--experimental-initial-corrupt-check'));
        return lacks
          ? {
              message: `${at.field} is etcd ${etcd.text}, which lacks the ${lacks} that kubeadm 1.${minor} uses.`,
            }
          : undefined;
      });
    }
  },
};
