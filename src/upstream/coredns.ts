// The CoreDNS that kubeadm installs.
import { Version } from '../core/version';
import { KUBERNETES_REGISTRY, kubernetesImage } from './images';
import { entryFrom, factsOf } from './minors';

/** The name of its Deployment, ConfigMap and ServiceAccount. */
export const COREDNS = 'coredns';
export const COREDNS_SERVICE = 'kube-dns';
/** The name of its ClusterRole and of that role's binding. */
export const COREDNS_ROLE = 'system:coredns';
export const COREDNS_PORT = { dns: 53, health: 8080, ready: 8181, metrics: 9153 };

/** The fields of a ClusterConfiguration that choose the image. */
export interface DnsImageSettings {
  readonly imageRepository?: string;
  readonly dns?: { readonly imageRepository?: string; readonly imageTag?: string };
}

export function coreDnsImage(version: Version, { imageRepository, dns }: DnsImageSettings): string {
  const repository = dns?.imageRepository || imageRepository || KUBERNETES_REGISTRY;
  return kubernetesImage(
    COREDNS,
    dns?.imageTag || entryFrom(factsOf(version).coreDnsTags, version.patch),
    repository === KUBERNETES_REGISTRY ? `${repository}/${COREDNS}` : repository,
  );
}
