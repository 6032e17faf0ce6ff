import { shellWord } from '../../../core/shell';
import { listed } from '../../../core/wording';
import { HOST_PATH } from '../../../model/host-paths';
import { KUBEADM_FILES, Machine } from '../../../model/load/stored-cluster';
import { PlanStep } from '../cluster-plan';
import { HostChanges, PODS } from '../host-changes';
import { Transition } from '../transition';
import { copyFiles, removeFiles } from './files';
import { REVERSE_PLAN, settle } from './host';
import { healthOf } from './pods';
import { Target } from './target';
import { kubeadmUpgrade } from './upgrade';

/** kubeadm's files of a control plane. They hold the token, which changes without `dist` changing. */
export function kubeadmFiles({ files }: Machine): string[] {
  return KUBEADM_FILES.filter((path) => files.has(path));
}

/** Without this, the next join or upgrade would bring the old settings back. */
export function uploadConfig(transition: Transition): PlanStep[] {
  const { primaryControlPlane, configFields, changesKubeletConfig, after } = transition;
  const names = [
    ...(configFields.length > 0 ? ['kubeadm'] : []),
    ...(changesKubeletConfig ? ['kubelet'] : []),
  ];
  if (!primaryControlPlane || names.length === 0) {
    return [];
  }
  const target = new Target(transition, primaryControlPlane.after);
  const reinstallsDns =
    transition.changes(/^(dns|imageRepository)/) && !after.config('dns', 'disabled').boolean;
  const phases = [
    `upload-config ${names.length > 1 ? 'all' : names[0]}`,
    ...(reinstallsDns ? ['addon coredns'] : []),
  ];
  return [
    {
      host: primaryControlPlane.after.name,
      action: `Upload ${listed(names.map((name) => `${name}-config`))}`,
      commands: [
        target.copy(kubeadmFiles(primaryControlPlane.after)),
        ...phases.map((phase) => target.run(target.phase(phase))),
      ],
      restarts: reinstallsDns ? ['coredns'] : [],
      wayBack: REVERSE_PLAN,
    },
  ];
}

export function upgradeControlPlane(transition: Transition, needs: HostChanges): PlanStep {
  const target = new Target(transition, needs.after);
  const isStacked = transition.after.etcdTopology === 'stacked';
  return {
    host: needs.after.name,
    action: `Upgrade the control plane to ${transition.upgrade?.to.text}`,
    commands: [
      ...copyFiles(target, needs),
      ...removeFiles(target, needs),
      ...kubeadmUpgrade(transition, target),
      target.run(healthOf(transition, target, 'kube-apiserver')),
      ...settle(transition),
    ],
    restarts: PODS.filter((pod) => isStacked || pod !== 'etcd'),
    waitsFor: 'new, healthy static pods',
    wayBack:
      'kubeadm puts the old manifests back if it fails: mend the cause and run the step again. Once it has succeeded, only the snapshot leads back.',
  };
}

/** Makes the token known and, for new control planes, uploads the certificates that they fetch. */
export function admitNodes(transition: Transition, withCertificates: boolean): PlanStep[] {
  const { primaryControlPlane } = transition;
  const target = primaryControlPlane && new Target(transition, primaryControlPlane.after);
  if (!primaryControlPlane || !target?.hasPhases) {
    return [];
  }
  const phases = [
    'bootstrap-token --skip-token-print',
    ...(withCertificates ? ['upload-certs --upload-certs --skip-certificate-key-print'] : []),
  ];
  return [
    {
      host: primaryControlPlane.after.name,
      action: `Publish the bootstrap token${withCertificates ? ' and, for two hours, the certificates' : ''}`,
      commands: [
        target.copy(kubeadmFiles(primaryControlPlane.after)),
        ...phases.map((phase) => target.run(target.phase(phase))),
      ],
      restarts: [],
      wayBack: 'None is needed: what it publishes expires.',
    },
  ];
}

/** Has the API server store resources anew, which it does with the key that writes. */
export function reencrypt(resources: readonly string[], when: string): PlanStep[] {
  // Removing an annotation that no object has changes nothing else, and shows no content.
  const rewrite = (resource: string): string =>
    `kubectl annotate ${resource} --all --all-namespaces cdk8s-kubeadm/none- >/dev/null`;
  const commands = resources.flatMap((resource) => {
    const [, group] = /^\*\.(.*)$/.exec(resource) ?? [];
    const only = group === '*' ? '' : ` --api-group=${shellWord(group ?? '')}`;
    return group === undefined
      ? [rewrite(shellWord(resource))]
      : [
          `resources=$(kubectl api-resources --verbs list,patch -o name${only})`,
          `for resource in $resources; do ${rewrite('"$resource"')}; done`,
        ];
  });
  const step = {
    host: null,
    action: `Store ${listed(resources)} anew, ${when}`,
    commands,
    restarts: [],
    wayBack:
      'None is needed: the objects stay the same. If it fails, run it again before going on.',
  };
  return resources.length > 0 ? [step] : [];
}

export function snapshot(transition: Transition, member: Machine): PlanStep {
  return {
    host: member.name,
    action: 'Take a snapshot of etcd',
    commands: [new Target(transition, member).run(`${HOST_PATH.etcdCare} snapshot`)],
    restarts: [],
    waitsFor: 'a verified snapshot, whose path it prints',
    wayBack: `None is needed. ${transition.after.folder.show('README.md')} says how to restore it.`,
  };
}
