import { containsIp, Ip } from '../../core/address';
import { kubeVipsOf } from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { rangesOf } from '../../model/ranges';
import { parseHttpUrl } from '../../model/urls';
import { parseApiEndpoint } from '../../upstream/api-endpoint';
import { parseSloppyIp } from '../../upstream/go';
import { Rule } from '../rule';

/** The addresses of machines, by what a message calls them. Each address is given once. */
function machineAddresses(cluster: ClusterModel): Map<string, { ip: Ip; owner: string }> {
  const addresses = new Map<string, { ip: Ip; owner: string }>();
  const add = (owner: string, text: string | undefined): void => {
    const ip = text === undefined || addresses.has(text) ? undefined : parseSloppyIp(text);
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
  add(
    'the controlPlaneEndpoint',
    parseApiEndpoint(config?.get('controlPlaneEndpoint').string)?.host,
  );
  for (const endpoint of config?.get('etcd', 'external', 'endpoints').items ?? []) {
    add('an etcd endpoint', parseHttpUrl(endpoint.string)?.host);
  }
  kubeVipsOf(cluster).forEach((vip) => add("kube-vip's address", vip.envValue('address')));
  return addresses;
}

export const RANGE_CONTAINS_NODE: Rule = {
  id: 'range-contains-node',
  severity: 'error',
  breaks:
    'The pod or service range contains the address of a node, an etcd member or the API endpoint. Traffic to that machine is routed into the cluster instead.',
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
};
