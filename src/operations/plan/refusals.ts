import { hostPort } from '../../core/address';
import { Version } from '../../core/version';
import { calicoInstallationsOf, cloudControllersOf } from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { apiEndpointOf } from '../../model/endpoint';
import { Member } from '../../model/etcd-member';
import { Host } from '../../model/host';
import { etcdVersionOf, imageVersion } from '../../model/images';
import { Container } from '../../model/workload';
import { followsKubernetes, kubernetesMinorOf } from '../../upstream/cloud-controllers';
import { etcdReleaseBetween } from '../../upstream/etcd';
import { upgradeSparesKubeProxy } from '../../upstream/minors';
import { namesOf, Refused } from './cluster-plan';
import { dnsRefusals } from './dns';
import { fixedClusterSettings, fixedHostSettings, tokenIssuer } from './fixed-settings';
import { Transition } from './transition';

const CHECKS = [
  versions,
  upgradeWithNewControlPlane,
  addOnsAhead,
  dnsRefusals,
  fixedClusterSettings,
  endpointMoves,
  tokenIssuer,
  endpointLeaves,
  podNetwork,
  secondInitNode,
  etcdLayout,
  quorum,
  fixedHostSettings,
];
const SETTING_CHECKS = [
  versions,
  fixedClusterSettings,
  endpointMoves,
  tokenIssuer,
  podNetwork,
  etcdLayout,
];

/** The changes that would harm the cluster however they were carried out in one go. */
export function refusalsOf(transition: Transition): Refused[] {
  return CHECKS.flatMap((check) => [...check(transition)]);
}

/** Those that do not depend on which hosts come and go. */
export function settingRefusalsOf(transition: Transition): Refused[] {
  return SETTING_CHECKS.flatMap((check) => [...check(transition)]);
}

/** The version of etcd that the cluster runs, where the files say. */
export function etcdVersion(model: ClusterModel): Version | undefined {
  const [etcd] = model.programsNamed('etcd');
  return etcd && etcdVersionOf(model, etcd, model.version?.minor ?? 0);
}

