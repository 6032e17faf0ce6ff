import { groupBy, unique } from '../../../core/collections';
import { Host } from '../../../model/host';
import { HOST_PATH } from '../../../model/host-paths';
import { machineOf, nameOf } from '../actions/ssh';
import { PlanStep, REVERSE_PLAN } from '../cluster-plan';
import { EncryptionChange } from '../encryption';
import { HostChanges } from '../host-changes';
import { requireKmsPlugins } from '../kms';
import { PoolTokenChange, Transition } from '../transition';
import {
  admitNodes,
  disarmAlarms,
  reencrypt,
  snapshot,
  upgradeControlPlane,
  uploadConfig,
} from './control-plane';
import { publishEndpoint } from './endpoint';
import { copyFiles } from './files';
import { updateHost } from './host';
import { addHost, addMember, removeMember, removeNode } from './membership';
import { awaitPool, onEachMachine, syncPoolTokens } from './pools';

/** The parts in which the printed steps and those of `apply` differ. */
interface StepOptions<Step> {
  /** Whether nodes will join with the token of the secrets file. */
  readonly publishesToken: boolean;
  readonly poolTokens?: PoolTokenChange;
  /** No write can succeed until the control planes have their new files. */
  readonly isApiDown?: boolean;
  /** An earlier run has changed hosts, and its snapshot is the one to keep. */
  readonly resumes?: boolean;
  /** They run once every host that stays has changed, before new workers join. */
  readonly addOns: Step[];
  readonly last: Step[];
}

/**
 * Every step of a change that is not refused, in order. The first transition is from the folder
 * that the cluster is at. Any others are from those of unfinished runs.
 */
export function stepsOf<Step>(
  transitions: readonly Transition[],
  hostChanges: readonly HostChanges[],
  options: StepOptions<Step>,
): (PlanStep | Step)[] {
  const [transition] = transitions;
  const encryption = transitions.map((each) => new EncryptionChange(each));
  const reencryptFirst = unique(encryption.flatMap((each) => each.reencryptFirst));
  const reencryptLast = unique(encryption.flatMap((each) => each.reencryptLast));
  const changesAs = (...roles: Host['role'][]): HostChanges[] =>
    hostChanges.filter(({ after }) => roles.includes(after.role));
  const add = (host: Host): PlanStep => addHost(transition, host);
  const remove = (host: Host): PlanStep => removeNode(transition, host);

  // Workers leave last, so that their pods have somewhere to go, unless a new host needs their place.
  const workers = transition.leavingAs('worker', 'pool');
  const newWorkers = transition.joiningAs('worker', undefined);
  const predecessors = groupBy(workers, (old) =>
    transition.joining.find(
      ({ name, addresses }) =>
        name === old.name || addresses.some((address) => old.addresses.includes(address)),
    ),
  );
  const makingRoom = transition
    .joiningAs('control-plane', 'etcd', 'pool')
    .flatMap((host) => predecessors.get(host) ?? []);
  const retiring = predecessors.get(undefined) ?? [];
  const members = transition.retainedAs('etcd').map(({ after }) => after);
  const hasNewControlPlanes = transition.joiningAs('control-plane').length > 0;
  const admit = admitNodes(transition, {
    token: options.publishesToken,
    certificates: hasNewControlPlanes,
  });
  const snapshotHost = managedMemberOf(transition);
  const reencrypts = reencryptFirst.length + reencryptLast.length > 0;

  return [
    ...requireKmsPlugins(transition),
    ...(snapshotHost && (reencrypts || putsDataAtRisk(transition, hostChanges))
      ? [snapshot(snapshotHost, options.resumes ? 'during-change' : 'before-change')]
      : []),
    ...reencrypt(reencryptFirst, 'before the old key is removed'),
    // A member leaves before its successor comes: it may be dead, and then etcd admits no other.
    ...transition.leavingAs('etcd').map((member) => removeMember(transition, member)),
    ...[...transition.leavingAs('control-plane'), ...makingRoom].map(remove),
    ...hostChanges.flatMap(reloadFirewall),
    ...transition
      .joiningAs('etcd')
      .map((member, index, all) =>
        members.length > 0
          ? addMember(member, [...members, ...all.slice(0, index + 1)])
          : add(member),
      ),
    ...changesAs('etcd').flatMap(updateHost),
    ...(transition.memberRole === 'etcd' ? disarmIfFull(transition) : []),
    ...controlPlaneSteps(transitions, changesAs('control-plane'), options, [
      ...(hasNewControlPlanes ? admit : []),
      ...transition.joiningAs('control-plane').map(add),
    ]),
    ...reencrypt(reencryptLast, 'with the new key'),
    // A leaked token must not stay valid because a worker's step fails.
    ...(options.poolTokens ? syncPoolTokens(transition, options.poolTokens) : []),
    ...changesAs('worker', 'pool', undefined).flatMap(updateHost),
    ...options.addOns,
    ...(hasNewControlPlanes ? [] : admit),
    ...newWorkers.flatMap((host) => [...(predecessors.get(host) ?? []).map(remove), add(host)]),
    ...(retiring.length > 0
      ? transition.joiningAs('pool').map((pool) => awaitPool(transition, pool))
      : []),
    ...retiring.map(remove),
    ...options.last,
  ];
}

