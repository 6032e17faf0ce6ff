import { COREDNS, COREDNS_ROLE, COREDNS_SERVICE } from '../upstream/coredns';
import { SYSTEM_NAMESPACE } from '../upstream/defaults';
import type { ClusterModel } from './cluster';
import { Document } from './read/value';

const OBJECTS = [
  ...['Deployment', 'ConfigMap', 'ServiceAccount'].map((kind) => `${kind} ${COREDNS}`),
  `Service ${COREDNS_SERVICE}`,
  ...['ClusterRole', 'ClusterRoleBinding'].map((kind) => `${kind} ${COREDNS_ROLE}`),
];

/** Whether kubeadm installs and upgrades CoreDNS. v1beta3 has no `disabled`, hence the record. */
export function kubeadmOwnsDns(cluster: ClusterModel): boolean {
  return (
    cluster.clusterConfig !== undefined &&
    !cluster.record?.ownsDns &&
    !cluster.config('dns', 'disabled').boolean &&
    !cluster.init?.skips('addon/coredns')
  );
}

/** Whether kubeadm writes an object of this name when it installs CoreDNS. */
export function isKubeadmDnsObject(object: Document): boolean {
  return isSystemObjectAmong(object, OBJECTS);
}

/** Each of `titles` is a kind and a name, of an object in kube-system or of a cluster-wide one. */
export function isSystemObjectAmong(
  { kind, name, namespace }: Document,
  titles: readonly string[],
): boolean {
  return (
    titles.includes(`${kind} ${name}`) &&
    (namespace === SYSTEM_NAMESPACE || kind.startsWith('Cluster'))
  );
}
