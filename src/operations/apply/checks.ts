// All that stops a run before its first write, beyond a stranger and the plan's own refusals.
import { groupBy } from '../../core/collections';
import { InputError } from '../../core/errors';
import { someOf } from '../../core/wording';
import { HOST_PATH } from '../../model/host-paths';
import { isInFolder } from '../../model/layout';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { HostRole } from '../../model/record';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { machineOf, nameOf } from '../plan/actions/ssh';
import { namesOf } from '../plan/cluster-plan';
import { encryptionConfigPath } from '../plan/encryption';
import { hasJoinedAtAnotherFolder, LiveChange } from '../remote/change';
import { placeOf } from '../remote/connections';
import { encryptionKeysIn, lostEncryptionKeys } from '../remote/keys';
import { RenderedHosts } from '../remote/rendered';
import { Found, foundAs, namedHosts, Survey } from '../remote/survey';
import { ApplyOptions } from './options';
import { refuseFor, requireAnswers } from './refuse';
import { has, pathsChangedBy, pathsGeneratedBy, Step } from './step';

const RESTORE = 'To rebuild it from a snapshot, run "cdk8s-kubeadm restore".';

export function checkReplaced({ model }: ClusterFolder, names: readonly string[]): void {
  const allowed = namedHosts(model).map(({ name }) => name);
  const unknown = names.find((name) => !allowed.includes(name));
  if (unknown !== undefined) {
    throw new InputError(
      `--replace cannot be ${JSON.stringify(unknown)}. Name a control plane, a worker or an etcd member: ${someOf(allowed)}.`,
    );
  }
}

/** Whether there is no cluster yet. It refuses when there is one, and no control plane of it is left. */
export function isNewCluster(survey: Survey): boolean {
  const { cluster, machines } = survey;
  const restoring = machines
    .filter(({ facts }) => facts?.record?.restoring)
    .map(({ host }) => host);
  if (restoring.length > 0) {
    refuseFor([
      `A restore of ${namesOf(restoring)} is unfinished. Run "cdk8s-kubeadm restore" again.`,
    ]);
  }
  const init = machines.find(({ host }) => host.node?.isInit);
  const runs = (found: Found): boolean =>
    found.standing === 'member' ||
    hasJoinedAtAnotherFolder(found, cluster) ||
    (found !== init && !!found.facts?.isNode && found.standing === 'joining');
  if (foundAs(survey, 'control-plane').some(runs)) {
    return false;
  }
  requireAnswers(
    machines,
    `No control plane of this cluster answers. It is created only while every host answers, since a silent one might belong to it. If it exists and its control planes are lost, bring up blank machines for them. ${RESTORE}`,
  );
  const remains = machines
    .filter((found) => runs(found) || found.facts?.record?.folder)
    .map(({ host }) => host);
  if (remains.length > 0) {
    refuseFor([
      `No control plane of this cluster is left, and kubeadm init would make a new, empty one. But ${namesOf(remains)} still ${remains.length === 1 ? 'belongs' : 'belong'} to it. ${RESTORE} To start afresh, run "kubeadm reset" there, and delete ${HOST_PATH.state}.`,
    ]);
  }
  if (!init) {
    refuseFor([
      `The description says that the cluster is initialized, and every host is blank. ${RESTORE} For a new, empty cluster, remove initialized.`,
    ]);
  }
  return true;
}

/** Says so if described hosts are in the cluster, and have no record. */
export function adoptionNeeded({ machines }: Survey): string[] {
  const hosts = machines
    .filter(({ standing, facts, host }) => standing === 'member' && !facts?.record && !host.machine)
    .map(({ host }) => host);
  return hosts.length > 0
    ? [
        `There is no record on ${namesOf(hosts)}, though the CA and the names match. To take them over, add --adopt.`,
      ]
    : [];
}

