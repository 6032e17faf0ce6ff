import { containsCidr, overlaps, parseCidr } from '../../core/address';
import { calicoInstallationsOf, containersOf, helmValuesOf, objectsOf } from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { allocatesNodeBlocks, Range, rangesIn, rangesOf } from '../../model/ranges';
import { readEmbedded } from '../../model/read/file';
import { Value } from '../../model/read/value';
import { Report, Rule } from '../rule';
import { titles } from './compare-ranges';

const CILIUM_DEFAULT_POOL = '10.0.0.0/8';
const ALLOCATE_BLOCKS = 'Set networking.podSubnet, and leave allocate-node-cidrs on.';

function checkFlannel(cluster: ClusterModel, report: Report): void {
  const { pods } = rangesOf(cluster);
  for (const configMap of objectsOf(cluster, 'ConfigMap')) {
    const text = configMap.get('data', 'net-conf.json');
    const [config] = text.exists ? readEmbedded(text, configMap).documents : [];
    if (!config) {
      continue;
    }
    if (!allocatesNodeBlocks(cluster)) {
      report(
        config,
        "Flannel takes each node's block from the controller-manager, which allocates none.",
        { remedy: ALLOCATE_BLOCKS },
      );
    }
    for (const [key, family, isOn] of [
      ['Network', 'IPv4', config.get('EnableIPv4').boolean ?? true],
      ['IPv6Network', 'IPv6', config.get('EnableIPv6').boolean ?? false],
    ] as const) {
      const at = config.get(key);
      const network = parseCidr(at.string);
      const pod = pods.find(({ cidr }) => cidr.family === family);
      if (isOn && pods.length > 0 && !(pod && network && containsCidr(network, pod.cidr))) {
        report(
          at,
          `Flannel's ${key} is ${at.string ?? 'missing'}, which does not fit ${titles(pods)}. Flannel exits.`,
        );
      } else if (!isOn && pod) {
        report(at, `Flannel has ${family} off, so ${pod.title} is not used.`, {
          severity: 'warning',
        });
      }
    }
  }
}

/** The pools of CNIs that hand out addresses by themselves. */
function ownPools(cluster: ClusterModel): Range[] {
  const pool = (name: string) => (at: Value) => rangesIn(name, at.string, at);
  const calico = [
    ...calicoInstallationsOf(cluster).flatMap((spec) =>
      spec.get('calicoNetwork', 'ipPools').items.map((item) => item.get('cidr')),
    ),
    ...containersOf(cluster).flatMap((container) =>
      ['CALICO_IPV4POOL_CIDR', 'CALICO_IPV6POOL_CIDR'].flatMap(
        (name) => container.env(name)?.get('value') ?? [],
      ),
    ),
  ];
  const cilium = helmValuesOf(cluster, 'cilium')
    .map((values) => values.get('ipam'))
    .filter((ipam) => (ipam.get('mode').string ?? 'cluster-pool') === 'cluster-pool')
    .flatMap((ipam) => {
      const [v4, v6] = ['4', '6'].map((v) => ipam.get('operator', `clusterPoolIPv${v}PodCIDRList`));
      const listed = [v4, v6]
        .flatMap((list) => [list, ...list.items])
        .flatMap(pool("Cilium's pool"));
      return v4.exists
        ? listed
        : [...listed, ...rangesIn("Cilium's default pool", CILIUM_DEFAULT_POOL, v4)];
    });
  return [...calico.flatMap(pool("Calico's pool")), ...cilium];
}

export const CNI_RANGE: Rule = {
  id: 'cni-range',
  severity: 'error',
  breaks:
    "The CNI's address pool does not match the cluster's pod range. Flannel exits. Calico and Cilium assign addresses that kube-proxy and cloud routes do not expect.",
  fix: 'Give the CNI the ranges of podSubnet. For Cilium, set ipam.mode to kubernetes.',
  check(cluster, report) {
    if (!cluster.clusterConfig) {
      return;
    }
    checkFlannel(cluster, report);
    const { pods, services } = rangesOf(cluster);
    for (const { cidr, at, title } of ownPools(cluster)) {
      const service = services.find((range) => overlaps(range.cidr, cidr));
      if (pods.length > 0 && !pods.some((pod) => containsCidr(pod.cidr, cidr))) {
        report(at, `${title} does not lie inside ${titles(pods)}.`);
      } else if (service) {
        report(at, `${title} overlaps ${service.title}.`);
      }
    }
    for (const values of helmValuesOf(cluster, 'cilium')) {
      const mode = values.get('ipam', 'mode');
      if (mode.string === 'kubernetes' && !allocatesNodeBlocks(cluster)) {
        report(
          mode,
          "Cilium waits for each node's block, but the controller-manager allocates none.",
          { remedy: ALLOCATE_BLOCKS },
        );
      }
      for (const at of ['4', '6'].map((v) => values.get(`ipv${v}NativeRoutingCIDR`))) {
        const routed = parseCidr(at.string);
        const pod = pods.find(({ cidr }) => cidr.family === routed?.family);
        if (routed && pod && !containsCidr(routed, pod.cidr)) {
          report(at, `Cilium's ${at.key} ${routed.text} does not cover ${pod.title}.`, {
            severity: 'warning',
          });
        }
      }
    }
  },
};
