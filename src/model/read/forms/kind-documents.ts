// The documents that kind writes before any patch, as far as the rules read them.
import { ownValue } from '../../../core/collections';
import { parseRelease } from '../../release';
import { composed } from '../compose';
import { CONFIG_GROUPS } from '../kinds';
import { Value } from '../value';
import { UNKNOWN } from '../variables';
import { UNKNOWN_TOKEN } from './form';

const IPV4 = { pods: '10.244.0.0/16', services: '10.96.0.0/16' };
const IPV6 = { pods: 'fd00:10:244::/56', services: 'fd00:10:96::/112' };
const RANGES = { ipv4: [IPV4], ipv6: [IPV6], dual: [IPV4, IPV6] };
/** The first minors for which kind writes these versions of kubeadm's API. */
const [V1BETA3_FROM, V1BETA4_FROM] = [23, 36];
/** In a patch as JSON: arguments that are given as a list, or added to one, as only v1beta4 has them. */
const LISTED_ARGUMENTS = /[eE]xtraArgs(":\[|\/-)/;
const NO_EVICTION = Object.fromEntries(
  ['memory.available', 'nodefs.available', 'nodefs.inodesFree', 'imagefs.available'].map(
    (signal) => [signal, '0%'],
  ),
);

function versionOf(node: Value): string | undefined {
  return /:(v1\.\d+\.\d+)(@|$)/.exec(node.get('image').string ?? '')?.[1];
}

/** Without an image the version depends on kind's own, so the patches are taken at their word. */
export function kubeadmApiOf(
  node: Value,
  patches: readonly { apiVersion: string; content: Value }[],
): string {
  const minor = parseRelease(versionOf(node))?.minor;
  if (minor !== undefined) {
    return minor >= V1BETA4_FROM ? 'v1beta4' : minor >= V1BETA3_FROM ? 'v1beta3' : 'v1beta2';
  }
  const isV1beta4 = patches.some(
    ({ apiVersion, content }) =>
      apiVersion.endsWith('/v1beta4') || LISTED_ARGUMENTS.test(JSON.stringify(content.raw)),
  );
  return isV1beta4 ? 'v1beta4' : 'v1beta3';
}

/** Those that kubeadm reads on one node. */
export function kindDocuments(config: Value, node: Value, isFirst: boolean, api: string): Value[] {
  const document = (kind: string, version: string, fields: object, at: Value): Value =>
    composed({ apiVersion: `${CONFIG_GROUPS.get(kind)}/${version}`, kind, ...fields }, at);
  const nodeRegistration = { kubeletExtraArgs: labelArgument(node.get('labels'), api) };
  if (!isFirst) {
    const controlPlane = node.get('role').string === 'worker' ? undefined : {};
    const join = { controlPlane, nodeRegistration, discovery: { bootstrapToken: UNKNOWN_TOKEN } };
    return [document('JoinConfiguration', api, join, node)];
  }

  const networking = config.get('networking');
  const ranges = ownValue(RANGES, networking.get('ipFamily').string ?? '') ?? RANGES.ipv4;
  const range = (field: string, key: 'pods' | 'services'): unknown =>
    networking.get(field).raw ? networking.get(field) : ranges.map((each) => each[key]).join();
  const mode = networking.get('kubeProxyMode');
  const hasProxy = mode.string !== 'none';
  const init = { nodeRegistration, skipPhases: hasProxy ? undefined : ['addon/kube-proxy'] };
  const cluster = {
    kubernetesVersion: composed(versionOf(node), node.get('image')),
    controlPlaneEndpoint: UNKNOWN,
    networking: {
      podSubnet: range('podSubnet', 'pods'),
      serviceSubnet: range('serviceSubnet', 'services'),
    },
  };
  const kubelet = {
    cgroupRoot: '/kubelet',
    failSwapOn: false,
    imageGCHighThresholdPercent: 100,
    evictionHard: NO_EVICTION,
    // Every program gets these. One of them is enough to judge them by.
    featureGates: config.get('featureGates'),
  };
  return [
    document('InitConfiguration', api, init, node),
    document('ClusterConfiguration', api, cluster, config),
    document('KubeletConfiguration', 'v1beta1', kubelet, config),
    ...(hasProxy ? [document('KubeProxyConfiguration', 'v1alpha1', { mode }, config)] : []),
  ];
}

function labelArgument(labels: Value, api: string): unknown {
  const pairs = labels.entries.map(({ key, text = '' }) => `${key}=${text}`).join();
  if (pairs === '') {
    return undefined;
  }
  return api === 'v1beta4'
    ? [composed({ name: 'node-labels', value: pairs }, labels)]
    : { 'node-labels': composed(pairs, labels) };
}
