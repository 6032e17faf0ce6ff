// An address says nothing of who answers there, so each machine is judged by what it holds.
import { ClusterModel } from '../../model/cluster';
import { Member } from '../../model/etcd-member';
import { Host } from '../../model/host';
import { Authority, secretRefAt } from '../../model/placeholder';
import { machineOf } from '../plan/actions/ssh';
import { isSamePem } from '../secrets/shared-keys';
import { placeOf } from './connections';
import { Facts } from './facts';

/**
 * - `blank`: it is in no cluster, or it is the machine of a host that leaves.
 * - `joining`: `apply` has begun to bring it in.
 * - `member`: it is this host of this cluster.
 * - `stranger`: it is another host, or of another cluster.
 * - `refused`: it answers, and does not let us in.
 */
export type Standing = 'blank' | 'joining' | 'member' | 'stranger' | 'refused' | 'unreachable';

export interface Expectations {
  readonly cluster: ClusterModel;
  /** The certificates of the CAs, as far as they are known, and where they are from. */
  readonly authorities: Partial<Record<Authority, string>>;
  readonly authoritySource: string;
  /** The hosts that only earlier folders have. */
  readonly leaving: ReadonlySet<string>;
  /** A cluster may have been renamed. */
  readonly adopts: boolean;
}

export function standingOf(
  host: Host,
  facts: Facts,
  expected: Expectations,
): { standing: Standing; problem?: string } {
  const stranger = (
    what: string,
    remedy: string = 'Check its address.',
  ): ReturnType<typeof standingOf> => ({
    standing: 'stranger',
    problem: `${placeOf(machineOf(host))} ${what}. ${remedy}`,
  });
  const { record, hostname } = facts;
  const { cluster } = expected;
  if (trustsAnotherCa(host, facts, expected)) {
    return stranger(
      `has another CA than ${expected.authoritySource}`,
      "Check its address, and that these are this cluster's secrets.",
    );
  }
  if (record?.cluster && record.cluster !== cluster.record?.name && !expected.adopts) {
    return stranger(
      `belongs to the cluster "${record.cluster}"`,
      'Check its address. If you renamed the cluster, add --adopt.',
    );
  }
  const occupant = occupantOf(host, facts, cluster);
  if (occupant !== undefined) {
    return expected.leaving.has(occupant)
      ? { standing: 'blank' }
      : stranger(`is the machine of ${occupant}`);
  }
  if (record && !record.folder && record.targets.length > 0) {
    return { standing: 'joining' };
  }
  if (
    host.role === 'etcd' ? facts.memberName && (facts.hasEtcdData || record?.folder) : facts.isNode
  ) {
    return { standing: 'member' };
  }
  if (hostname !== host.name && cluster.hosts.get(hostname)?.addresses.length) {
    return stranger(`calls itself ${hostname}`);
  }
  if (facts.hasEtcdData && cluster.members.includes(host)) {
    return stranger(
      'is in no cluster, and holds data of etcd',
      `Check its address, or move ${new Member(cluster, host).dataDir}/member away.`,
    );
  }
  return { standing: 'blank' };
}

/** The name of another host that the machine is, or was prepared as. */
function occupantOf(host: Host, facts: Facts, cluster: ClusterModel): string | undefined {
  const node = machineOf(host).named?.node;
  const claims = [
    [facts.nodeName ?? facts.configuredName, host.role === 'etcd' ? undefined : node],
    [facts.memberName, new Member(cluster, host).name],
    [host.machine ? undefined : facts.record?.host, host.name],
  ];
  return claims.find(([claimed, wanted]) => claimed !== undefined && claimed !== wanted)?.[0];
}

function trustsAnotherCa(
  host: Host,
  { nodeCa, texts }: Facts,
  { authorities }: Expectations,
): boolean {
  const differs = (found: string | undefined, authority: Authority): boolean =>
    found !== undefined &&
    authorities[authority] !== undefined &&
    !isSamePem(found, authorities[authority]);
  return (
    differs(nodeCa, 'cluster') ||
    [...host.files].some(([path, { text }]) => {
      const ref = secretRefAt(text);
      return ref?.kind === 'ca' && ref.part === 'crt' && differs(texts.get(path), ref.authority);
    })
  );
}
