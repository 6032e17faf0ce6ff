import { Member } from '../../../model/etcd-member';
import { Host } from '../../../model/host';
import { HOST_PATH } from '../../../model/host-paths';
import { urlText } from '../../../model/urls';
import { Action, SingleAction, when } from '../actions/action';
import { Identity } from '../actions/identity';
import { Machine, machineOf, nameOf } from '../actions/ssh';
import { EVICTED_PODS, PlanStep, REVERSE_PLAN } from '../cluster-plan';
import { Transition } from '../transition';
import { leftoversOf } from './files';
import { settle, waitForPod } from './pods';
import { onEachMachine } from './pools';

const REJOIN = 'Describe the host again, and run the plan that adds it.';

/** Brings up a new control plane or worker, or a host that only has files. */
export function addHost(transition: Transition, host: Host): PlanStep {
  const { after } = transition;
  const { node, files } = host;
  const on = machineOf(host);
  const isControlPlane = node?.isControlPlane ?? false;
  const isMember = isControlPlane && after.etcdTopology === 'stacked';
  return {
    host: host.name,
    subject: { host, effect: 'join' },
    title: node ? `Join the new ${isControlPlane ? 'control plane' : 'worker'}` : 'Copy the files',
    actions: [
      ...when(node, { type: 'require-vacant', on, identity: identityOf(transition, host) }),
      { type: 'copy-all-files', on },
      ...when(files.has(HOST_PATH.bootstrapScript), { type: 'run-bootstrap', on }),
      // Only a Cluster's script runs kubeadm.
      ...when(node && !after.isComplete, {
        type: 'run-kubeadm',
        on,
        command: node?.isInit ? 'init' : 'join',
      }),
      ...when(isMember && files.has(HOST_PATH.etcdCare), { type: 'wait-for-etcd', on }),
      ...when(isControlPlane, waitForPod(after, host, 'kube-apiserver')),
      ...when(node, { type: 'wait-for-node', on }),
      ...when(isControlPlane, ...settle(transition)),
    ],
    restarts: [],
    waitsFor: node && `a Ready node${isControlPlane ? ' with a healthy API server' : ''}`,
    rollback: REVERSE_PLAN,
  };
}

/** Takes a node, or every machine of a pool, out of the cluster. It may be dead already. */
export function removeNode(transition: Transition, host: Host): PlanStep {
  const on = machineOf(host);
  const isMember = host.role === transition.memberRole && host.files.has(HOST_PATH.etcdCare);
  const criSocket = host.node?.registration.get('criSocket').string;
  const what =
    host.role === 'pool' && !host.machine ? "the pool's machines, one at a time" : 'the node';
  return {
    host: nameOf(host),
    subject: { host, effect: 'leave' },
    title: `Remove ${what}${isMember ? ' and its etcd member' : ''}`,
    actions: onEachMachine(transition, host, [
      ...(isMember ? checkRetainedMembers(transition) : []),
      { type: 'drain', on, mayBeGone: true },
      {
        type: 'reset-node',
        on,
        identity: identityOf(transition, host),
        criSocket,
        leftovers: leftoversOf(host),
      },
      ...(isMember ? [dropMember(transition, host)] : []),
      { type: 'delete-node', on },
    ]),
    restarts: [EVICTED_PODS],
    waitsFor: isMember ? 'a healthy etcd' : undefined,
    rollback: REJOIN,
  };
}

export function removeMember(transition: Transition, member: Host): PlanStep {
  return {
    host: member.name,
    subject: { host: member, effect: 'leave' },
    title: 'Remove the etcd member',
    actions: [
      ...checkRetainedMembers(transition),
      dropMember(transition, member),
      {
        type: 'retire-member',
        on: machineOf(member),
        identity: identityOf(transition, member),
        dataDir: new Member(transition.before, member).dataDir,
        leftovers: leftoversOf(member),
      },
    ],
    restarts: [],
    waitsFor: 'a healthy etcd',
    rollback: `${REJOIN} It starts empty and copies the data from the others.`,
  };
}

/** `members` are those that etcd has once this one is in. */
export function addMember(member: Host, members: Host[]): PlanStep {
  const [on, peer] = [member, members[0]].map(machineOf);
  const peerUrl = peerUrlOf(member);
  // etcd refuses a first start whose list of members is not the present one.
  const flags = Object.entries({
    'initial-cluster': members.map((each) => `${memberNameOf(each)}=${peerUrlOf(each)}`).join(),
    'initial-cluster-state': 'existing',
  }).filter(([flag, value]) => member.etcd?.flags.value(flag) !== value);
  return {
    host: member.name,
    subject: { host: member, effect: 'join' },
    title: 'Add the etcd member as a learner, and promote it',
    actions: [
      { type: 'copy-all-files', on },
      ...flags.map(([flag, value]): Action => ({ type: 'set-etcd-flag', on, flag, value })),
      { type: 'add-learner', on: peer, name: memberNameOf(member), peerUrl },
      member.files.has(HOST_PATH.bootstrapScript)
        ? { type: 'run-bootstrap', on }
        : { type: 'restart-unit', on, unit: 'kubelet' },
      { type: 'promote-learner', on: peer, peerUrl },
    ],
    restarts: [],
    waitsFor: 'a voting member in a healthy etcd',
    rollback: `A learner has no vote, so a failure before the promotion costs nothing. ${REVERSE_PLAN}`,
  };
}

/** How to tell the machine of a host that runs, or is to run, from any other. */
export function identityOf(transition: Transition, host: Host): Identity {
  const { primaryControlPlane, before } = transition;
  if (host.role !== 'etcd') {
    return { kind: 'node', witness: primaryControlPlane && machineOf(primaryControlPlane) };
  }
  const member = new Member(before, host);
  const [witness] = retainedMembers(transition);
  const caFile = member.file('peer-trusted-ca-file');
  return { kind: 'member', name: member.name, caFile, witness };
}

function retainedMembers(transition: Transition): Machine[] {
  return transition.retainedAs(transition.memberRole).map(({ after }) => machineOf(after));
}

/** The member that leaves may be dead. No other may be. */
function checkRetainedMembers(transition: Transition): SingleAction[] {
  return retainedMembers(transition).map((on) => ({ type: 'check-member', on }));
}

function dropMember(transition: Transition, member: Host): SingleAction {
  const [on] = retainedMembers(transition);
  const { name, advertisedPeerUrls } = new Member(transition.before, member);
  const [url] = advertisedPeerUrls;
  return { type: 'remove-member', on, name, peerUrl: url.host ? urlText(url) : undefined };
}

function memberNameOf({ etcd, name }: Host): string {
  return etcd?.flags.value('name') ?? name;
}

function peerUrlOf({ etcd }: Host): string {
  return etcd?.flags.value('initial-advertise-peer-urls') ?? '';
}