/** The hosts that the steps need must answer, and none may be blank or unrecorded by surprise. */
export function checkHosts(
  change: LiveChange,
  steps: readonly Step[],
  { replace = [], adopt }: ApplyOptions,
): void {
  const { survey, current } = change;
  const targets = new Set(
    steps.flatMap(({ actions }) =>
      actions.flatMap((action) => ('on' in action ? action.on.host : [])),
    ),
  );
  const isCore = (role: HostRole | undefined): boolean =>
    role === 'control-plane' || role === 'etcd';
  const disturbsCore = steps.some(
    ({ subject, restarts }) =>
      isCore(subject?.host.role) && (restarts.length > 0 || subject?.effect === 'join'),
  );
  const isNeeded = (found: Found): boolean =>
    !current.model.hosts.has(found.host.name) ||
    replace.includes(found.host.name) ||
    (isCore(found.host.role) && (disturbsCore || targets.has(found.host.name)));
  requireAnswers(
    survey.machines.filter((found) => !found.host.machine && isNeeded(found)),
    'This change needs it. Bring it up, or take it out of the description in a change of its own.',
  );

  const hasBeenIn = ({ host }: Found): boolean =>
    host.role === 'etcd'
      ? current.model.hosts.has(host.name)
      : !!survey.nodes?.some(({ name }) => name === machineOf(host).named?.node);
  const blank = survey.machines.filter(
    (found) =>
      found.standing === 'blank' &&
      !found.host.machine &&
      hasBeenIn(found) &&
      !change.leaving.some(({ name }) => name === found.host.name),
  );

  refuseFor([
    ...blank.map(
      ({ host }) =>
        `${placeOf(machineOf(host))} is blank, and the cluster has a member of that name. If this machine takes its place, add --replace ${host.name}.`,
    ),
    ...(adopt ? [] : adoptionNeeded(survey)),
    ...change.skipped.flatMap(({ host, reason }) =>
      isCore(host.role) && survey.machines.some((found) => found.host === host && found.facts)
        ? reason
        : [],
    ),
  ]);
}

export function checkKeys({ survey, staying }: LiveChange, rendered: RenderedHosts): void {
  const problems = staying
    .filter(({ found }) => found.host.role === 'control-plane')
    .flatMap(({ found, start }) => {
      const described = [start.folder, ...start.unfinished, ...survey.store.started].flatMap(
        ({ model }) => {
          const config = model.hosts
            .get(found.host.name)
            ?.files.get(encryptionConfigPath(model) ?? '');
          return [...encryptionKeysIn(config?.text ?? '').keys()];
        },
      );
      return lostEncryptionKeys(found, rendered.encryptionConfigOf(found.host), new Set(described));
    });
  refuseFor(problems);
}

/** The bootstrap script or a pod's restart would put an edit into effect, which is no better than losing it. */
export function checkDrift({ staying }: LiveChange, steps: readonly Step[]): void {
  const stepsOf = groupBy(steps, ({ subject }) => subject?.host);
  const problems = staying.flatMap(({ found: { host }, start }) => {
    const own = stepsOf.get(host) ?? [];
    const changed = own.flatMap((step) => [...pathsChangedBy(step), ...pathsGeneratedBy(step)]);
    const runsScript = own.some((step) => has(step, 'run-bootstrap'));
    const restartsPods = own.some((step) => has(step, 'restart-pod'));
    const isRead = (path: string): boolean =>
      (runsScript && !!host.record.files[path]?.effects?.rerunsBootstrap) ||
      (restartsPods && host.files.has(path) && isInFolder(path, DEFAULT_PATH.kubernetes));
    return start.drifted
      .filter((path) => changed.includes(path) || isRead(path))
      .map(
        (path) =>
          `${path} on ${nameOf(host)} has drifted, and this change needs it. Put the edit into the description if you want to keep it, and add --overwrite-drift.`,
      );
  });
  refuseFor(problems);
}

/** Without the API, a run can only repair what the API runs on. */
export function requireApi({ api }: Survey, steps: readonly Step[]): void {
  const repairs = steps.some(
    (step) =>
      has(step, 'restart-pod') || has(step, 'replace-static-pod') || has(step, 'reclaim-space'),
  );
  if (!api && !repairs) {
    refuseFor([
      'The API does not answer, and nothing in this change would bring it back. "cdk8s-kubeadm status" says what is wrong. If etcd has lost its quorum, run "cdk8s-kubeadm restore".',
    ]);
  }
}
