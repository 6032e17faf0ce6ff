// What is wrong in the cluster although the hosts have the right files.
import { Member } from '../../model/etcd-member';
import { Host } from '../../model/host';
import { urlText } from '../../model/urls';
import { machineOf, nameOf } from '../plan/actions/ssh';
import { disarmAlarms } from '../plan/steps/control-plane';
import { LiveChange } from '../remote/change';
import { Found, isInCluster, Survey } from '../remote/survey';
import { has, Step, stepOn } from './step';

/** etcd admits one learner at a time, so one whose machine is gone blocks every join. */
export function stuckLearners({ cluster, machines }: Survey): { on: Host; peerUrl: string }[] {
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
    .map(({ peerUrl }) => ({ on: (witness as Found).host, peerUrl }));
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
    ...stuckLearners(survey).map(({ on, peerUrl }) =>
      stepOn(on, `Remove the etcd learner at ${peerUrl}, which is stuck`, [
        { type: 'remove-member', on: machineOf(on), name: peerUrl, peerUrl },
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
