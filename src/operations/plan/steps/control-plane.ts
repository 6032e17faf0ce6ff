import { listed } from '../../../core/wording';
import { kubeadmOwnsDns } from '../../../model/dns';
import { Host } from '../../../model/host';
import { KUBE_VIP_MANIFEST } from '../../../model/host-paths';
import { controlPlanePods } from '../actions/pods';
import { machineOf } from '../actions/ssh';
import { PlanStep, REVERSE_PLAN } from '../cluster-plan';
import { handsDnsBack } from '../dns';
import { HostChanges } from '../host-changes';
import { Transition } from '../transition';
import { removeFiles, undoable, updateFiles } from './files';
import { canRunPhases, copyAndRunPhases } from './phases';
import { checkOtherApiServers, settle, waitForPod } from './pods';
import { kubeadmUpgrade } from './upgrade';

/** Without this, the next join or upgrade would bring the old settings back. */
export function uploadConfig(transitions: readonly Transition[]): PlanStep[] {
  const [{ primaryControlPlane: host, after }] = transitions;
  const names = [
    ...(transitions.some(({ configFields }) => configFields.length > 0) ? ['kubeadm'] : []),
    ...(transitions.some(({ changesKubeletConfig }) => changesKubeletConfig) ? ['kubelet'] : []),
  ];
  if (!host || names.length === 0) {
    return [];
  }
  const reinstallsDns =
    transitions.some((each) => each.changes(/^(dns|imageRepository)/)) &&
    kubeadmOwnsDns(after) &&
    !transitions.some(handsDnsBack);
  const phases = [
    `upload-config ${names.length > 1 ? 'all' : names[0]}`,
    ...(reinstallsDns ? ['addon coredns'] : []),
  ];
  return [
    {
      host: host.name,
      subject: { host, effect: 'prepare' },
      title: `Upload ${listed(names.map((name) => `${name}-config`))}`,
      actions: copyAndRunPhases(host, phases),
      restarts: reinstallsDns ? ['coredns'] : [],
      rollback: REVERSE_PLAN,
    },
  ];
}

export function upgradeControlPlane(changes: HostChanges): PlanStep {
  const { transition, before, after: host } = changes;
  // kubeadm renews admin.conf, which kube-vip reads only when it starts.
  const hasKubeVip = [before, host].every(({ files }) => files.has(KUBE_VIP_MANIFEST));
  return {
    host: host.name,
    subject: { host, effect: 'prepare' },
    title: `Upgrade the control plane to ${transition.upgrade?.to.text}`,
    actions: [
      ...checkOtherApiServers(transition, host),
      ...undoable(changes, [], { pods: [], checkpoints: [], units: [] }, [
        ...updateFiles(changes),
        ...removeFiles(changes),
        ...kubeadmUpgrade(changes),
        waitForPod(transition.after, host, 'kube-apiserver'),
        { type: 'restart-kube-vip', on: machineOf(host) },
      ]),
      ...settle(transition),
    ],
    restarts: [...controlPlanePods(transition.after), ...(hasKubeVip ? ['kube-vip'] : [])],
    waitsFor: 'new, healthy static pods',
    rollback:
      'kubeadm puts the old manifests back if it fails: fix the cause and run the step again. Once it has succeeded, only a restore of the snapshot undoes it.',
  };
}

/** Makes the secrets file's token known, or uploads the certificates that new control planes fetch. */
export function admitNodes(
  { primaryControlPlane: host }: Transition,
  { token, certificates }: { token: boolean; certificates: boolean },
): PlanStep[] {
  const phases = [
    ...(token ? ['bootstrap-token --skip-token-print'] : []),
    ...(certificates ? ['upload-certs --upload-certs --skip-certificate-key-print'] : []),
  ];
  if (!host || !canRunPhases(host) || phases.length === 0) {
    return [];
  }
  return [
    {
      host: host.name,
      subject: { host, effect: 'prepare' },
      title: token
        ? `Publish the bootstrap token${certificates ? ' and, for two hours, the certificates' : ''}`
        : 'Publish the certificates for two hours',
      actions: copyAndRunPhases(host, phases),
      restarts: [],
      rollback: 'None is needed: what it publishes expires.',
    },
  ];
}

/** Has the API server write resources again, which it does with the first encryption key. */
export function reencrypt(resources: readonly string[], detail: string): PlanStep[] {
  const step: PlanStep = {
    host: null,
    title: `Re-encrypt ${listed(resources)} ${detail}`,
    actions: resources.map((resource) => ({ type: 're-encrypt', resource })),
    restarts: [],
    rollback:
      'None is needed: the objects stay the same. If it fails, run it again before going on.',
  };
  return resources.length > 0 ? [step] : [];
}

/** A member that was full refuses writes until its alarm is cleared. */
export function disarmAlarms(member: Host): PlanStep {
  return {
    host: member.name,
    title: "Clear etcd's alarm, if it was full",
    actions: [{ type: 'disarm-alarms', on: machineOf(member) }],
    restarts: [],
    waitsFor: 'a healthy etcd',
    rollback: 'None is needed.',
  };
}

export function snapshot(member: Host, name: string): PlanStep {
  return {
    host: member.name,
    title: 'Take a snapshot of etcd',
    actions: [{ type: 'snapshot-etcd', on: machineOf(member), name }],
    restarts: [],
    waitsFor: 'a verified snapshot, whose path it prints',
    rollback: 'None is needed. "cdk8s-kubeadm restore" restores it.',
  };
}
