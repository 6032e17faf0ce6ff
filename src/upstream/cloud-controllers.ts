import { Family } from '../core/address';
import { compareVersions, parseVersion, Version } from '../core/version';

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

/** What a CNI must know of its cloud. */
export interface CloudNetwork {
  /** Whether the cloud routes each Node's pod range. */
  readonly routes: boolean;
  /** The families in which a Node gets an ExternalIP, but no InternalIP. */
  readonly onlyExternal: readonly Family[];
  readonly probesKubeProxy: boolean;
}

/** Whether its load balancers, by default, check a node at kube-proxy's health port. */
export function probesKubeProxy(cloud: string): boolean {
  return cloud === 'digitalocean' || cloud === 'gce';
}

/** Whether Calico's eBPF mode answers such checks. It then does so by default. */
export function calicoAnswersProbes(release: Version): boolean {
  return isFrom(release, '3.30.4');
}

export function digitalOceanReportsIpv6(tag: Version): boolean {
  return isFrom(tag, '0.1.66');
}

/** These releases pass all the instances of a route table to a call that takes only one. */
export function awsCannotListRoutes(tag: Version): boolean {
  return isFrom(tag, '1.34.0') && !isFrom(tag, '1.36.1');
}

/** These releases set NetworkUnavailable on a node as they initialize it, for the route controller to clear. */
export function gcpAwaitsRoutes(tag: Version): boolean {
  return !isFrom(tag, '32.0.0');
}

function isFrom(version: Version, first: string): boolean {
  return compareVersions(version, parseVersion(first) as Version) >= 0;
}
