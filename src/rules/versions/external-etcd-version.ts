import { imageVersion } from '../../model/images';
import { unmetExternalEtcdFloor } from '../../upstream/etcd';
import { defaultEtcdTag } from '../../upstream/images';
import { externalMembersOf, nameOf } from '../etcd/members';
import { Rule } from '../rule';

export const EXTERNAL_ETCD_VERSION: Rule = {
  id: 'external-etcd-version',
  severity: 'error',
  breaks:
    'The external etcd is older than kubeadm accepts, so `kubeadm init` fails its ExternalEtcdVersion preflight check. It is a warning in a cluster that is already initialized.',
  fix: 'Remove etcd.version, or set it to a release that the finding allows.',
  check(cluster, report) {
    const { version, init } = cluster;
    if (!version || init?.ignoresPreflight('ExternalEtcdVersion')) {
      return;
    }
    for (const member of externalMembersOf(cluster)) {
      const { container } = member;
      const etcd = imageVersion(container?.image);
      const floor = etcd && unmetExternalEtcdFloor(etcd, version);
      if (container && floor) {
        report(
          container.at.get('image'),
          `${nameOf(member)} runs etcd ${etcd.text}, and kubeadm ${version.text} creates a cluster only on ${floor} or later.`,
          {
            severity: init ? 'error' : 'warning',
            remedy: `Use etcd ${floor} or later. Without etcd.version, members get ${defaultEtcdTag(version)}.`,
          },
        );
      }
    }
  },
};