function* versions(transition: Transition): Iterable<Refused> {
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

function* upgradeWithNewControlPlane(transition: Transition): Iterable<Refused> {
  const moving = [
    ...transition.leavingAs('control-plane'),
    ...transition.joiningAs('control-plane'),
  ];
  if (transition.upgrade && moving.length > 0) {
    yield {
      id: 'upgrade-with-new-control-plane',
      reason: `The version changes while the control planes do (${namesOf(moving)}).`,
      safeRoute: 'Make these two changes one after the other.',
    };
  }
}

/** Argo CD applies the manifests at merge, before any API server has moved. */
function* addOnsAhead({ before, after, upgrade, settings }: Transition): Iterable<Refused> {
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

/** Argo CD would send kube-proxy to the new endpoint at merge, before any certificate names it. */
function* endpointMoves(transition: Transition): Iterable<Refused> {
  const { before, after, settings, upgrade } = transition;
  const [old, wanted] = [before, after].map(apiEndpointOf);
  if (
    !transition.endpointMove ||
    !old ||
    !wanted ||
    !before.clusterConfig ||
    !after.clusterConfig
  ) {
    return;
  }
  const reason = `The control-plane endpoint, which is in the kubeconfigs of every node, would change from ${hostPort(old.host, old.port)} to ${hostPort(wanted.host, wanted.port)}`;
  const oldNames = [
    wanted.host,
    ...after.config('apiServer', 'certSANs').items.map(({ text }) => text),
    ...transition.retainedAs('control-plane').map((host) => host.after.node?.advertised?.ip.text),
  ];
  if (!settings.applyFirst) {
    const safeRoute =
      'Carry the change out before you merge it: with apply, or by a plan with --apply-first. Or keep the endpoint, add the new name or address to apiServer.certSans, and give it to your clients.';
    yield { id: 'endpoint', reason: `${reason}.`, safeRoute };
  } else if (!oldNames.includes(old.host)) {
    const safeRoute = `Add ${old.host} to apiServer.certSans. Remove it in a later change.`;
    yield {
      id: 'endpoint',
      reason: `${reason}, and the new certificates would shut out the nodes that have not moved yet.`,
      safeRoute,
    };
  } else if (upgrade) {
    yield {
      id: 'endpoint',
      reason: `${reason} during an upgrade.`,
      safeRoute: 'Make these two changes one after the other.',
    };
  }
}

function* endpointLeaves(transition: Transition): Iterable<Refused> {
  const endpoint = apiEndpointOf(transition.before);
  const holder = transition
    .leavingAs('control-plane')
    .find(({ name, addresses, node }) =>
      [name, node?.advertised?.ip.text, ...addresses].includes(endpoint?.host),
    );
  // When none stays, that is the refusal to act on.
  if (holder && transition.primaryControlPlane) {
    yield {
      id: 'endpoint-leaves',
      reason: `Every node reaches the API at ${endpoint?.host}, which would go with ${holder.name}.`,
      safeRoute: `First apply a change that keeps ${holder.name} and moves the endpoint to a load balancer or kubeVip. If ${holder.name} is lost already, restore a snapshot with "cdk8s-kubeadm restore".`,
    };
  }
}

function* podNetwork({ before, after }: Transition): Iterable<Refused> {
  const [old, wanted] = [before, after].map(({ record }) => record?.cni?.name);
  if (old && wanted && old !== wanted) {
    yield {
      id: 'pod-network',
      reason: `The pod network would change from ${old} to ${wanted}, and pods on the two cannot reach each other.`,
      safeRoute: `Keep ${old}. For another, build a new cluster and move the workloads.`,
    };
  }
  const [oldIpam, ipam] = [before, after].map((model) =>
    calicoInstallationsOf(model)
      .map((installation) => installation.get('cni', 'ipam', 'type').string ?? 'Calico')
      .at(0),
  );
  if (oldIpam && ipam && oldIpam !== ipam) {
    yield {
      id: 'pod-network',
      reason: `Calico's IPAM would change from ${oldIpam} to ${ipam}, which would hand out addresses that pods have.`,
      safeRoute: `Keep it: in Calico's values, set installation.cni to { type: "Calico", ipam: { type: "${oldIpam}" } }${oldIpam === 'Calico' ? ' and installation.calicoNetwork.bgp to "Enabled"' : ''}. For the other, build a new cluster and move the workloads.`,
    };
  }
}

function* secondInitNode({ before, after, joining }: Transition): Iterable<Refused> {
  const name = after.init?.host?.name;
  const isSame = name === before.init?.host?.name && !joining.some((m) => m.name === name);
  if (name !== undefined && !isSame && before.clusterConfig) {
    yield {
      id: 'second-founder',
      reason: `${name} would get the files with which kubeadm founds a cluster, and this one exists already.`,
      safeRoute: 'Set initialized: true, so that every control plane joins.',
    };
  }
}

function* etcdLayout(transition: Transition): Iterable<Refused> {
  const { before, after } = transition;
  const [was, is] = [before.etcdTopology, after.etcdTopology];
  if (was !== is && was !== 'none') {
    yield {
      id: 'etcd-topology',
      reason: `etcd would change from ${was} to ${is}, and the API servers would lose their data.`,
      safeRoute:
        'Keep the topology. For another, bring up blank hosts and run "cdk8s-kubeadm restore" with the new description, the same secrets file and a snapshot.',
    };
    return;
  }
  const [from, to] = [before, after].map(etcdVersion);
  // Its default follows Kubernetes, whose own refusal is the one to act on.
  const followsRefusal = [...versions(transition)].length > 0;
  if (from && to && !followsRefusal && (to.minor < from.minor || to.minor > from.minor + 1)) {
    yield {
      id: to.minor < from.minor ? 'etcd-downgrade' : 'etcd-skipped-minor',
      reason: `etcd would go from ${from.text} to ${to.text}. It moves only forward, one minor at a time.`,
      safeRoute: `Set etcd.version to a release of 3.${from.minor} or 3.${from.minor + 1}.`,
    };
  }
  const between = from && to && etcdReleaseBetween(from, to);
  if (between && !followsRefusal && was === 'external') {
    yield {
      id: 'etcd-skipped-patch',
      reason: `etcd would go from ${from.text} to ${to.text}. It supports that step only from ${between} on.`,
      safeRoute: `First carry out a change that only sets etcd.version to "${between}", and any etcd.image to that release. Then make this change, in which etcd.version goes again or becomes "${to.text}".`,
    };
  }
  const dataDir = (cluster: ClusterModel, host: Host): string => new Member(cluster, host).dataDir;
  const moved = transition
    .retainedAs(transition.memberRole)
    .filter((host) => dataDir(before, host.before) !== dataDir(after, host.after));
  if (moved.length > 0) {
    yield {
      id: 'etcd-data-dir',
      reason: `etcd on ${namesOf(moved.map((host) => host.after))} would restart on an empty data folder.`,
      safeRoute:
        'Keep etcd.dataDir. To move the data, mount the new disk at the old path, one stopped member at a time.',
    };
  }
}

function* quorum(transition: Transition): Iterable<Refused> {
  const { before, after, memberRole, primaryControlPlane } = transition;
  const leaving = transition.leavingAs(memberRole);
  const remaining = transition.retainedAs(memberRole).length;
  const size = remaining + leaving.length;
  // etcd agrees to one member leaving, and then counts its majority again.
  const isLost =
    leaving.length > 0 && (remaining === 0 || (leaving.length > 1 && remaining <= size / 2));
  const safeRoute =
    'Add the new hosts in one change. Then remove the old ones, one in each change.';
  if (isLost && before.etcdTopology === after.etcdTopology) {
    yield {
      id: 'quorum',
      reason: `etcd would lose its quorum: without ${namesOf(leaving)}, ${remaining} of its ${size} members remain.`,
      safeRoute: `${safeRoute} If they are lost already, restore a snapshot with "cdk8s-kubeadm restore".`,
    };
  } else if (!primaryControlPlane && before.clusterConfig) {
    yield {
      id: 'no-control-plane',
      reason: 'No control plane would remain for the new ones to join.',
      safeRoute: `${safeRoute} If they are lost already, rebuild them with "cdk8s-kubeadm restore".`,
    };
  }
}
