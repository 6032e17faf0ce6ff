import { Cidr, Family } from '../core/address';
import { SERVICE_SUBNET } from '../upstream/defaults';
import { parseSloppyCidr } from '../upstream/go';
import { ClusterModel, derived } from './cluster';
import { commaList, Flag, goBoolean } from './flags';
import { Value } from './read/value';

export interface Range {
  readonly cidr: Cidr;
  readonly at: Value;
  /** How a message names it: `podSubnet 10.244.0.0/16`. */
  readonly title: string;
}

export interface Ranges {
  /** The primary family first. Entries that do not parse are left out. */
  readonly pods: Range[];
  readonly services: Range[];
}

export const DEFAULT_NODE_MASK: Record<Family, number> = { IPv4: 24, IPv6: 64 };

export function rangesIn(name: string, text: string | undefined, at: Value): Range[] {
  return commaList(text).flatMap((item) => {
    const cidr = parseSloppyCidr(item);
    return cidr ? [{ cidr, at, title: `${name} ${item}` }] : [];
  });
}

/** The ranges that the ClusterConfiguration states, or leaves to kubeadm. */
export const rangesOf = derived((cluster): Ranges => {
  const networking = cluster.clusterConfig?.get('networking');
  if (!networking) {
    return { pods: [], services: [] };
  }
  const [pods, services] = [networking.get('podSubnet'), networking.get('serviceSubnet')];
  const flag = controllerFlag(cluster, 'cluster-cidr');
  return {
    pods:
      flag && !pods.raw
        ? rangesIn('cluster-cidr', flag.value, flag.at)
        : rangesIn('podSubnet', pods.string, pods),
    services: services.raw
      ? rangesIn('serviceSubnet', services.string, services)
      : rangesIn('the default serviceSubnet', SERVICE_SUBNET, services),
  };
});

export function controllerFlag(cluster: ClusterModel, name: string): Flag | undefined {
  return cluster.programsNamed('kube-controller-manager')[0]?.flags.get(name);
}

/** Whether the controller-manager cuts the pod range into one block for each node. */
export function allocatesNodeBlocks(cluster: ClusterModel): boolean {
  const given = goBoolean(controllerFlag(cluster, 'allocate-node-cidrs')?.value);
  return given ?? Boolean(cluster.clusterConfig?.get('networking', 'podSubnet').raw);
}

export function familyMaskFlag(cluster: ClusterModel, family: Family): Flag | undefined {
  return controllerFlag(cluster, `node-cidr-mask-size-${family.toLowerCase()}`);
}

/** The prefix length of a node's block. */
export function nodeMaskOf(cluster: ClusterModel, family: Family): number {
  const flag = familyMaskFlag(cluster, family) ?? controllerFlag(cluster, 'node-cidr-mask-size');
  return Number(flag?.value) || DEFAULT_NODE_MASK[family];
}
