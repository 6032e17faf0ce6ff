import { nthAddress } from '../../core/address';
import { unique } from '../../core/collections';
import { derived } from '../../model/cluster';
import { rangesOf } from '../../model/ranges';
import { parseApiEndpoint } from '../../upstream/api-endpoint';
import { DNS_DOMAIN } from '../../upstream/defaults';

/**
 * The names and addresses under which clients expect the API or etcd, and never a kubelet.
 * `apiHosts` are those that the options give for the API.
 */
export const reservedNames = derived((cluster, ...apiHosts: string[]): string[] => {
  const nodes = new Set(
    [...cluster.hosts.values()]
      .filter(({ role }) => role === 'control-plane' || role === 'worker')
      .flatMap(({ name, addresses, node }) => [name, ...addresses, node?.advertised?.ip.text]),
  );
  const domain = cluster.config('networking', 'dnsDomain').string || DNS_DOMAIN;
  const service = ['kubernetes', 'default', 'svc', domain];
  const names = [
    ...service.map((_, index) => service.slice(0, index + 1).join('.')),
    ...rangesOf(cluster).services.flatMap(({ cidr }) => nthAddress(cidr, 1) ?? []),
    ...['localhost', '127.0.0.1', '::1', ...apiHosts],
    parseApiEndpoint(cluster.config('controlPlaneEndpoint').string)?.host,
    ...cluster.config('apiServer', 'certSANs').items.map(({ text }) => text),
    ...cluster.hostsWithRole('etcd').map(({ addresses }) => addresses[0]),
  ];
  return unique(names.flatMap((name) => (name === undefined || nodes.has(name) ? [] : [name])));
});
