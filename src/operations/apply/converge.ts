import { mapConcurrently } from '../../core/concurrency';
import { count } from '../../core/wording';
import { Host } from '../../model/host';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { folderId } from '../../model/load/folder-id';
import { parseDuration } from '../../upstream/go';
import { Machine, machineOf } from '../plan/actions/ssh';
import { compareObjects } from '../plan/compare/objects';
import { stepsOf } from '../plan/steps';
import { tokenTtlOf } from '../plan/transition';
import { Api } from '../remote/api';
import { LiveChange } from '../remote/change';
import { RenderedHosts } from '../remote/rendered';
import { HOSTS_AT_ONCE, Survey } from '../remote/survey';
import { addOnSteps, AddOnSteps } from './add-ons';
import { checkDrift, checkHosts, checkKeys } from './checks';
import { awaitingReady, canBeReady } from './create';
import { JoinToken } from './join-token';
import { ApplyOptions } from './options';
import { Recorder } from './recorder';
import { despiteMembersDown, etcdRepairs, reconnections, uncordons } from './repairs';
import { planOf, remarksOf, reviewOf, warningsOf } from './review';
import { rebootSteps, renewalSteps } from './routine';
import { Runner } from './runner';
import { refuseFor, Session } from './session';
import { has, Step } from './step';

const ADVICE =
  'Mend the cause and run apply again: it goes on from here. To go back instead, add --rollback.';
const NO_ADD_ONS: AddOnSteps = {
  first: [],
  addOns: [],
  last: [],
  isTracked: false,
  objects: compareObjects([], []),
};

/** Takes a cluster that exists from what its hosts have to the surveyed folder. */
export async function converge(
  session: Session,
  survey: Survey,
  rendered: RenderedHosts,
  options: ApplyOptions,
  from?: ClusterFolder,
): Promise<void> {
  const { cluster, store } = survey;
  const change = new LiveChange(survey, {
    from,
    replace: new Set(options.replace),
    settleSeconds: options.settle,
    overwriteDrift: options.overwriteDrift,
    adopts: options.adopt,
    renderedOf: (host) => rendered.checksumsOf(host),
  });
  // The control plane that answered the survey may be the one that leaves.
  const primary =
    change.transitions[0].primaryControlPlane ?? cluster.model.hostsWithRole('control-plane')[0];
  const api = new Api(session.connections, machineOf(primary));
  const addOns =
    survey.api && change.refusals.length === 0
      ? await addOnSteps(session, change, api)
      : NO_ADD_ONS;
  const warnings = [
    ...warningsOf(change, session.secrets, !!options.overwriteDrift),
    ...rendered.warnings,
  ];
  const plan = planOf(change, addOns, [...remarksOf(change), ...warnings]);
  if (plan.refusals.length > 0) {
    session.say(...reviewOf(plan, []));
    refuseFor([`${count(plan.refusals.length, 'change')} would be unsafe.`]);
  }
  checkKeys(change, rendered);

  const recorder = new Recorder(
    session.connections,
    cluster,
    change.staying,
    options.overwriteDrift,
  );
  const changing = await changeSteps(session, change, addOns);
  const routine = {
    first: [
      ...renewalSteps(change, recorder, !!options.renewCertificates),
      ...reconnections(change, !!options.followsRestore),
    ],
    last: options.reboot ? rebootSteps(session, change, recorder) : [],
  };
  const planned = [...routine.first, ...changing, ...routine.last];
  const isRecorded = recorder.behind.length === 0 && store.isAt(cluster);
  if (planned.length + uncordons(change, planned).length === 0 && isRecorded) {
    checkHosts(change, [], options);
    requireApi(survey, []);
    return session.say(...warnings.map((warning) => `warning: ${warning}`), 'No changes.');
  }
  const token = new JoinToken(session, cluster, api);
  const steps = [
    ...routine.first,
    ...token.around(recorder.around(changing)),
    ...uncordons(change, planned),
    ...routine.last,
  ];
  session.say(...reviewOf(plan, steps));
  checkHosts(change, planned, options);
  requireApi(survey, planned);
  if (!options.overwriteDrift) {
    checkDrift(change, changing);
  }
  if (!(await session.confirm(`Apply this to the cluster "${cluster.record.name}"?`))) {
    return;
  }

  const keepers = (hosts: readonly Host[]): Machine[] =>
    hosts.filter(({ role }) => role === 'control-plane').map(machineOf);
  const staying = change.staying.map(({ found }) => found.host);
  change.staying.forEach(({ start }) => store.add(start.folder));
  await session.locks.renew();
  await store.begin(keepers(staying), cluster, store.isCreating ? undefined : change.current);
  await new Runner(session, rendered, primary, ADVICE).run(steps);
  await mapConcurrently(recorder.behind, HOSTS_AT_ONCE, (host) => recorder.finish(host).run());
  // Without the API, the pools and the manifests were out of sight.
  if (survey.api && addOns.awaitsSync !== 'blocks') {
    await store.finish(
      keepers([...staying, ...change.joining]),
      cluster,
      change.skipped.length === 0,
    );
  }
  session.say(
    ...warnings.map((warning) => `warning: ${warning}`),
    outcomeOf(survey, addOns),
    ...(steps.length > 0 ? [`The log is ${session.log.path}`] : []),
  );
}

