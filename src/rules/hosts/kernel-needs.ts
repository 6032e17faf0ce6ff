// The kernel settings that one host needs, and what breaks without each.
import { Family } from '../../core/address';
import { unique } from '../../core/collections';
import { helmValuesOf } from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { goBoolean } from '../../model/flags';
import { Host } from '../../model/host';
import { Node } from '../../model/node';
import { rangesOf } from '../../model/ranges';
import { settingsOf } from '../../model/settings';
import { KUBELET_SYSCTLS, preflightCheckOf, ROUTING_SYSCTLS } from '../../upstream/sysctls';

export interface Need {
  readonly key: string;
  readonly value: string;
  /** What another value leads to. */
  readonly consequence: string;
  /** The host cannot join with another value. */
  readonly isFatal?: boolean;
  /** The kernel, or the kubelet, has this value unless a file says otherwise. */
  readonly isDefault?: boolean;
}

/** Hardening guides turn IPv6 off. */
const IPV6_ENABLED: Need[] = ['all', 'default'].map((links) => ({
  key: `net.ipv6.conf.${links}.disable_ipv6`,
  value: '0',
  consequence: 'the node or its pods get no IPv6 address',
  isDefault: true,
}));

function routingNeeds(cluster: ClusterModel, node: Node, family: Family): Need[] {
  const hasBridge = (['cilium', 'calico'] as const).every(
    (chart) => helmValuesOf(cluster, chart).length === 0,
  );
  const advertised = node.advertised?.ip.family ?? 'IPv4';
  return Object.entries(ROUTING_SYSCTLS[family]).flatMap(([key, value]): Need[] => {
    const check = preflightCheckOf(key, cluster.minors.at(-1) ?? 0, advertised);
    // kubeadm join goes by the family of the address that it dials, which the files may not show.
    const isChecked = check && !node.ignoresPreflight(check) && (family === 'IPv4' || node.isInit);
    // The module br_netfilter turns its settings on as it loads.
    const isDefault = key.startsWith('net.bridge.');
    if (isChecked) {
      return [{ key, value, consequence: "kubeadm's preflight fails", isFatal: true, isDefault }];
    }
    if (isDefault) {
      const consequence = 'pods on a bridge get no answer from a Service on their own node';
      return hasBridge ? [{ key, value, consequence, isDefault }] : [];
    }
    return [{ key, value, consequence: "the node does not route its pods' traffic" }];
  });
}

export function protectsKernel(cluster: ClusterModel, { kubelet }: Host): boolean {
  return goBoolean(kubelet && settingsOf(cluster, kubelet).text('protectKernelDefaults')) ?? false;
}

export function needsOf(cluster: ClusterModel, host: Host): Need[] {
  const { node, kubelet } = host;
  const ofRanges = rangesOf(cluster).services.map(({ cidr }) => cidr.family);
  // kubeadm's preflight asks for IPv4 forwarding in every cluster.
  const families = unique<Family>(['IPv4', ...ofRanges]);
  const protects = protectsKernel(cluster, host);
  const ofKubelet = Object.entries(kubelet ? KUBELET_SYSCTLS : {}).map(([key, value]) => ({
    key,
    value,
    consequence: protects
      ? 'the kubelet exits, since it has protectKernelDefaults'
      : 'it has no effect, since the kubelet overwrites it',
    isFatal: protects,
    isDefault: !protects,
  }));
  if (!node) {
    return ofKubelet;
  }
  const routing = families.flatMap((family) => routingNeeds(cluster, node, family));
  return [...routing, ...(families.includes('IPv6') ? IPV6_ENABLED : []), ...ofKubelet];
}
