import { Cidr, Family, isHostName, parseCidr, parseIp, requireCidrs } from '../../core/address';
import { unique } from '../../core/collections';
import { ErrorContext, invalid } from '../../core/errors';
import { DNS_DOMAIN, dnsAddressOf, SERVICE_SUBNET } from '../../upstream/defaults';
import { NodeOptions, SharedClusterOptions } from './options';

export interface Networking {
  readonly podCidrs: string[];
  readonly serviceCidrs: string[];
  /** The primary one first. */
  readonly families: Family[];
  readonly dnsDomain: string;
  readonly dnsAddress: string;
}

const DEFAULT_RANGES = {
  IPv4: { pods: '10.244.0.0/16', services: SERVICE_SUBNET },
  IPv6: { pods: 'fd00:10:244::/56', services: 'fd00:10:96::/112' },
};

/** The address plan, with whatever was left out filled in to match what was stated. */
export function networkingOf(
  place: ErrorContext,
  options: SharedClusterOptions,
  firstNode: NodeOptions | undefined,
): Networking {
  const leftToCni = options.podCidrs?.length === 0;
  const stated = (field: 'podCidrs' | 'serviceCidrs'): Cidr[] | undefined =>
    options[field] === undefined ? undefined : requireCidrs(place, field, options[field]);
  const pods = leftToCni ? undefined : stated('podCidrs');
  const nodeIps = [firstNode?.address ?? firstNode?.advertiseAddress, firstNode?.secondaryAddress];
  const ofNode = [...nodeIps.map(parseIp), parseCidr(firstNode?.addressFrom?.cidr)];
  const known = stated('serviceCidrs') ?? pods ?? ofNode.flatMap((each) => each ?? []);
  const families: Family[] =
    known.length > 0 ? unique(known.map(({ family }) => family)) : ['IPv4'];

  const serviceCidrs = options.serviceCidrs ?? families.map((f) => DEFAULT_RANGES[f].services);
  const dnsAddress = dnsAddressOf(requireCidrs(place, 'serviceCidrs', serviceCidrs)[0]);
  if (dnsAddress === undefined) {
    const remedy = 'DNS takes its tenth address, so use a larger range, such as "10.96.0.0/12".';
    throw invalid(place, 'serviceCidrs[0]', serviceCidrs[0], remedy);
  }
  const dnsDomain = options.dnsDomain ?? DNS_DOMAIN;
  if (!isHostName(dnsDomain)) {
    throw invalid(place, 'dnsDomain', dnsDomain, 'Use a DNS name, such as "cluster.local".');
  }
  const podCidrs = options.podCidrs ?? families.map((family) => DEFAULT_RANGES[family].pods);
  return { podCidrs, serviceCidrs, families, dnsDomain, dnsAddress };
}
