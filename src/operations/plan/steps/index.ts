import { shellWord, shellWords } from '../../../core/shell';
import { HOST_PATH } from '../../../model/host-paths';
import { Machine } from '../../../model/load/stored-cluster';
import { PlanStep } from '../cluster-plan';
import { ObjectChanges } from '../compare/objects';
import { EncryptionChange } from '../encryption';
import { HostChanges } from '../host-changes';
import { Transition } from '../transition';
import { deleteKeptObjects, helmStep, kubeProxyStep } from './add-ons';
import {
  admitNodes,
  reencrypt,
  snapshot,
  upgradeControlPlane,
  uploadConfig,
} from './control-plane';
import { REVERSE_PLAN, updateHost } from './host';
import { addHost, addMember, removeMember, removeNode } from './membership';
import { onEachMachine } from './pools';
import { renderedFolder, Target } from './target';

export interface Findings {
  readonly needs: readonly HostChanges[];
  readonly encryption: EncryptionChange;
  readonly objects: ObjectChanges;
}

/** Every step of a change that is not refused, in order. */
export function stepsOf(
  transition: Transition,
  { needs, encryption, objects }: Findings,
): PlanStep[] {
  const { upgrade } = transition;
  const needsAs = (...roles: Machine['role'][]): HostChanges[] =>
    needs.filter(({ after }) => roles.includes(after.role));
  const update = (each: HostChanges): PlanStep[] => updateHost(transition, each);
  const add = (machine: Machine): PlanStep => addHost(transition, machine);
  const remove = (machine: Machine): PlanStep => removeNode(transition, machine);

  // Workers leave last, so that their pods have somewhere to go, unless a new host needs their place.
  const taken = new Set(transition.joining.flatMap(({ name, addresses }) => [name, ...addresses]));
  const makesRoom = ({ name, addresses }: Machine): boolean =>
    [name, ...addresses].some((id) => taken.has(id));
  const workers = transition.leavingAs('worker', 'pool');
  const newControlPlanes = transition.joiningAs('control-plane');
  const controlPlanes = needsAs('control-plane');
  const members = transition.retainedAs('etcd').map(({ after }) => after);

  const steps = [
    ...snapshotIfNeeded(transition, needs, encryption),
    ...reencrypt(encryption.reencryptFirst, 'so that nothing needs the key that goes'),
    // A member leaves before its successor comes: it may be dead, and then etcd admits no other.
    ...transition.leavingAs('etcd').map((member) => removeMember(transition, member)),
    ...[...transition.leavingAs('control-plane'), ...workers.filter(makesRoom)].map(remove),
    ...needs.flatMap((each) => reloadFirewall(transition, each)),
    ...transition
      .joiningAs('etcd')
      .map((member, index, all) =>
        members.length > 0
          ? addMember(transition, member, [...members, ...all.slice(0, index + 1)])
          : add(member),
      ),
    ...needsAs('etcd').flatMap(update),
    // Every API server moves before any kubelet does.
    ...(upgrade
      ? controlPlanes.map((each) => upgradeControlPlane(transition, each))
      : uploadConfig(transition)),
    ...(newControlPlanes.length > 0 ? admitNodes(transition, true) : []),
    ...newControlPlanes.map(add),
    ...controlPlanes.flatMap(update),
    ...reencrypt(encryption.reencryptLast, 'with the key that now writes'),
    ...needsAs('worker', 'pool', undefined).flatMap(update),
    ...helmStep(transition),
    ...kubeProxyStep(transition, objects),
    ...(newControlPlanes.length === 0 && admitsNodes(transition)
      ? admitNodes(transition, false)
      : []),
    ...transition.joiningAs('worker', undefined).map(add),
    ...workers.filter((machine) => !makesRoom(machine)).map(remove),
    ...deleteKeptObjects(objects),
  ].map((step) => withKubectl(transition, step));
  const copiesFiles = steps.some(({ commands }) => commands.some((c) => c.includes('tar -C')));
  return copiesFiles || admitsNodes(transition)
    ? [render(transition, encryption), ...steps]
    : steps;
}

function admitsNodes(transition: Transition): boolean {
  return transition.joiningAs('control-plane', 'worker', 'pool').length > 0;
}

function render(transition: Transition, { newKeys }: EncryptionChange): PlanStep {
  const { dist, secrets } = transition.settings;
  const cli = (...args: string[]): string => shellWords(['npx', 'cdk8s-kubeadm', ...args]);
  const edit = (...options: string[]): string => cli('secrets', dist, '--out', secrets, ...options);
  const hasKey = (name: string): string =>
    `grep -qE ${shellWord(`^ +"?${name}"?:`)} ${shellWord(secrets)}`;
  const edits = [
    // With the old token, user data that has leaked since would work again.
    ...(admitsNodes(transition) && transition.after.model.clusterConfig
      ? [edit('--renew-token')]
      : []),
    ...newKeys.map((name) => `${hasKey(name)} || ${edit('--add-encryption-key', name)}`),
  ];
  return {
    host: null,
    action: `${edits.length > 0 ? 'Update the secrets file, and fill' : 'Fill'} the secrets into the new files`,
    commands: [
      ...edits,
      cli('render', dist, '--secrets', secrets, '--out', renderedFolder(transition)),
    ],
    restarts: [],
    wayBack: 'None is needed: no host has changed.',
  };
}

function snapshotIfNeeded(
  transition: Transition,
  needs: readonly HostChanges[],
  encryption: EncryptionChange,
): PlanStep[] {
  const { memberRole, upgrade } = transition;
  const [member] = transition.retainedAs(memberRole);
  const isRisky =
    upgrade !== undefined ||
    transition.leavingAs(memberRole).length + transition.joiningAs(memberRole).length > 0 ||
    encryption.reencryptFirst.length + encryption.reencryptLast.length > 0 ||
    needs.some(({ pods }) => pods.has('etcd'));
  return member?.after.files.has(HOST_PATH.etcdCare) && isRisky
    ? [snapshot(transition, member.after)]
    : [];
}

function reloadFirewall(
  transition: Transition,
  { after, before, firewall }: HostChanges,
): PlanStep[] {
  if (firewall.length === 0) {
    return [];
  }
  const target = new Target(transition, after);
  const commands = [
    target.copy(firewall),
    target.run('systemctl restart cluster-firewall.service'),
  ];
  return [
    {
      host: after.name,
      action: 'Load the new firewall rules',
      commands: onEachMachine(transition, before, commands),
      restarts: [],
      wayBack: REVERSE_PLAN,
    },
  ];
}

/** Without a control plane in the files, kubectl is the operator's own. */
function withKubectl(transition: Transition, step: PlanStep): PlanStep {
  const { primaryControlPlane } = transition;
  const calls = (command: string): boolean =>
    /(^|[(|&;] ?|until |do |^ +)kubectl (?!--kubeconfig)/m.test(command);
  const isHelm = step.commands.some((command) => command.startsWith('helm '));
  return primaryControlPlane && !isHelm && step.commands.some(calls)
    ? {
        ...step,
        commands: [
          new Target(transition, primaryControlPlane.after).kubectlFunction,
          ...step.commands,
        ],
      }
    : step;
}
