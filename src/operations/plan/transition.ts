import { compareVersions, Version } from '../../core/version';
import { ClusterModel } from '../../model/cluster';
import { apiUrlOf } from '../../model/endpoint';
import { Host } from '../../model/host';
import { HOST_PATH } from '../../model/host-paths';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { poolTokensOf, usesSharedToken } from '../../model/pool-tokens';
import { documentsOf } from '../../model/read/file';
import { HostRole } from '../../model/record';
import { PlanSettings } from './cluster-plan';
import { fieldChanges } from './compare/fields';

/** A host that is the same machine before and after. */
export interface RetainedHost {
  readonly before: Host;
  readonly after: Host;
  /** Files that must be written although the two folders agree on them, as after a change of secrets. */
  readonly stale?: ReadonlySet<string>;
}

export interface Membership {
  /** A host that gets another machine is in both of these. */
  readonly leaving: Host[];
  readonly joining: Host[];
  readonly retained: RetainedHost[];
}

/** The change of one cluster, as the refusals and the steps see it. */
export class Transition {
  public readonly before: ClusterModel;
  public readonly after: ClusterModel;
  public readonly leaving: Host[];
  public readonly joining: Host[];
  public readonly retained: RetainedHost[];
  /** The changed fields of the ClusterConfiguration. */
  public readonly configFields: string[];
  public readonly changesKubeletConfig: boolean;
  /** Present when the Kubernetes version changes, whichever way. */
  public readonly upgrade?: { readonly from: Version; readonly to: Version };
  /** Present when the nodes must reach the API elsewhere. Both are URLs. */
  public readonly endpointMove?: { readonly from: string; readonly to: string };
  /** The role of the hosts that run etcd. */
  public readonly memberRole: HostRole;
  /** The control plane on which kubectl and the cluster-wide kubeadm commands run. */
  public readonly primaryControlPlane?: Host;

  constructor(
    public readonly oldFolder: ClusterFolder,
    public readonly newFolder: ClusterFolder,
    public readonly settings: PlanSettings,
    membership: Membership = pairHosts(oldFolder.model, newFolder.model, settings),
  ) {
    const [before, after] = [oldFolder.model, newFolder.model];
    this.before = before;
    this.after = after;
    this.leaving = membership.leaving;
    this.joining = membership.joining;
    this.retained = membership.retained;
    this.memberRole = before.etcdTopology === 'stacked' ? 'control-plane' : 'etcd';
    this.primaryControlPlane = this.retainedAs('control-plane')[0]?.after;

    this.configFields = fieldChanges(before.clusterConfig?.raw, after.clusterConfig?.raw).map(
      ({ field }) => field,
    );
    this.changesKubeletConfig =
      fieldChanges(before.kubeletConfig?.raw, after.kubeletConfig?.raw).length > 0;
    if (before.version && after.version && before.version.text !== after.version.text) {
      this.upgrade = { from: before.version, to: after.version };
    }
    const [from, to] = [before, after].map(apiUrlOf);
    if (from && to && from !== to) {
      this.endpointMove = { from, to };
    }
  }

  public get isDowngrade(): boolean {
    return this.upgrade !== undefined && compareVersions(this.upgrade.to, this.upgrade.from) < 0;
  }

  public get changesEtcdQuota(): boolean {
    const [old, wanted] = [this.before, this.after].map((cluster) =>
      cluster.programsNamed('etcd')[0]?.flags.value('quota-backend-bytes'),
    );
    return old !== wanted;
  }

  public retainedAs(...roles: (HostRole | undefined)[]): RetainedHost[] {
    return this.retained.filter(({ after }) => roles.includes(after.role));
  }

  public leavingAs(...roles: (HostRole | undefined)[]): Host[] {
    return this.leaving.filter(({ role }) => roles.includes(role));
  }

  public joiningAs(...roles: (HostRole | undefined)[]): Host[] {
    return this.joining.filter(({ role }) => roles.includes(role));
  }

  /** Whether a field of the ClusterConfiguration that matches has changed. */
  public changes(pattern: RegExp): boolean {
    return this.configFields.some((field) => pattern.test(field));
  }
}

function pairHosts(
  before: ClusterModel,
  after: ClusterModel,
  { replace }: PlanSettings,
): Membership {
  const retained = [...after.hosts.values()].flatMap((wanted) => {
    const old = before.hosts.get(wanted.name);
    const stays = old && isSameMachine(old, wanted) && !replace.has(wanted.name);
    return stays ? { before: old, after: wanted } : [];
  });
  const staying = new Set(retained.map((host) => host.after.name));
  const others = ({ hosts }: ClusterModel): Host[] =>
    [...hosts.values()].filter(({ name }) => !staying.has(name));
  return { retained, leaving: others(before), joining: others(after) };
}

/** What a node registers with cannot change in place. Stating it for the first time is no change. */
export function isSameMachine(before: Host, after: Host): boolean {
  const identity = ({ role, addresses, node }: Host): unknown[] => [
    role,
    addresses[0],
    node?.name,
    node?.advertised?.ip.text,
    node?.isControlPlane ? node.bindPort : undefined,
    node?.kubeletFlags.value('provider-id'),
  ];
  const wanted = identity(after);
  return identity(before).every(
    (old, index) => old === undefined || wanted[index] === undefined || old === wanted[index],
  );
}

/** How long the bootstrap token lasts, where the files say. */
export function tokenTtlOf(cluster: ClusterModel): string | undefined {
  const [host] = cluster.hostsWithRole('control-plane');
  const [settings] = documentsOf(host?.files.get(HOST_PATH.phaseSettings));
  return (cluster.init?.document ?? settings)?.get('bootstrapTokens').items[0]?.get('ttl').text;
}

/** Whether the shared token must be published. */
export function admitsNodes(transition: Transition): boolean {
  const [oldTtl, ttl] = [transition.before, transition.after].map(tokenTtlOf);
  return (
    transition.joiningAs('control-plane', 'worker', 'pool').some(usesSharedToken) ||
    losesOwnToken(transition) ||
    oldTtl !== ttl
  );
}

/** Whether a pool goes back to the shared token. */
export function losesOwnToken({ before, after }: Transition): boolean {
  return after.hostsWithRole('pool').some((pool) => {
    const old = before.hosts.get(pool.name);
    return old !== undefined && !usesSharedToken(old) && usesSharedToken(pool);
  });
}

/** The ids of the pools' tokens that the cluster lacks, and of those that it must stop accepting. */
export interface PoolTokenChange {
  readonly missing: string[];
  readonly unrevoked: string[];
}

export function poolTokenChange({ before, after }: Transition): PoolTokenChange {
  const [old, wanted] = [before, after].map(poolTokensOf);
  return {
    missing: wanted.filter((id) => !old.includes(id)),
    unrevoked: old.filter((id) => !wanted.includes(id)),
  };
}
