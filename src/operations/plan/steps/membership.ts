import { HOST_PATH } from '../../../model/host-paths';
import { ETCD_MANIFEST, Machine } from '../../../model/load/stored-cluster';
import { PlanStep } from '../cluster-plan';
import { Transition } from '../transition';
import { unitsAmong } from './files';
import { EVICTED_PODS, REVERSE_PLAN, settle } from './host';
import { drain, nodeIsReady } from './kubelet';
import { ETCD_IS_HEALTHY, ETCDCTL, healthOf } from './pods';
import { onEachMachine } from './pools';
import { remoteWord, Target, until } from './target';

const REJOIN = 'Describe the host again, and run the plan that adds it.';

/** Brings up a new control plane or worker, or a host that only has files. */
export function addHost(transition: Transition, machine: Machine): PlanStep {
  const target = new Target(transition, machine);
  const { node, files } = machine;
  const isControlPlane = node?.isControlPlane ?? false;
  const byHand = `kubeadm ${node?.isInit ? 'init --skip-token-print' : 'join'} --config ${HOST_PATH.kubeadmConfig}`;
  const start = [
    ...(files.has(HOST_PATH.bootstrapScript) ? [HOST_PATH.bootstrapScript] : []),
    // Only a Cluster's script runs kubeadm.
    ...(node && transition.after.record.initialized === undefined ? [byHand] : []),
  ];
  const isMember = isControlPlane && transition.after.etcdTopology === 'stacked';
  return {
    host: machine.name,
    action: node ? `Join the new ${isControlPlane ? 'control plane' : 'worker'}` : 'Copy the files',
    commands: [
      target.copyAll(),
      ...start.map((command) => target.run(command)),
      ...(isMember && files.has(HOST_PATH.etcdCare) ? [target.run(ETCD_IS_HEALTHY)] : []),
      ...(isControlPlane ? [target.run(healthOf(transition, target, 'kube-apiserver'))] : []),
      ...(node ? [nodeIsReady(target)] : []),
      ...(isControlPlane ? settle(transition) : []),
    ],
    restarts: [],
    waitsFor: node && `a Ready node${isControlPlane ? ' with a healthy API server' : ''}`,
    wayBack: REVERSE_PLAN,
  };
}

/** Takes a node, or every machine of a pool, out of the cluster. It may be dead already. */
export function removeNode(transition: Transition, machine: Machine): PlanStep {
  const target = new Target(transition, machine);
  const isMember = machine.role === transition.memberRole && machine.files.has(HOST_PATH.etcdCare);
  const socket = machine.node?.registration.get('criSocket').string;
  const reset = `kubeadm reset --force${socket ? ` --cri-socket ${remoteWord(socket)}` : ''}`;
  const commands = [
    ...(isMember ? survivorsAreHealthy(transition) : []),
    `found=$(kubectl get node ${target.node} --ignore-not-found -o name)`,
    `[ -z "$found" ] || ${drain(target)}`,
    target.runIfAlive(`! command -v kubeadm || ${reset}`, ...retire(machine)),
    ...(isMember ? dropMember(transition, machine) : []),
    until(`kubectl delete node ${target.node} --ignore-not-found`),
  ];
  const what = machine.role === 'pool' ? "the pool's machines, one at a time" : 'the node';
  return {
    host: machine.name,
    action: `Remove ${what}${isMember ? ' and its etcd member' : ''}`,
    commands: onEachMachine(transition, machine, commands),
    restarts: [EVICTED_PODS],
    waitsFor: isMember ? 'a healthy etcd' : undefined,
    wayBack: REJOIN,
  };
}

export function removeMember(transition: Transition, member: Machine): PlanStep {
  const data = remoteWord(member.etcd?.flags.value('data-dir') ?? '/var/lib/etcd');
  const stop = [
    `[ ! -e ${ETCD_MANIFEST} ] || ${HOST_PATH.etcdCare} stop`,
    `[ ! -e ${data}/member ] || mv ${data}/member ${data}/member.removed-$(date +%s)`,
  ];
  return {
    host: member.name,
    action: 'Remove the etcd member',
    commands: [
      ...survivorsAreHealthy(transition),
      ...dropMember(transition, member),
      new Target(transition, member).runIfAlive(...stop, ...retire(member)),
    ],
    restarts: [],
    waitsFor: 'a healthy etcd',
    wayBack: `${REJOIN} It starts empty and copies the data from the others.`,
  };
}

