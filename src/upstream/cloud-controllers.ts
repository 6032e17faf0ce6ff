import { Version } from '../core/version';

/** The first minor in which each built-in cloud provider no longer starts. */
export const IN_TREE_UNTIL = new Map([
  ['aws', 27],
  ['azure', 29],
  ['gce', 29],
  ['vsphere', 29],
]);

/** These controllers number their releases by the Kubernetes minor that they are for. */
const FOLLOWS_KUBERNETES = /provider-(aws|os|gcp)\/|openstack|azure-cloud|vsphere/;

export function followsKubernetes(image: string): boolean {
  return FOLLOWS_KUBERNETES.test(image);
}

/** The Kubernetes minor of such a controller's tag: v1.34.2 or, for GCP, v34.2.0. */
export function kubernetesMinorOf(tag: Version | undefined): number | undefined {
  return tag?.major === 1 ? tag.minor : tag?.major || undefined;
}
