import {
  ADDRESS_BITS,
  Cidr,
  containsCidr,
  containsIp,
  Ip,
  nthAddress,
  overlaps,
  parseCidr,
  parseEndpoint,
  parseIp,
} from '../../core/address';
import { ClusterModel } from '../model';
import { kubeVipsOf } from '../model/pieces';
import { Range, rangesOf } from '../model/ranges';
import { settingsOf } from '../model/settings';
import { parseUrl } from '../model/urls';
import { Value } from '../read';
import { Report, Rule } from '../rule';

const RESERVED = Object.entries({
  loopback: ['127.0.0.0/8', '::1/128'],
  'link-local': ['169.254.0.0/16', 'fe80::/10'],
  multicast: ['224.0.0.0/4', 'ff00::/8'],
}).flatMap(([use, texts]) => texts.map((text) => ({ use, cidr: parseCidr(text) as Cidr })));
/** kubeadm's bounds, in bits of host address. */
const [FEWEST_HOST_BITS, MOST_SERVICE_BITS] = [4, 20];

function hostBits({ family, prefix }: Cidr): number {
  return ADDRESS_BITS[family] - prefix;
}

function checkSyntax(report: Report, name: string, text: string | undefined, at: Value): void {
  const items = text ? text.split(',') : [];
  // Go still reads octets with leading zeros here, as decimal.
  const ranges = items.map((item) => parseCidr(item.replace(/(^|\.)0+(?=\d)/g, '$1')));
  const bad = items.find((_, index) => !ranges[index]);
  if (bad !== undefined) {
    report(at, `${name} has "${bad}", which is not a CIDR.`);
  } else if (new Set(ranges.map((range) => range?.family)).size < ranges.length) {
    report(at, `${name} has two ranges of one family. It takes one IPv4 and one IPv6 range.`);
  }
}

/** The addresses of machines, by what a message calls them. Each address is given once. */
function machineAddresses(cluster: ClusterModel): Map<string, { ip: Ip; owner: string }> {
  const addresses = new Map<string, { ip: Ip; owner: string }>();
  const add = (owner: string, text: string | undefined): void => {
    const ip = text === undefined || addresses.has(text) ? undefined : parseIp(text);
    if (ip) {
      addresses.set(ip.text, { ip, owner });
    }
  };
  for (const node of cluster.nodes) {
    for (const { ip, at } of node.addresses) {
      const field = at === node.advertised?.at ? 'advertiseAddress' : 'node-ip';
      addresses.set(ip.text, { ip, owner: `the ${field} of ${node.title}` });
    }
  }
  for (const [name, host] of Object.entries(cluster.record?.hosts ?? {})) {
    host.addresses?.forEach((address) => add(`the address of ${name}`, address));
  }
  const config = cluster.clusterConfig;
  add('the controlPlaneEndpoint', parseEndpoint(config?.get('controlPlaneEndpoint').string)?.host);
  for (const endpoint of config?.get('etcd', 'external', 'endpoints').items ?? []) {
    add('an etcd endpoint', parseUrl(endpoint.string)?.host);
  }
  kubeVipsOf(cluster).forEach((vip) => add("kube-vip's address", vip.envValue('address')));
  return addresses;
}

