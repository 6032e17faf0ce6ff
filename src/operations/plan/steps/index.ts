import { Host } from '../../../model/host';
import { HOST_PATH } from '../../../model/host-paths';
import { copiesFiles } from '../actions/action';
import { machineOf } from '../actions/ssh';
import { PlanStep, REVERSE_PLAN } from '../cluster-plan';
import { ObjectChanges } from '../compare/objects';
import { EncryptionChange } from '../encryption';
import { HostChanges } from '../host-changes';
import { admitsNodes, Transition } from '../transition';
import { deleteKeptObjects, helmStep, kubeProxyStep } from './add-ons';
import {
  admitNodes,
  reencrypt,
  snapshot,
  upgradeControlPlane,
  uploadConfig,
} from './control-plane';
import { copyFiles } from './files';
import { renderStep } from './first';
import { updateHost } from './host';
import { addHost, addMember, removeMember, removeNode } from './membership';
import { awaitPool, onEachMachine } from './pools';

export interface Differences {
  readonly hostChanges: readonly HostChanges[];
  readonly encryption: EncryptionChange;
  readonly objects: ObjectChanges;
}

/** Every step of a change that is not refused, in order. */
export function stepsOf(
  transition: Transition,
  { hostChanges, encryption, objects }: Differences,
): PlanStep[] {
  const {
    upgrade,
    settings: { applyFirst },
  } = transition;
  const afterSync = kubeProxyStep(transition, objects);
  const changesAs = (...roles: Host['role'][]): HostChanges[] =>
    hostChanges.filter(({ after }) => roles.includes(after.role));
  const update = (each: HostChanges): PlanStep[] => updateHost(transition, each, encryption);
  const add = (host: Host): PlanStep => addHost(transition, host);
  const remove = (host: Host): PlanStep => removeNode(transition, host);

  // Workers leave last, so that their pods have somewhere to go, unless a new host needs their place.
  const workers = transition.leavingAs('worker', 'pool');
  const newWorkers = transition.joiningAs('worker', undefined);
  const successorOf = (old: Host): Host | undefined =>
    transition.joining.find(
      ({ name, addresses }) =>
        name === old.name || addresses.some((address) => old.addresses.includes(address)),
    );
  const makesRoom = (old: Host): boolean => {
    const successor = successorOf(old);
    return successor !== undefined && !newWorkers.includes(successor);
  };
  const replace = (host: Host): PlanStep[] => [
    ...workers.filter((old) => successorOf(old) === host).map(remove),
    add(host),
  ];
  const retiring = workers.filter((old) => !successorOf(old));
  const newControlPlanes = transition.joiningAs('control-plane');
  const controlPlanes = changesAs('control-plane');
  const members = transition.retainedAs('etcd').map(({ after }) => after);

  const steps = [
    ...snapshotIfNeeded(transition, hostChanges, encryption),
    ...reencrypt(encryption.reencryptFirst, 'so that nothing needs the key that goes'),
    // A member leaves before its successor comes: it may be dead, and then etcd admits no other.
    ...transition.leavingAs('etcd').map((member) => removeMember(transition, member)),
    ...[...transition.leavingAs('control-plane'), ...workers.filter(makesRoom)].map(remove),
    ...hostChanges.flatMap((each) => reloadFirewall(transition, each)),
    ...transition
      .joiningAs('etcd')
      .map((member, index, all) =>
        members.length > 0
          ? addMember(member, [...members, ...all.slice(0, index + 1)])
          : add(member),
      ),
    ...changesAs('etcd').flatMap(update),
    // Every API server moves before any kubelet does.
    ...(upgrade
      ? controlPlanes.map((each) => upgradeControlPlane(transition, each))
      : uploadConfig(transition)),
    ...(newControlPlanes.length > 0 ? admitNodes(transition, true) : []),
    ...newControlPlanes.map(add),
    ...controlPlanes.flatMap(update),
    ...reencrypt(encryption.reencryptLast, 'with the key that now writes'),
    ...changesAs('worker', 'pool', undefined).flatMap(update),
    ...helmStep(transition),
    ...(applyFirst ? [] : afterSync),
    ...(newControlPlanes.length === 0 && admitsNodes(transition)
      ? admitNodes(transition, false)
      : []),
    ...newWorkers.flatMap(replace),
    ...(retiring.length > 0
      ? transition.joiningAs('pool').map((pool) => awaitPool(transition, pool))
      : []),
    ...retiring.map(remove),
    ...(applyFirst ? afterSync : []),
    ...deleteKeptObjects(objects),
  ];
  return steps.some(({ actions }) => actions.some(copiesFiles)) || admitsNodes(transition)
    ? [renderStep(transition, hostChanges, encryption), ...steps]
    : steps;
}

function snapshotIfNeeded(
  transition: Transition,
  hostChanges: readonly HostChanges[],
  encryption: EncryptionChange,
): PlanStep[] {
  const { memberRole, upgrade } = transition;
  const [member] = transition.retainedAs(memberRole);
  const isRisky =
    upgrade !== undefined ||
    transition.leavingAs(memberRole).length + transition.joiningAs(memberRole).length > 0 ||
    encryption.reencryptFirst.length + encryption.reencryptLast.length > 0 ||
    hostChanges.some(({ pods }) => pods.has('etcd'));
  return member?.after.files.has(HOST_PATH.etcdCare) && isRisky
    ? [snapshot(transition, member.after)]
    : [];
}

function reloadFirewall(
  transition: Transition,
  { after, before, firewall }: HostChanges,
): PlanStep[] {
  const unit = after.record.files[firewall[0]]?.effects?.reloadsFirewall;
  if (unit === undefined) {
    return [];
  }
  return [
    {
      host: after.name,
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
