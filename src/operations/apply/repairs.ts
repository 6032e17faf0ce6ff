// What is wrong in the cluster although the hosts have the right files.
import { apiUrlOf } from '../../model/endpoint';
import { Member } from '../../model/etcd-member';
import { Host } from '../../model/host';
import { urlText } from '../../model/urls';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { Action, SingleAction, when } from '../plan/actions/action';
import { machineOf, nameOf } from '../plan/actions/ssh';
import { disarmAlarms } from '../plan/steps/control-plane';
import { LiveChange } from '../remote/change';
import { Found, isInCluster, Survey } from '../remote/survey';
import { has, Step, stepOn, Task } from './step';

/** etcd admits one learner at a time, so one whose machine is gone blocks every join. */
export function stuckLearners({
  cluster,
  machines,
}: Survey): { on: Host; name: string; peerUrl: string }[] {
  const witness = machines.find(({ facts }) => facts?.etcd?.members.length);
  const isUnderway = (peerUrl: string): boolean =>
    machines.some(
      (found) =>
        isInCluster(found) &&
        new Member(cluster.model, found.host).advertisedPeerUrls.map(urlText).includes(peerUrl),
    );
  const isBlank = (name: string): boolean =>
    machines.some(({ host, standing }) => host.name === name && standing === 'blank');
  return (witness?.facts?.etcd?.members ?? [])
    .filter(
      ({ isLearner, name, peerUrl }) =>
        isLearner && (name === '' || isBlank(name)) && !isUnderway(peerUrl),
    )
    .map(({ name, peerUrl }) => ({ on: (witness as Found).host, name, peerUrl }));
}

export function isEtcdFull({ machines }: Survey): boolean {
  return machines.some(({ facts }) => facts?.etcd?.alarms.includes('NOSPACE'));
}

/** These come before all else. */
export function etcdRepairs({ survey, transitions: [transition] }: LiveChange): Step[] {
  const members = transition.retainedAs(transition.memberRole).map(({ after }) => after);
  const reclaim = members.map((host) =>
    stepOn(host, 'Compact and defragment etcd, which is full', [
      { type: 'reclaim-space', on: machineOf(host) },
    ]),
  );
  return [
    // A new quota is the other way out, and has steps of its own.
    ...(isEtcdFull(survey) && !transition.changesEtcdQuota
      ? [...reclaim, disarmAlarms(members[0])]
      : []),
    ...stuckLearners(survey).map(({ on, name, peerUrl }) =>
      stepOn(on, `Remove the etcd learner at ${peerUrl}, which is stuck`, [
        { type: 'remove-member', on: machineOf(on), name, peerUrl },
      ]),
    ),
  ];
}

/** The nodes that a stopped run left cordoned, and that no step of this one uncordons. */
export function uncordons({ survey, retained }: LiveChange, steps: readonly Step[]): Step[] {
  const cordoned = new Set(
    survey.nodes?.filter(({ isLeftCordoned }) => isLeftCordoned).map(({ name }) => name),
  );
  const covered = new Set(steps.filter((step) => has(step, 'uncordon')).map(({ host }) => host));
  return retained
    .map(({ after }) => after)
    .filter((host) => cordoned.has(machineOf(host).named?.node ?? '') && !covered.has(nameOf(host)))
    .map((host) =>
      stepOn(host, 'Uncordon the node, which an earlier run drained', [
        { type: 'wait-for-node', on: machineOf(host) },
        { type: 'uncordon', on: machineOf(host) },
      ]),
    );
}

/** After a restore, a worker may be younger than the snapshot, or look for the API where that no longer is. */
export function reconnections({ survey, staying }: LiveChange, followsRestore: boolean): Step[] {
  const to = apiUrlOf(survey.cluster.model) ?? '';
  const workers = staying.filter(
    ({ found }) => survey.nodes && (found.host.role === 'worker' || found.host.role === 'pool'),
  );
  return workers.flatMap(({ found: { host, facts }, start }) => {
    const [on, from = to] = [machineOf(host), facts?.nodeServer];
    const node = survey.nodes?.find(({ name }) => name === on.named?.node);
    // A kubelet that works may use another address on purpose, and a planned move has steps of its own.
    const moves =
      from !== to && (followsRestore || (!node?.isReady && apiUrlOf(start.folder.model) === to));
    const actions: SingleAction[] = [
      ...when(moves, {
        type: 'move-kubeconfigs',
        on,
        from,
        to,
        paths: [DEFAULT_PATH.kubeletKubeconfig],
      }),
      { type: 'restart-unit', on, unit: 'kubelet' },
    ];
    return moves || !node
      ? stepOn(host, 'Connect the kubelet to the API again', actions, {
          restarts: ['kubelet'],
          subject: { host, effect: 'restart' },
        })
      : [];
  });
}

/** A member that is down cannot wait for a healthy etcd before its restart. Several need each other to come back. */
export function despiteMembersDown(steps: readonly Step[], { machines }: Survey): Step[] {
  const down = machines.filter(({ facts }) => facts?.etcd?.hasLeader === false);
  const isSilent = (name: string | null): boolean =>
    down.some(({ host, facts }) => host.name === name && facts?.etcd?.bytes === undefined);
  return steps
    .filter((step) => !has(step, 'snapshot-etcd') || !isSilent(step.host))
    .map((step) => {
      const restart = step.actions.findIndex(
        (action) => action.type === 'restart-pod' && action.pod === 'etcd',
      );
      const isGate = ({ type }: Action | Task, index: number): boolean =>
        index < restart && (type === 'wait-for-etcd' || type === 'wait-for-leader');
      return restart >= 0 && isSilent(step.host)
        ? {
            ...step,
            actions: step.actions.filter((action, index) => !isGate(action, index)),
            isConcurrent: true,
          }
        : step;
    });
}
