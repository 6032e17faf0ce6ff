import { listed } from '../../core/wording';
import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import { sharedTokenNote, usesSharedToken } from '../../model/pool-tokens';
import { when } from '../plan/actions/action';
import { machineOf } from '../plan/actions/ssh';
import { emptyPlan, namesOf } from '../plan/cluster-plan';
import { stepsOf } from '../plan/steps';
import { releasesOf } from '../plan/steps/add-ons';
import { waitForPod } from '../plan/steps/pods';
import { Transition } from '../plan/transition';
import { Api } from '../remote/api';
import { APPLY_SETTINGS } from '../remote/change';
import { Connections } from '../remote/connections';
import { RenderedHosts, scriptThatWrites } from '../remote/rendered';
import { Found, Survey } from '../remote/survey';
import { SharedKeys, sharedKeysOf } from '../secrets/shared-keys';
import { awaitingReady, canBeReady } from './change-steps';
import { helmSteps } from './helm';
import { awaitInstaller } from './installer';
import { JoinToken } from './join-token';
import { Recorder } from './recorder';
import { reviewOf } from './review';
import { Runner } from './runner';
import { Session } from './session';
import { has, Step, stepOn, task, Task } from './step';

/** Takes blank machines to Ready: etcd, then the init node and the pod network, and then the other nodes join. */
export async function createCluster(
  session: Session,
  survey: Survey,
  rendered: RenderedHosts,
): Promise<void> {
  const { cluster, store, machines } = survey;
  const { connections, secrets } = session;
  const { model } = cluster;
  const init = machines.find(({ host }) => host.node?.isInit) as Found;
  const members = model.hostsWithRole('etcd');
  const on = machineOf(init.host);
  const recorder = new Recorder(connections, cluster);
  const bootstrap = (host: Host, ...before: Task[]): Step['actions'] => [
    recorder.beginAfresh(host),
    { type: 'copy-all-files', on: machineOf(host) },
    ...before,
    { type: 'run-bootstrap', on: machineOf(host) },
  ];
  // A host that has begun with keys of its own has signed with them.
  const hasKeys = init.facts?.texts.has(`${model.certificatesDir}/sa.pub`);
  const keys = Object.entries(sharedKeysOf(secrets)).filter(
    ([name]) => !hasKeys && /^(sa|front-proxy-ca)\./.test(name),
  );

  const firstHosts = [...members, init.host];
  const transition = new Transition(cluster, cluster, APPLY_SETTINGS, {
    retained: firstHosts.map((host) => ({ before: host, after: host })),
    joining: machines.map(({ host }) => host).filter((host) => !firstHosts.includes(host)),
    leaving: [],
  });
  const joins = stepsOf<Step>([transition], [], {
    publishesToken: false,
    addOns: [],
    last: [],
  }).filter((step) => !has(step, 'snapshot-etcd'));
  const hasNetwork = canBeReady(survey);
  const steps = [
    ...members.map((host) => stepOn(host, 'Start etcd', bootstrap(host), { isConcurrent: true })),
    stepOn(init.host, 'Create the cluster', [
      ...bootstrap(
        init.host,
        task('store the folder', () => store.begin([on], cluster, undefined)),
        writeSharedKeys(connections, model, init.host, Object.fromEntries(keys)),
      ),
      waitForPod(model, init.host, 'kube-apiserver'),
    ]),
    ...helmSteps(
      session,
      cluster,
      releasesOf(cluster).filter(({ unattended }) => !unattended),
    ),
    // From here on, a second run finds a cluster that some nodes have yet to join.
    stepOn(init.host, 'Record that the cluster exists', [
      recorder.finish(init.host),
      ...members.map((host) => recorder.finish(host)),
      ...when(hasNetwork, { type: 'wait-for-node', on }),
    ]),
    ...new JoinToken(session, cluster, new Api(connections, on)).around(
      recorder.around(joins.map((step) => awaitingReady(step, hasNetwork))),
    ),
    ...awaitInstaller(session, survey, init.host, hasNetwork),
  ];
  const sharing = model.hostsWithRole('pool').filter(usesSharedToken);
  const notes = [
    `No host belongs to a cluster, so this creates a new, empty one. To bring back one that existed, run "cdk8s-kubeadm restore" instead.`,
    `The machines call themselves ${listed(machines.map(({ host, facts }) => `${facts?.hostname} (${machineOf(host).named?.address})`))}.`,
    ...(hasNetwork ? [] : ['The nodes become Ready once you install a pod network.']),
    ...model
      .hostsWithRole('pool')
      .map(
        ({ name }) =>
          `The machines of the pool ${name} join by their user data, from "cdk8s-kubeadm render".`,
      ),
    ...(sharing.length > 0 ? [sharedTokenNote(namesOf(sharing))] : []),
    ...rendered.warnings,
  ];
  session.say(...reviewOf({ ...emptyPlan(cluster.record.name, 'added'), notes }, steps));
  if (await session.confirm(`Create the cluster "${cluster.record.name}"?`)) {
    await new Runner(session, rendered, init.host, 'Fix the cause, and run apply again.').run(
      steps,
    );
    await recorder.finishTheRest();
    await store.finish(model.hostsWithRole('control-plane').map(machineOf), cluster, true);
    session.say(
      `The cluster "${cluster.record.name}" runs. For access to it, run "cdk8s-kubeadm kubeconfig".`,
      `The log is ${session.log.path}`,
    );
  }
}

export function writeSharedKeys(
  connections: Connections,
  { certificatesDir }: ClusterModel,
  host: Host,
  keys: SharedKeys,
): Task {
  const files = Object.entries(keys).flatMap(([name, text]) =>
    text === undefined
      ? []
      : { path: `${certificatesDir}/${name}`, text, mode: name.endsWith('.crt') ? '0644' : '0600' },
  );
  return task('write the shared keys', () =>
    connections.run(machineOf(host), 'sh', scriptThatWrites(files)),
  );
}
