import { OWN_RELEASE } from '../../projenrc/programs/install';
import { parseVersion } from '../../src/core/version';
import { defaultEtcdTag } from '../../src/upstream/images';

export function bringsEtcd(kubernetesVersion: string): boolean {
  return OWN_RELEASE?.version === kubernetesVersion && OWN_RELEASE.hasEtcd;
}

/**
 * The `etcd.version` under which Debian's etcd 3.5 stands in for a newer one: it has the same flags,
 * and every kubeadm accepts it. `undefined` where the default has a binary.
 */
export function etcdStandIn(kubernetesVersion: string): string | undefined {
  const expects35 = defaultEtcdTag(parseVersion(kubernetesVersion)!).startsWith('3.5.');
  return expects35 || bringsEtcd(kubernetesVersion) ? undefined : '3.5.24-0';
}
