import { kubeadmInstallsProxy } from './kube-proxy';
import { addIfNew } from '../../core/collections';
import { ClusterModel } from '../../model/cluster';
import { isKubeadmDnsObject, isSystemObjectAmong, kubeadmOwnsDns } from '../../model/dns';
import { Document } from '../../model/read/value';
import { Rule } from '../rule';

const PROXY_OBJECTS = [
  ...['DaemonSet', 'ConfigMap', 'ServiceAccount', 'Role', 'RoleBinding'].map(
    (kind) => `${kind} kube-proxy`,
  ),
  'ClusterRoleBinding kubeadm:node-proxier',
];
const SETTINGS = ['ConfigMap kubeadm-config', 'ConfigMap kubelet-config'];

/** What to do instead, if kubeadm writes this object. */
function remedyFor(cluster: ClusterModel, object: Document): string | undefined {
  if (isKubeadmDnsObject(object) && kubeadmOwnsDns(cluster)) {
    return 'Replace it with the dns option, which takes CoreDNS over. For a DNS of your own, skip the init phase addon/coredns.';
  }
  if (isSystemObjectAmong(object, PROXY_OBJECTS) && kubeadmInstallsProxy(cluster)) {
    return 'Replace it with a KubeProxy, or set skipKubeProxy.';
  }
  const isClusterInfo =
    object.kind === 'ConfigMap' &&
    `${object.namespace}/${object.name}` === 'kube-public/cluster-info';
  return isClusterInfo || isSystemObjectAmong(object, SETTINGS)
    ? "State the settings in the cluster's options, and take the object out without letting Argo CD prune it."
    : undefined;
}

export const KUBEADM_OWNED_OBJECT: Rule = {
  id: 'kubeadm-owned-object',
  severity: 'warning',
  breaks:
    "The manifests contain an object that kubeadm or the dns option also writes, such as the ConfigMap coredns. Upgrades and syncs overwrite each other, and pruning it deletes the cluster's only copy.",
  fix: 'Use the option that configures it, or tell kubeadm to skip that add-on.',
  check(cluster, report) {
    const dnsObjects = new Set<string>();
    // Only manifests: a plain file may well be a dump of kubeadm's own objects.
    const objects = cluster.objects.filter((each) => cluster.fileOf(each).role === 'manifest');
    for (const object of objects) {
      const [at, title] = [object.get('metadata', 'name'), `${object.kind} ${object.name}`];
      const remedy = remedyFor(cluster, object);
      if (remedy) {
        report(at, `kubeadm writes the ${title} too, so an upgrade and a sync undo each other.`, {
          remedy,
        });
      } else if (
        cluster.record?.ownsDns &&
        isKubeadmDnsObject(object) &&
        !addIfNew(dnsObjects, title)
      ) {
        report(at, `The manifests have the ${title} twice, once from the dns option.`, {
          remedy: 'Remove yours. Use the settings of dns, or patch the objects in cluster.dns.',
        });
      }
    }
  },
};
