import { count } from '../../core/wording';
import { Host } from '../../model/host';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { Machine, machineOf } from '../plan/actions/ssh';
import { compareObjects } from '../plan/compare/objects';
import { requireFloors } from '../plan/steps/floors';
import { Api } from '../remote/api';
import { LiveChange } from '../remote/change';
import { RenderedHosts } from '../remote/rendered';
import { Survey } from '../remote/survey';
import { addOnSteps, AddOnSteps } from './add-ons';
import { changeSteps } from './change-steps';
import { checkDrift, checkHosts, checkKeys, requireApi } from './checks';
import { JoinToken } from './join-token';
import { ApplyOptions } from './options';
import { Recorder } from './recorder';
import { refuseFor } from './refuse';
import { reconnections, uncordons } from './repairs';
import { planOf, remarksOf, reviewOf, warningsOf } from './review';
import { rebootSteps, renewalSteps } from './routine';
import { Runner } from './runner';
import { Session } from './session';
import { stepOn } from './step';

const ADVICE =
  'Fix the cause and run apply again: it goes on from here. To go back instead, add --rollback.';
const REVERT =
  'Now revert the description and synthesize, or the next apply makes the change again.';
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
      ? await addOnSteps(session, change, api, rendered)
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
      ...renewalSteps(session, change, recorder, !!options.renewCertificates),
      ...reconnections(change, !!options.followsRestore),
    ],
    last: options.reboot ? rebootSteps(session, change, recorder) : [],
  };
  const planned = [...routine.first, ...changing, ...routine.last];
  const isRecorded = recorder.isUpToDate && store.isAt(cluster);
  if (planned.length + uncordons(change, planned).length === 0 && isRecorded) {
    checkHosts(change, [], options);
    requireApi(survey, []);
    const outcome = options.followsRestore ? 'Done.' : 'No changes.';
    return session.say(...warnings.map((warning) => `warning: ${warning}`), outcome);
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
  const floors = requireFloors(change.hostChanges);
  if (floors.length > 0) {
    await new Runner(session, rendered, primary, 'Then run apply again.').run([
      stepOn(undefined, 'Check that each host can run its kubelet', floors),
    ]);
  }
  if (!(await session.confirm(`Apply this to the cluster "${cluster.record.name}"?`))) {
    return;
  }

  const controlPlanes = (hosts: readonly Host[]): Machine[] =>
    hosts.filter(({ role }) => role === 'control-plane').map(machineOf);
  const staying = change.staying.map(({ found }) => found.host);
  change.staying.forEach(({ start }) => store.add(start.folder));
  await session.locks.renew();
  await store.begin(controlPlanes(staying), cluster, store.isCreating ? undefined : change.current);
  await new Runner(session, rendered, primary, ADVICE).run(steps);
  await recorder.finishTheRest();
  // Without the API, the pools and the manifests were out of sight.
  if (survey.api && addOns.awaitsSync !== 'blocks') {
    await store.finish(
      controlPlanes([...staying, ...change.joining]),
      cluster,
      change.skipped.length === 0,
    );
  }
  session.say(
    ...warnings.map((warning) => `warning: ${warning}`),
    outcomeOf(survey, addOns),
    ...(options.rollback ? [REVERT] : []),
    ...(steps.length > 0 ? [`The log is ${session.log.path}`] : []),
  );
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
