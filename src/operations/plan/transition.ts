import { compareVersions, Version } from '../../core/version';
import { Machine, StoredCluster } from '../../model/load/stored-cluster';
import { HostRole } from '../../model/record';
import { PlanSettings } from './cluster-plan';
import { fieldChanges } from './compare/fields';

/** A host that is the same machine before and after. */
export interface RetainedHost {
  readonly before: Machine;
  readonly after: Machine;
}

/** The change of one cluster, as the refusals and the steps see it. */
export class Transition {
  /** A host that gets another machine is in both of these. */
  public readonly leaving: Machine[] = [];
  public readonly joining: Machine[] = [];
  public readonly retained: RetainedHost[] = [];
  /** The changed fields of the ClusterConfiguration. */
  public readonly configFields: string[];
  public readonly changesKubeletConfig: boolean;
  /** Present when the Kubernetes version changes, whichever way. */
  public readonly upgrade?: { readonly from: Version; readonly to: Version };
  /** The role of the hosts that run etcd. */
  public readonly memberRole: HostRole;
  /** The control plane on which kubectl and the cluster-wide kubeadm commands run. */
  public readonly primaryControlPlane?: RetainedHost;

  constructor(
    public readonly before: StoredCluster,
    public readonly after: StoredCluster,
    public readonly settings: PlanSettings,
  ) {
    const stays = new Set<string>();
    for (const wanted of after.machines.values()) {
      const old = before.machines.get(wanted.name);
      if (old && isSameMachine(old, wanted) && !settings.replace.has(wanted.name)) {
        stays.add(wanted.name);
        this.retained.push({ before: old, after: wanted });
      } else {
        this.joining.push(wanted);
      }
    }
    this.leaving = [...before.machines.values()].filter(({ name }) => !stays.has(name));
    this.memberRole = before.etcdTopology === 'stacked' ? 'control-plane' : 'etcd';
    [this.primaryControlPlane] = this.retainedAs('control-plane');

    const [old, wanted] = [before.model, after.model];
    this.configFields = fieldChanges(old.clusterConfig?.raw, wanted.clusterConfig?.raw).map(
      ({ field }) => field,
    );
    this.changesKubeletConfig =
      fieldChanges(old.kubeletConfig?.raw, wanted.kubeletConfig?.raw).length > 0;
    if (old.version && wanted.version && old.version.text !== wanted.version.text) {
      this.upgrade = { from: old.version, to: wanted.version };
    }
  }

  public get isDowngrade(): boolean {
    return this.upgrade !== undefined && compareVersions(this.upgrade.to, this.upgrade.from) < 0;
  }

  public retainedAs(...roles: (HostRole | undefined)[]): RetainedHost[] {
    return this.retained.filter(({ after }) => roles.includes(after.role));
  }

  public leavingAs(...roles: (HostRole | undefined)[]): Machine[] {
    return this.leaving.filter(({ role }) => roles.includes(role));
  }

  public joiningAs(...roles: (HostRole | undefined)[]): Machine[] {
    return this.joining.filter(({ role }) => roles.includes(role));
  }

  /** Whether a field of the ClusterConfiguration that matches has changed. */
  public changes(pattern: RegExp): boolean {
    return this.configFields.some((field) => pattern.test(field));
  }
}

/** What a node registers with cannot change in place. Stating it for the first time is no change. */
function isSameMachine(before: Machine, after: Machine): boolean {
  const identity = ({ role, addresses, node }: Machine): unknown[] => [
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
