// Taking CoreDNS over from kubeadm, keeping kubeadm off it, and handing it back.
import { ClusterModel } from '../../model/cluster';
import { isKubeadmDnsObject, kubeadmOwnsDns } from '../../model/dns';
import { Document } from '../../model/read/value';
import { COREDNS } from '../../upstream/coredns';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { upgradeSparesKubeProxy } from '../../upstream/minors';
import { PlanStep, Refused, SEPARATE_CHANGES } from './cluster-plan';
import { copyAndRunPhases } from './steps/phases';
import { Transition } from './transition';

function dnsObject({ objects }: ClusterModel, kind: string): Document | undefined {
  return objects.find((object) => object.kind === kind && isKubeadmDnsObject(object));
}

/** Whether CoreDNS leaves the manifests, and kubeadm is to run it from now on. */
export function handsDnsBack({ before, after }: Transition): boolean {
  return (
    kubeadmOwnsDns(after) && !!dnsObject(before, 'Deployment') && !dnsObject(after, 'Deployment')
  );
}

export function* dnsRefusals(transition: Transition): Iterable<Refused> {
  const { before, after, upgrade } = transition;
  if (upgrade && handsDnsBack(transition)) {
    yield {
      id: 'upgrade-with-dns-hand-back',
      reason:
        'The version changes while CoreDNS goes back to kubeadm, which may not know its Corefile.',
      safeRoute: SEPARATE_CHANGES,
    };
  }
  // One release taught kubeadm to honour `disabled` for both add-ons.
  if (!upgrade || !after.record?.ownsDns || upgradeSparesKubeProxy(upgrade.to)) {
    return;
  }
  const { text } = upgrade.to;
  // Before 1.32 it went by the ConfigMap, and 1.32.0 goes by nothing.
  if (text === '1.32.0') {
    yield {
      id: 'kubeadm-takes-dns',
      reason: `kubeadm ${text} would replace your CoreDNS with its own.`,
      safeRoute: 'Upgrade to a later patch release of 1.32.',
    };
  } else if (
    kubeadmOwnsDns(before) ||
    [before, after].some((side) => dnsObject(side, 'ConfigMap'))
  ) {
    yield {
      id: 'kubeadm-takes-dns',
      reason: `kubeadm ${text} would find the ConfigMap "${COREDNS}", and replace your CoreDNS with its own.`,
      safeRoute: `First carry out a change that only sets dns.configMapName to "coredns-config". Then upgrade.`,
    };
  }
}

export function* dnsNotes({ before, after }: Transition): Iterable<string> {
  if (kubeadmOwnsDns(before) && after.record?.ownsDns) {
    yield `The manifests take CoreDNS over, and replace its Corefile and its number of replicas. If anyone has edited those, first move the edits into the dns option. "kubectl -n ${SYSTEM_NAMESPACE} get configmap ${COREDNS} -o yaml" shows the Corefile.`;
  }
}

/** What must follow the sync when CoreDNS changes hands. Each deletes the ConfigMap of kubeadm's name. */
export function dnsSteps(transitions: readonly Transition[]): PlanStep[] {
  const [{ primaryControlPlane: host, after }] = transitions;
  const namespace = SYSTEM_NAMESPACE;
  const deletion = { type: 'delete-object', namespace, object: `configmap/${COREDNS}` } as const;
  if (host && transitions.some(handsDnsBack)) {
    return [
      {
        host: host.name,
        subject: { host, effect: 'prepare' },
        title: 'Hand CoreDNS back to kubeadm, with its default Corefile',
        // kubeadm would keep a Corefile that it finds, and stop at a version that it does not know.
        actions: [deletion, ...copyAndRunPhases(host, ['addon coredns'])],
        restarts: [COREDNS],
        rollback: 'Revert the change. The manifests take CoreDNS over again.',
      },
    ];
  }
  const leavesConfigMap =
    after.record?.ownsDns &&
    !dnsObject(after, 'ConfigMap') &&
    transitions.some(({ before }) => kubeadmOwnsDns(before));
  const object = `deployment/${COREDNS}`;
  const step: PlanStep = {
    host: null,
    title: "Delete kubeadm's ConfigMap of CoreDNS, by which an upgrade would take it back",
    actions: [
      { type: 'wait-for-sync', namespace, object, text: 'config-checksum' },
      { type: 'wait-for-rollout', namespace, object },
      deletion,
    ],
    restarts: [],
    waitsFor: "Argo CD's sync, and then the new pods",
    rollback: 'Revert the change, and run its plan.',
  };
  return leavesConfigMap ? [step] : [];
}