export const RANGE_RULES: Rule[] = [
  {
    id: 'range-syntax',
    severity: 'error',
    breaks:
      'A pod or service range is not one CIDR, or one of each family. kubeadm or the program refuses it.',
    fix: 'Write one CIDR, or an IPv4 and an IPv6 one with a comma and no space between them.',
    check(cluster, report) {
      for (const config of cluster.clusterConfigs) {
        for (const name of ['podSubnet', 'serviceSubnet']) {
          const at = config.get('networking', name);
          checkSyntax(report, name, at.string, at);
        }
      }
      for (const [program, name] of [
        ['kube-apiserver', 'service-cluster-ip-range'],
        ['kube-controller-manager', 'cluster-cidr'],
      ] as const) {
        settingsOf(cluster, program, name).forEach(({ text, at }) =>
          checkSyntax(report, name, text, at),
        );
      }
    },
  },
  {
    id: 'range-start',
    severity: 'warning',
    breaks:
      'A range is written with an address from its middle, so it starts lower than it seems to.',
    fix: 'Write the first address of the range, or a longer prefix.',
    check(cluster, report) {
      const { pods, services } = rangesOf(cluster);
      for (const { cidr, at, title } of [...pods, ...services]) {
        if (parseIp(cidr.text.split('/')[0])?.value !== cidr.first) {
          report(at, `${title} means ${nthAddress(cidr, 0)}/${cidr.prefix}.`);
        }
      }
    },
  },
  {
    id: 'range-size',
    severity: 'error',
    breaks: 'A pod or service range is smaller or larger than kubeadm allows.',
    fix: 'Give services an IPv4 /12 to /28 or an IPv6 /108 to /124, and pods at least one node block.',
    check(cluster, report) {
      const { pods, services } = rangesOf(cluster);
      for (const range of [...pods, ...services]) {
        if (hostBits(range.cidr) < FEWEST_HOST_BITS) {
          report(range.at, `${range.title} has too few addresses.`);
        } else if (services.includes(range) && hostBits(range.cidr) > MOST_SERVICE_BITS) {
          report(range.at, `${range.title} has more than 2^${MOST_SERVICE_BITS} addresses.`);
        }
      }
    },
  },
  {
    id: 'reserved-range',
    severity: 'error',
    breaks: 'A range holds loopback, link-local or multicast addresses, which cannot be routed to.',
    fix: 'Use a private range that nothing else on your network uses.',
    check(cluster, report) {
      const { pods, services } = rangesOf(cluster);
      for (const { cidr, at, title } of [...pods, ...services]) {
        const reserved = RESERVED.find((other) => overlaps(cidr, other.cidr));
        if (reserved) {
          report(at, `${title} overlaps the ${reserved.use} range ${reserved.cidr.text}.`);
        }
      }
    },
  },
  {
    id: 'pod-service-overlap',
    severity: 'error',
    breaks:
      'The pod and service ranges overlap. With pods inside services, no node gets a block. With services inside pods it is a warning: the controller-manager steps round them, but a CNI with its own allocator does not.',
    fix: 'Use separate ranges, such as 10.244.0.0/16 for pods and 10.96.0.0/12 for services.',
    check(cluster, report) {
      const { pods, services } = rangesOf(cluster);
      for (const pod of pods) {
        for (const service of services) {
          if (containsCidr(service.cidr, pod.cidr)) {
            report(
              pod.at,
              `${pod.title} lies inside ${service.title}, so no address is left for pods.`,
            );
          } else if (containsCidr(pod.cidr, service.cidr)) {
            const message = `${pod.title} encloses ${service.title}, so a pod may get a Service's address.`;
            report(pod.at, message, { severity: 'warning' });
          }
        }
      }
    },
  },
  {
    id: 'range-contains-node',
    severity: 'error',
    breaks:
      'The pod or service range holds the address of a node, of etcd or of the API endpoint. Traffic to that machine is routed into the cluster instead.',
    fix: "Use a range outside the machines' network.",
    check(cluster, report) {
      const { pods, services } = rangesOf(cluster);
      const addresses = [...machineAddresses(cluster).values()];
      for (const { cidr, at, title } of [...pods, ...services]) {
        const [first, ...more] = addresses.filter(({ ip }) => containsIp(cidr, ip));
        if (first) {
          const others = more.length > 0 ? `, and ${more.length} more` : '';
          report(at, `${title} contains ${first.ip.text}, ${first.owner}${others}.`);
        }
      }
    },
  },
  {
    id: 'address-family',
    severity: 'error',
    breaks:
      "The first service range is not of the API server's address family, at which the API server exits; or pods, services and nodes do not have the same families in the same order.",
    fix: 'List the same families everywhere, the one of the advertised address first.',
    check(cluster, report) {
      const { pods, services } = rangesOf(cluster);
      const [service] = services;
      if (!service) {
        return;
      }
      const primary = service.cidr.family;
      for (const { advertised, title } of cluster.controlPlanes) {
        if (advertised && advertised.ip.family !== primary) {
          report(
            service.at.exists ? service.at : advertised.at,
            `The first service range is ${primary} (${service.title}), but the advertiseAddress of ${title} is ${advertised.ip.family}.`,
          );
        }
      }
      for (const { text, at } of settingsOf(cluster, 'kube-apiserver', 'advertise-address')) {
        if ((parseIp(text)?.family ?? primary) !== primary) {
          report(at, `advertise-address is ${text}, but the first service range is ${primary}.`);
        }
      }
      const families = (ranges: Range[]): string =>
        ranges.map(({ cidr }) => cidr.family).join(' and ');
      if (pods.length > 0 && !families(pods).startsWith(families(services))) {
        const severity = families(pods).includes(primary) ? 'warning' : 'error';
        report(
          pods[0].at,
          `podSubnet is ${families(pods)}, but serviceSubnet is ${families(services)}.`,
          { severity },
        );
      }
      for (const node of cluster.nodes) {
        const nodeIp = node.kubeletFlags.get('node-ip');
        const family = /^[^,]*:/.test(nodeIp?.value ?? '') ? 'IPv6' : 'IPv4';
        if (nodeIp?.value && family !== primary) {
          const message = `The first node-ip of ${node.title} is ${family}, but the first service range is ${primary}.`;
          report(nodeIp.at, message, { severity: 'warning' });
        }
      }
    },
  },
];
