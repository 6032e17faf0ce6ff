import { listed } from '../../../core/wording';
import { Host } from '../../../model/host';
import { README_FILE } from '../../../model/layout';
import { PODS } from '../actions/pods';
import { machineOf } from '../actions/ssh';
import { PlanStep, REVERSE_PLAN } from '../cluster-plan';
import { HostChanges } from '../host-changes';
import { Transition } from '../transition';
import { removeFiles, undoable, updateFiles } from './files';
import { canRunPhases, copyAndRunPhases } from './phases';
import { checkOtherApiServers, settle, waitForPod } from './pods';
import { kubeadmUpgrade } from './upgrade';

/** Without this, the next join or upgrade would bring the old settings back. */
export function uploadConfig(transition: Transition): PlanStep[] {
  const { primaryControlPlane: host, configFields, changesKubeletConfig, after } = transition;
  const names = [
    ...(configFields.length > 0 ? ['kubeadm'] : []),
    ...(changesKubeletConfig ? ['kubelet'] : []),
  ];
  if (!host || names.length === 0) {
    return [];
  }
  const reinstallsDns =
    transition.changes(/^(dns|imageRepository)/) && !after.config('dns', 'disabled').boolean;
  const phases = [
    `upload-config ${names.length > 1 ? 'all' : names[0]}`,
    ...(reinstallsDns ? ['addon coredns'] : []),
  ];
  return [
    {
      host: host.name,
      title: `Upload ${listed(names.map((name) => `${name}-config`))}`,
      actions: copyAndRunPhases(host, phases),
      restarts: reinstallsDns ? ['coredns'] : [],
      rollback: REVERSE_PLAN,
    },
  ];
}

export function upgradeControlPlane(transition: Transition, changes: HostChanges): PlanStep {
  const host = changes.after;
  return {
    host: host.name,
    title: `Upgrade the control plane to ${transition.upgrade?.to.text}`,
    actions: [
      ...checkOtherApiServers(transition, host),
      ...undoable(changes, [], { pods: [], checkpoints: [], units: [] }, [
        ...updateFiles(changes),
        ...removeFiles(changes),
        ...kubeadmUpgrade(transition, host),
        waitForPod(transition.after, host, 'kube-apiserver'),
      ]),
      ...settle(transition),
    ],
    restarts: PODS.filter((pod) => transition.after.etcdTopology === 'stacked' || pod !== 'etcd'),
    waitsFor: 'new, healthy static pods',
    rollback:
      'kubeadm puts the old manifests back if it fails: mend the cause and run the step again. Once it has succeeded, only the snapshot leads back.',
  };
}

/** Makes the token known and, for new control planes, uploads the certificates that they fetch. */
export function admitNodes(
  { primaryControlPlane: host }: Transition,
  withCertificates: boolean,
): PlanStep[] {
  if (!host || !canRunPhases(host)) {
    return [];
  }
  const phases = [
    'bootstrap-token --skip-token-print',
    ...(withCertificates ? ['upload-certs --upload-certs --skip-certificate-key-print'] : []),
  ];
  return [
    {
      host: host.name,
      title: `Publish the bootstrap token${withCertificates ? ' and, for two hours, the certificates' : ''}`,
      actions: copyAndRunPhases(host, phases),
      restarts: [],
      rollback: 'None is needed: what it publishes expires.',
    },
  ];
}

/** Has the API server write resources again, which it does with the first encryption key. */
export function reencrypt(resources: readonly string[], why: string): PlanStep[] {
  const step: PlanStep = {
    host: null,
    title: `Store ${listed(resources)} anew, ${why}`,
    actions: resources.map((resource) => ({ type: 're-encrypt', resource })),
    restarts: [],
    rollback:
      'None is needed: the objects stay the same. If it fails, run it again before going on.',
  };
  return resources.length > 0 ? [step] : [];
}

export function snapshot({ newFolder }: Transition, member: Host): PlanStep {
  return {
    host: member.name,
    title: 'Take a snapshot of etcd',
    actions: [{ type: 'snapshot-etcd', on: machineOf(member) }],
    restarts: [],
    waitsFor: 'a verified snapshot, whose path it prints',
    rollback: `None is needed. ${newFolder.show(README_FILE)} says how to restore it.`,
  };
}
