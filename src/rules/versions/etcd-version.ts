import { etcdVersionOf } from '../../model/images';
import { lackedByEtcd } from '../../upstream/etcd';
import { reportPerVersion } from '../per-version';
import { Rule } from '../rule';

export const ETCD_VERSION: Rule = {
  id: 'etcd-version',
  severity: 'error',
  breaks:
    "etcd's imageTag names a version without the flags or probe paths that kubeadm's static pod uses, so etcd never becomes ready.",
  fix: "Remove imageTag, or stay within the minor of kubeadm's own etcd.",
  check(cluster, report) {
    for (const program of cluster.programsNamed('etcd')) {
      const at = program.at.get('imageTag');
      reportPerVersion(cluster, report, at, (minor) => {
        const etcd = at.exists ? etcdVersionOf(cluster, program, minor) : undefined;
        const lacks = etcd && lackedByEtcd(etcd, minor);
        return lacks
          ? {
              message: `${at.field} is etcd ${etcd.text}, which lacks the ${lacks} that kubeadm 1.${minor} uses.`,
            }
          : undefined;
      });
    }
  },
};