function controlPlaneSteps(
  transitions: readonly Transition[],
  controlPlanes: readonly HostChanges[],
  { isApiDown }: StepOptions<unknown>,
  joins: PlanStep[],
): PlanStep[] {
  const [transition] = transitions;
  const upgrading = controlPlanes.filter((each) => each.transition.upgrade);
  // The upgrade of the first control plane uploads the settings itself.
  const upload = upgrading.some(({ after }) => after === transition.primaryControlPlane)
    ? []
    : uploadConfig(transitions);
  const updates = controlPlanes.flatMap(updateHost);
  const disarm = transition.memberRole === 'control-plane' ? disarmIfFull(transition) : [];
  const publish = transitions.flatMap(publishEndpoint).slice(0, 1);
  // A kubelet's config and an upgrade's settings come from the cluster, so those cannot go ahead of the upload.
  const needsUpload =
    upgrading.length > 0 || controlPlanes.some((each) => each.rewritesKubeletConfig);
  if ((isApiDown || disarm.length > 0) && !needsUpload) {
    return [...updates, ...disarm, ...upload, ...publish, ...joins];
  }
  return [
    ...upload,
    // Every API server moves before any kubelet does.
    ...upgrading.map(upgradeControlPlane),
    // New control planes carry the load while the others restart, but they join at the new endpoint.
    ...(publish.length > 0 ? [...updates, ...publish, ...joins] : [...joins, ...updates]),
    ...disarm,
  ];
}

/** The member that takes snapshots and clears alarms. An etcd of the user's own has none. */
function managedMemberOf(transition: Transition): Host | undefined {
  const [member] = transition.retainedAs(transition.memberRole);
  return member?.after.files.has(HOST_PATH.etcdCare) ? member.after : undefined;
}

function disarmIfFull(transition: Transition): PlanStep[] {
  const member = managedMemberOf(transition);
  return member && transition.changesEtcdQuota ? [disarmAlarms(member)] : [];
}

function putsDataAtRisk(transition: Transition, hostChanges: readonly HostChanges[]): boolean {
  const { memberRole, upgrade } = transition;
  return (
    upgrade !== undefined ||
    transition.leavingAs(memberRole).length + transition.joiningAs(memberRole).length > 0 ||
    hostChanges.some(({ pods }) => pods.has('etcd'))
  );
}

function reloadFirewall({ transition, after, before, firewall }: HostChanges): PlanStep[] {
  const unit = after.record.files[firewall[0]]?.effects?.reloadsFirewall;
  if (unit === undefined) {
    return [];
  }
  return [
    {
      host: nameOf(after),
      subject: { host: after, effect: 'prepare' },
      title: 'Load the new firewall rules',
      actions: onEachMachine(transition, before, [
        ...copyFiles(after, firewall),
        { type: 'restart-unit', on: machineOf(after), unit },
      ]),
      restarts: [],
      rollback: REVERSE_PLAN,
    },
  ];
}