async function changeSteps(
  session: Session,
  change: LiveChange,
  { first, addOns, last }: AddOnSteps,
): Promise<Step[]> {
  const { survey } = change;
  const steps = stepsOf<Step>(change.transitions, change.hostChanges, {
    publishesToken: await poolsNeedToken(session, change),
    isApiDown: !survey.api,
    resumes:
      survey.store.started.length > 0 &&
      survey.machines.some(
        ({ facts }) =>
          facts?.memory?.targets.length || facts?.memory?.folder === folderId(survey.cluster),
      ),
    addOns,
    last,
  });
  const hasWork = steps.some(({ subject }) => subject && subject.effect !== 'prepare');
  return [...etcdRepairs(change), ...first, ...despiteMembersDown(steps, survey)]
    .filter((step) => !isUpgradedAlready(step, survey) && (hasWork || !has(step, 'snapshot-etcd')))
    .map((step) => awaitingReady(step, canBeReady(survey)));
}

/** The secrets file's token is in the pools' user data. It is published again only if it is meant to last. */
async function poolsNeedToken(
  { secrets: { bootstrapToken } }: Session,
  change: LiveChange,
): Promise<boolean> {
  const { api, cluster } = change.survey;
  const [oldTtl, ttl] = [change.current, cluster].map(({ model }) => tokenTtlOf(model));
  if (!api || !bootstrapToken || cluster.model.hostsWithRole('pool').length === 0) {
    return false;
  }
  const isLasting = parseDuration(ttl ?? '24h') === 0;
  return (
    change.joining.some(({ role }) => role === 'pool') ||
    oldTtl !== ttl ||
    (isLasting && (await api.tokenExpiry(bootstrapToken)) !== 'never')
  );
}

/** kubeadm does more after it has moved the pods, so they alone do not show that it finished. */
function isUpgradedAlready(step: Step, { machines, cluster }: Survey): boolean {
  const facts = machines.find(({ host }) => host === step.subject?.host)?.facts;
  return (
    step.subject?.effect === 'prepare' &&
    has(step, 'kubeadm-upgrade') &&
    facts?.memory?.upgraded === folderId(cluster) &&
    facts.podVersions.every(({ text }) => text === cluster.model.version?.text)
  );
}

/** Without the API, a run can only mend what the API runs on. */
function requireApi({ api }: Survey, steps: readonly Step[]): void {
  const mends = steps.some(
    (step) =>
      has(step, 'restart-pod') || has(step, 'replace-static-pod') || has(step, 'reclaim-space'),
  );
  if (!api && !mends) {
    refuseFor([
      'The API does not answer, and nothing in this change would bring it back. "cdk8s-kubeadm status" says what is wrong. If etcd has lost its quorum, run "cdk8s-kubeadm restore".',
    ]);
  }
}

function outcomeOf({ api }: Survey, { awaitsSync }: AddOnSteps): string {
  if (!api) {
    return 'The hosts are done. The API was down at the start, so run apply again for the pools and the manifests.';
  }
  if (awaitsSync) {
    return `The hosts are done. Merge now, so that Argo CD syncs the manifests.${awaitsSync === 'blocks' ? ' Then run apply again, for the steps that depend on it.' : ''}`;
  }
  return 'Done.';
}
