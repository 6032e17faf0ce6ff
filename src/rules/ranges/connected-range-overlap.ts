import { getOrAdd } from '../../core/collections';
import { Cidr, containsCidr, overlaps } from '../../core/address';
import { ClusterModel } from '../../model/cluster';
import { Range, rangesOf } from '../../model/ranges';
import { FleetRule } from '../rule';

interface Claim extends Range {
  readonly cluster: ClusterModel;
  readonly isService: boolean;
}

function byStart({ cidr: a }: Claim, { cidr: b }: Claim): number {
  const start = (cidr: Cidr): bigint => cidr.first + (cidr.family === 'IPv6' ? 1n << 32n : 0n);
  return Number(start(a) - start(b)) || a.prefix - b.prefix;
}

export const CONNECTED_RANGE_OVERLAP: FleetRule = {
  id: 'connected-range-overlap',
  severity: 'error',
  breaks:
    'Two clusters on the same connected network have overlapping ranges, so one address belongs to both. An overlap of two service ranges is a warning, since Service addresses usually stay inside their cluster.',
  fix: 'Give each connected cluster ranges of its own.',
  checkFleet(clusters, reportFor) {
    const networks = new Map<string, Claim[]>();
    for (const cluster of clusters) {
      const { pods, services } = rangesOf(cluster);
      for (const network of cluster.record?.connectedNetworks ?? []) {
        const claims = getOrAdd(networks, network, () => []);
        for (const range of [...pods, ...services]) {
          claims.push({ ...range, cluster, isService: services.includes(range) });
        }
      }
    }
    for (const [network, claims] of networks) {
      // CIDRs either nest or are disjoint. In this order, a range can lie only in the latest
      // outermost pod range or service range, which `open` holds by `isService`.
      const open = new Map<boolean, Claim>();
      for (const claim of claims.sort(byStart)) {
        for (const outer of open.values()) {
          if (outer.cluster !== claim.cluster && overlaps(outer.cidr, claim.cidr)) {
            const other = `${outer.title} of ${outer.cluster.record?.name}`;
            reportFor(claim.cluster)(
              claim.at,
              `${claim.title} overlaps ${other}, and both are on the network "${network}".`,
              { severity: claim.isService && outer.isService ? 'warning' : 'error' },
            );
          }
        }
        const widest = open.get(claim.isService);
        if (!widest || !containsCidr(widest.cidr, claim.cidr)) {
          open.set(claim.isService, claim);
        }
      }
    }
  },
};
