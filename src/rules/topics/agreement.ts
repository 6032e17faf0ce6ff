import {
  containsCidr,
  containsIp,
  dnsAddressOf,
  overlaps,
  parseCidr,
  parseIp,
} from '../../core/address';
import { ClusterModel, commaList } from '../model';
import { cloudControllersOf, containersOf, helmValuesOf, objectsOf } from '../model/pieces';
import { allocatesNodeBlocks, Range, rangesIn, rangesOf } from '../model/ranges';
import { Setting, settingsOf } from '../model/settings';
import { isLoopback } from '../model/urls';
import { readEmbedded, Value } from '../read';
import { Report, Rule } from '../rule';

const LINK_LOCAL = /^(169\.254\.|fe[89ab].:)/i;
const CILIUM_DEFAULT_POOL = '10.0.0.0/8';

function sameRanges(a: readonly Range[], b: readonly Range[]): boolean {
  const spell = (ranges: readonly Range[]): string =>
    ranges
      .map(({ cidr }) => `${cidr.first}/${cidr.prefix}`)
      .sort()
      .join();
  return spell(a) === spell(b);
}

function titles(ranges: readonly Range[]): string {
  return ranges.map(({ title }) => title).join(' and ');
}

function checkClusterDns(cluster: ClusterModel, report: Report, { text, at }: Setting): void {
  const { services } = rangesOf(cluster);
  const expected = dnsAddressOf(services[0].cidr);
  const ownDns =
    cluster.clusterConfig?.get('dns', 'disabled').boolean || cluster.init?.skips('addon/coredns');
  const serviceIps = objectsOf(cluster, 'Service').map(
    (service) => service.get('spec', 'clusterIP').string,
  );
  for (const [index, item] of commaList(text).entries()) {
    const ip = parseIp(item);
    if (!ip || ip.text === expected || LINK_LOCAL.test(item) || serviceIps.includes(item)) {
      continue;
    }
    const remedy = `Use ${expected}, or leave clusterDNS out and kubeadm sets it.`;
    if (!services.some(({ cidr }) => containsIp(cidr, ip))) {
      // A resolver on the node, or a fallback after the cluster's own, may be meant.
      const isOnNode =
        isLoopback(item) ||
        cluster.nodes.some((node) => node.addresses.some((a) => a.ip.text === ip.text));
      const severity = ownDns || isOnNode || index > 0 ? 'warning' : 'error';
      report(
        at,
        `clusterDNS ${item} lies outside ${titles(services)}, so pods cannot resolve Services.`,
        { remedy, severity },
      );
    } else if (!ownDns && index === 0) {
      report(at, `clusterDNS is ${item}, but kubeadm gives CoreDNS the address ${expected}.`, {
        remedy,
        severity: 'warning',
      });
    }
  }
}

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
        {
          remedy: 'Set networking.podSubnet, and leave allocate-node-cidrs on.',
        },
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
  const installations = [
    ...helmValuesOf(cluster, 'calico').map((values) => values.get('installation')),
    ...objectsOf(cluster, 'Installation').map((object) => object.get('spec')),
  ];
  const calico = [
    ...installations.flatMap((spec) =>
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

export const AGREEMENT_RULES: Rule[] = [
  {
    id: 'cluster-dns',
    severity: 'error',
    breaks:
      "The kubelet gives pods a DNS address at which the cluster's DNS does not answer. A link-local address, for a node-local cache, is fine.",
    fix: 'Use the tenth address of the first service range, or leave clusterDNS out.',
    check(cluster, report) {
      if (rangesOf(cluster).services.length > 0) {
        settingsOf(cluster, 'kubelet', 'cluster-dns', 'clusterDNS').forEach((setting) =>
          checkClusterDns(cluster, report, setting),
        );
      }
    },
  },
  {
    id: 'cluster-domain',
    severity: 'error',
    breaks:
      'Pods search a DNS domain that CoreDNS does not serve, so Service names do not resolve.',
    fix: "Make the kubelet's clusterDomain equal to networking.dnsDomain, or leave it out.",
    check(cluster, report) {
      const networking = cluster.clusterConfig?.get('networking');
      const domain = networking?.get('dnsDomain').string || 'cluster.local';
      for (const { text, at } of networking
        ? settingsOf(cluster, 'kubelet', 'cluster-domain', 'clusterDomain')
        : []) {
        if (text.replace(/\.$/, '').toLowerCase() !== domain) {
          report(at, `The kubelet's clusterDomain is ${text}, but dnsDomain is ${domain}.`);
        }
      }
    },
  },
  {
    id: 'range-flag',
    severity: 'error',
    breaks:
      'A flag gives one program another pod or service range than the rest of the cluster has. Certificates, DNS, routes or node blocks then do not fit.',
    fix: 'Set the ranges under networking, and remove the flag or give it the same value.',
    check(cluster, report) {
      const { pods, services } = rangesOf(cluster);
      const compare = (
        owner: string,
        flag: string,
        wanted: Range[],
        { text, at }: Setting,
        subset = false,
      ): void => {
        const given = rangesIn(flag, text, at);
        const fits = subset
          ? given.every((range) => wanted.some((other) => sameRanges([range], [other])))
          : sameRanges(given, wanted);
        if (given.length > 0 && wanted.length > 0 && !fits) {
          report(at, `${owner} has ${flag} ${text}, but the cluster has ${titles(wanted)}.`);
        }
      };
      for (const [program, flag, wanted] of [
        ['kube-apiserver', 'service-cluster-ip-range', services],
        ['kube-controller-manager', 'service-cluster-ip-range', services],
        ['kube-controller-manager', 'cluster-cidr', pods],
      ] as const) {
        settingsOf(cluster, program, flag).forEach((setting) =>
          compare(program, flag, wanted, setting),
        );
      }
      for (const { flags, workload } of cloudControllersOf(cluster)) {
        const { value, at } = flags.get('cluster-cidr') ?? {};
        if (value && at && flags.value('configure-cloud-routes') !== 'false') {
          // A cloud may route only one of the two families.
          compare(workload.title, 'cluster-cidr', pods, { text: value, at }, true);
        }
      }
    },
  },
  {
    id: 'proxy-cluster-cidr',
    severity: 'warning',
    breaks:
      'kube-proxy has another pod range than the cluster. It masquerades traffic between pods, so network policies see wrong sources.',
    fix: 'Make clusterCIDR equal to podSubnet.',
    check(cluster, report) {
      const { pods, services } = rangesOf(cluster);
      for (const { text, at } of settingsOf(cluster, 'kube-proxy', 'cluster-cidr', 'clusterCIDR')) {
        const given = rangesIn('clusterCIDR', text, at);
        const covers = pods.every((pod) => given.some(({ cidr }) => containsCidr(cidr, pod.cidr)));
        if (given.length > 0 && sameRanges(given, services)) {
          report(
            at,
            `kube-proxy's clusterCIDR ${text} is the service range, but must be the pod range.`,
          );
        } else if (given.length > 0 && !covers) {
          report(at, `kube-proxy's clusterCIDR ${text} does not cover ${titles(pods)}.`);
        }
      }
    },
  },
  {
    id: 'cni-range',
    severity: 'error',
    breaks:
      "The CNI's pool is not the cluster's pod range. Flannel exits; Calico and Cilium give pods addresses that kube-proxy and cloud routes do not expect.",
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
            {
              remedy: 'Set networking.podSubnet, and leave allocate-node-cidrs on.',
            },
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
  },
];
