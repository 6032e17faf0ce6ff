// The first step renders the files, and checks what it can before any host changes.
import { getOrAdd, groupBy } from '../../../core/collections';
import { KUBEADM_FILES } from '../../../model/host-paths';
import { folderId } from '../../../model/load/folder-id';
import { secretRefAt } from '../../../model/placeholder';
import { Action, when } from '../actions/action';
import { Pod } from '../actions/pods';
import { machineOf } from '../actions/ssh';
import { PlanStep } from '../cluster-plan';
import { EncryptionChange, encryptionConfigPath } from '../encryption';
import { HostChanges } from '../host-changes';
import { kubeadmPodsOn, podsReading } from '../readers';
import { admitsNodes, poolTokenChange, Transition } from '../transition';
import { requireFloors } from './floors';
import { identityOf } from './membership';

export function renderStep(
  transition: Transition,
  hostChanges: readonly HostChanges[],
  touched: ReadonlySet<string | null>,
): PlanStep {
  const encryption = new EncryptionChange(transition);
  const ids = poolTokenChange(transition).missing;
  const edits: Action[] = [
    // With the old token, user data that has leaked since would work again.
    ...when(admitsNodes(transition) && transition.after.clusterConfig, { type: 'renew-token' }),
    ...when(ids.length > 0, { type: 'add-pool-tokens', ids }),
    ...encryption.newKeys.map((name): Action => ({ type: 'add-encryption-key', name })),
  ];
  const floors = requireFloors(hostChanges);
  return {
    host: null,
    title: `${edits.length > 0 ? 'Update the secrets file, and fill' : 'Fill'} the secrets into the new files${floors.length > 0 ? ', then check that each host can run its kubelet' : ''}`,
    actions: [
      ...edits,
      { type: 'render', folderId: folderId(transition.newFolder) },
      ...requireIdentities(transition, touched),
      ...floors,
      ...compareAuthorities(transition, hostChanges),
      ...hostChanges.flatMap(requireFilesOfPods),
      ...compareKeys(transition, hostChanges, encryption),
    ],
    restarts: [],
    rollback: `None is needed: no host has changed.${edits.length > 0 ? ' Save the secrets file where you keep it before you go on: this copy alone has what the step added.' : ''}`,
  };
}

/** A pool's machines are found through their Nodes, at the time of their step. */
function requireIdentities(transition: Transition, touched: ReadonlySet<string | null>): Action[] {
  const hosts = transition
    .retainedAs('control-plane', 'etcd', 'worker')
    .filter(({ after }) => touched.has(after.name));
  const alike = groupBy(hosts, ({ after }) =>
    after.role === 'etcd'
      ? after.name
      : JSON.stringify({ ...after.record.ssh, address: undefined }),
  );
  return [...alike.values()].map(([{ before, after }, ...others]) => ({
    type: 'require-same',
    on: machineOf(after),
    others: others.map((host) => machineOf(host.after)),
    identity: identityOf(transition, before),
  }));
}

/** Certificates from another cluster's secrets file would shut a host out of this one. */
function compareAuthorities(
  { joining }: Transition,
  hostChanges: readonly HostChanges[],
): Action[] {
  const sendsSecrets =
    joining.length > 0 ||
    hostChanges.some(({ copy, after }) => copy.some((path) => after.record.files[path].fill));
  if (!sendsSecrets) {
    return [];
  }
  // One host for each CA is enough.
  const checks = new Map<string, Action>();
  for (const { before, after } of hostChanges.filter((each) => each.after.role !== 'pool')) {
    for (const [path, { text }] of after.files) {
      const ref = secretRefAt(text);
      if (ref?.kind === 'ca' && ref.part === 'crt' && before.files.get(path)?.text === text) {
        getOrAdd(checks, ref.authority, (): Action => ({
          type: 'compare-authority',
          on: machineOf(after),
          path,
        }));
      }
    }
  }
  return [...checks.values()];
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
function requireFilesOfPods({
  transition,
  before,
  after: host,
  copy,
  pods,
}: HostChanges): Action[] {
  const { after: cluster, upgrade } = transition;
  const restarting = kubeadmPodsOn(cluster, host).filter(
    ({ name }) => upgrade || pods.has(name as Pod),
  );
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