/** `members` are those that etcd has once this one is in. */
export function addMember(transition: Transition, member: Machine, members: Machine[]): PlanStep {
  const target = new Target(transition, member);
  const peer = new Target(transition, members[0]);
  const url = remoteWord(peerUrlOf(member));
  const list = `${ETCDCTL} member list`;
  const flags = {
    'initial-cluster': members.map((each) => `${nameOf(each)}=${peerUrlOf(each)}`).join(),
    'initial-cluster-state': 'existing',
  };
  // etcd refuses a first start whose list of members is not the present one.
  const edits = Object.entries(flags)
    .filter(([flag, value]) => member.etcd?.flags.value(flag) !== value)
    .map(([flag, value]) => {
      const edit = `s|--${flag}=[^"]*|--${flag}=${value.replace(/[|&\\]/g, '\\$&')}|`;
      return `sed -i ${remoteWord(edit)} ${ETCD_MANIFEST}`;
    });
  const hasScript = member.files.has(HOST_PATH.bootstrapScript);
  return {
    host: member.name,
    action: 'Add the etcd member as a learner, and promote it',
    commands: [
      target.copyAll(),
      ...edits.map((edit) => target.run(edit)),
      peer.run(
        until(
          `${list} | grep -F ${url} || ${ETCDCTL} member add ${remoteWord(nameOf(member))} --learner --peer-urls ${url}`,
        ),
      ),
      target.run(hasScript ? HOST_PATH.bootstrapScript : 'systemctl restart kubelet'),
      peer.run(
        `members=$(${list})`,
        `id=$(echo "$members" | grep -F ${url} | grep ", true$" | cut -d, -f1)`,
        until(`[ -z "$id" ] || ${ETCDCTL} member promote $id`),
        ETCD_IS_HEALTHY,
      ),
    ],
    restarts: [],
    waitsFor: 'a voting member in a healthy etcd',
    wayBack: `A learner has no vote, so a failure before the promotion costs nothing. ${REVERSE_PLAN}`,
  };
}

function survivorsOf(transition: Transition): Target[] {
  const survivors = transition.retainedAs(transition.memberRole);
  return survivors.map(({ after }) => new Target(transition, after));
}

/** The member that leaves may be dead. No other may be. */
function survivorsAreHealthy(transition: Transition): string[] {
  return survivorsOf(transition).map((target) => target.run(`${ETCDCTL} endpoint health`));
}

function dropMember(transition: Transition, member: Machine): string[] {
  const [peer] = survivorsOf(transition);
  // A member that never started has no name yet.
  const marks = [`, ${nameOf(member)}, `, ...(member.etcd ? [`, ${peerUrlOf(member)}, `] : [])];
  const find = `grep -F ${marks.map((mark) => `-e ${remoteWord(mark)}`).join(' ')}`;
  return [
    peer.run(
      `find_id() { members=$(${ETCDCTL} member list) && id=$(echo "$members" | ${find} | cut -d, -f1); }`,
      until(`find_id && { [ -z "$id" ] || ${ETCDCTL} member remove $id; }`),
      until(`${ETCDCTL} endpoint health`),
    ),
  ];
}

/** Leaves no service running and no secret behind, and lets the bootstrap script start afresh. */
function retire({ files }: Machine): string[] {
  const paths = [...files.keys()];
  const units = unitsAmong(paths);
  const secrets = paths.filter((path) => files.get(path)?.fill);
  return [
    `for unit in ${['kubelet.service', ...units].join(' ')}; do systemctl disable --now $unit || true; done`,
    `rm -rf ${[HOST_PATH.state, ...secrets].join(' ')}`,
  ];
}

function nameOf({ etcd, node, name }: Machine): string {
  return etcd?.flags.value('name') ?? node?.name ?? name;
}

function peerUrlOf({ etcd }: Machine): string {
  return etcd?.flags.value('initial-advertise-peer-urls') ?? '';
}
