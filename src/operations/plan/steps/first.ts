// The first step renders the files, and checks what it can before any host changes.
import { KUBEADM_FILES } from '../../../model/host-paths';
import { Action, when } from '../actions/action';
import { Pod } from '../actions/pods';
import { machineOf } from '../actions/ssh';
import { PlanStep } from '../cluster-plan';
import { EncryptionChange, encryptionConfigPath } from '../encryption';
import { HostChanges } from '../host-changes';
import { kubeadmPods, podsReading } from '../readers';
import { admitsNodes, Transition } from '../transition';

export function renderStep(
  transition: Transition,
  hostChanges: readonly HostChanges[],
  encryption: EncryptionChange,
): PlanStep {
  const edits: Action[] = [
    // With the old token, user data that has leaked since would work again.
    ...when(admitsNodes(transition) && transition.after.clusterConfig, { type: 'renew-token' }),
    ...encryption.newKeys.map((name): Action => ({ type: 'add-encryption-key', name })),
  ];
  return {
    host: null,
    title: `${edits.length > 0 ? 'Update the secrets file, and fill' : 'Fill'} the secrets into the new files`,
    actions: [
      ...edits,
      { type: 'render' },
      ...hostChanges.flatMap((each) => requireFilesOfPods(transition, each)),
      ...compareKeys(transition, hostChanges, encryption),
    ],
    restarts: [],
    rollback: `None is needed: no host has changed.${edits.length > 0 ? ' Save the secrets file where you keep it before you go on: this copy alone has what the step added.' : ''}`,
  };
}

/** A key that replaced another of its name would leave what that one encrypted unreadable. */
function compareKeys(
  transition: Transition,
  hostChanges: readonly HostChanges[],
  { keys }: EncryptionChange,
): Action[] {
  const [path, newPath = ''] = [transition.before, transition.after].map(encryptionConfigPath);
  const isSent =
    transition.joiningAs('control-plane').length > 0 ||
    hostChanges.some(({ copy }) => copy.includes(newPath));
  return path && isSent && keys.length > 0
    ? transition
        .retainedAs('control-plane')
        .map(({ after }) => ({ type: 'compare-keys', on: machineOf(after), path, keys }))
    : [];
}

/** A new manifest names all that its pod reads, also what a skipped change would have brought. */
function requireFilesOfPods(
  { after: cluster, upgrade }: Transition,
  { before, after: host, copy, pods }: HostChanges,
): Action[] {
  const restarting =
    host.role === 'control-plane'
      ? kubeadmPods(cluster).filter(({ name }) => upgrade || pods.has(name as Pod))
      : [];
  // A wide mount also covers files that no pod reads, and that a running host may never have got.
  const isExpected = (path: string): boolean =>
    before.files.has(path) &&
    !copy.includes(path) &&
    !KUBEADM_FILES.includes(path) &&
    !host.record.files[path].effects?.firstBootOnly;
  const paths = [...host.files.keys()].filter(
    (path) => isExpected(path) && podsReading(host, path, restarting).length > 0,
  );
  return when(restarting.length > 0 && paths.length > 0, {
    type: 'require-files',
    on: machineOf(host),
    paths,
  });
}
