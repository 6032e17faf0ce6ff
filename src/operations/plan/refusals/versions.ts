import { cloudControllersOf } from '../../../model/addons';
import { imageVersion } from '../../../model/images';
import { Container } from '../../../model/workload';
import { followsKubernetes, kubernetesMinorOf } from '../../../upstream/cloud-controllers';
import { upgradeSparesKubeProxy } from '../../../upstream/minors';
import { namesOf, Refused, SEPARATE_CHANGES } from '../cluster-plan';
import { Transition } from '../transition';

export function* versions(transition: Transition): Iterable<Refused> {
  const { upgrade, after } = transition;
  if (!upgrade) {
    return;
  }
  const { from, to } = upgrade;
  if (transition.isDowngrade) {
    yield {
      id: 'downgrade',
      reason: `Kubernetes would go back from ${from.text} to ${to.text}.`,
      safeRoute: `Stay on ${from.text} or go forward. To undo an upgrade, bring up blank hosts and run "cdk8s-kubeadm restore" with the ${to.text} description and the snapshot from before it.`,
    };
  } else if (to.minor > from.minor + 1) {
    yield {
      id: 'skipped-minor',
      reason: `Kubernetes would go from ${from.text} to ${to.text}, skipping a minor.`,
      safeRoute: `Upgrade to 1.${from.minor + 1} first, and carry that out before each further minor.`,
    };
  }

  if (
    !upgradeSparesKubeProxy(to) &&
    after.objects.some(({ kind, name }) => kind === 'ConfigMap' && name === 'kube-proxy')
  ) {
    yield {
      id: 'kubeadm-takes-kube-proxy',
      reason: `kubeadm ${to.text} would find the ConfigMap "kube-proxy", and replace your kube-proxy with its own.`,
      safeRoute: 'Remove kubeProxy.configMapName first, and delete the old ConfigMap.',
    };
  }
}

export function* upgradeWithNewControlPlane(transition: Transition): Iterable<Refused> {
  const moving = [
    ...transition.leavingAs('control-plane'),
    ...transition.joiningAs('control-plane'),
  ];
  if (transition.upgrade && moving.length > 0) {
    yield {
      id: 'upgrade-with-new-control-plane',
      reason: `The version changes while the control planes do (${namesOf(moving)}).`,
      safeRoute: SEPARATE_CHANGES,
    };
  }
}

/** Argo CD applies the manifests at merge, before any API server has moved. */
export function* addOnsAhead({ before, after, upgrade, settings }: Transition): Iterable<Refused> {
  const running = settings.applyFirst ? after.version : before.version;
  if (!running || before.hostsWithRole('control-plane').length === 0) {
    return;
  }
  const refusal = (id: string, option: string, { workload, image }: Container): Refused => ({
    id,
    reason: `Argo CD would move ${workload.title} to ${image} while the API servers still run ${running.text}.`,
    safeRoute: `Set ${option} to "${running.text}", keep any image that you name yourself, and upgrade. Move them on in a later change.${upgrade && !settings.applyFirst ? ' Or plan with --apply-first, and run the steps before you merge.' : ''}`,
  });
  for (const { container } of after.programsNamed('kube-proxy')) {
    if (container && (imageVersion(container.image)?.minor ?? 0) > running.minor) {
      yield refusal('kube-proxy-ahead', 'kubeProxy.version', container);
    }
  }
  const oldTags = cloudControllersOf(before).map(({ image }) => imageVersion(image)?.text);
  const minorMoves = upgrade !== undefined && upgrade.to.minor > running.minor;
  for (const container of cloudControllersOf(after)) {
    const tag = imageVersion(container.image);
    // With a numbering of its own, a controller that moves together with the minor is for that minor.
    const isAhead = followsKubernetes(container.image)
      ? (kubernetesMinorOf(tag) ?? 0) > running.minor
      : minorMoves && oldTags.length > 0;
    if (isAhead && !oldTags.includes(tag?.text)) {
      yield refusal('cloud-controller-ahead', 'cloudControllerManager.version', container);
    }
  }
}
