import { HostRole } from '../../core/record';
import { compareVersions, Version } from '../../core/version';
import { fieldChanges } from './compare/fields';
import { Settings } from './plan';
import { ClusterState, Machine } from './state';

/** A host that is the same machine before and after. */
export interface Survivor {
  readonly before: Machine;
  readonly after: Machine;
}

/** The change of one cluster, as the refusals and the steps see it. */
export class Transition {
  /** A host that gets another machine is in both of these. */
  public readonly leaving: Machine[] = [];
  public readonly joining: Machine[] = [];
  public readonly staying: Survivor[] = [];
  /** The changed fields of the ClusterConfiguration. */
  public readonly configFields: string[];
  public readonly changesKubeletConfig: boolean;
  /** Present when the Kubernetes version changes, whichever way. */
  public readonly upgrade?: { readonly from: Version; readonly to: Version };
  /** The role of the hosts that run etcd. */
  public readonly memberRole: HostRole;
  /** The control plane on which kubectl and the cluster-wide kubeadm commands run. */
  public readonly anchor?: Survivor;

  constructor(
    public readonly before: ClusterState,
    public readonly after: ClusterState,
    public readonly settings: Settings,
  ) {
    const stays = new Set<string>();
    for (const wanted of after.machines.values()) {
      const old = before.machines.get(wanted.name);
      if (old && isSameMachine(old, wanted) && !settings.replace.has(wanted.name)) {
        stays.add(wanted.name);
        this.staying.push({ before: old, after: wanted });
      } else {
        this.joining.push(wanted);
      }
    }
    this.leaving = [...before.machines.values()].filter(({ name }) => !stays.has(name));
    this.memberRole = before.etcdTopology === 'stacked' ? 'control-plane' : 'etcd';
    [this.anchor] = this.stayingAs('control-plane');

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

  public stayingAs(...roles: (HostRole | undefined)[]): Survivor[] {
    return this.staying.filter(({ after }) => roles.includes(after.role));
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
