import { Version } from '../../../core/version';
import { ClusterModel } from '../../../model/cluster';
import { Member } from '../../../model/etcd-member';
import { Host } from '../../../model/host';
import { etcdVersionOf } from '../../../model/images';
import { etcdReleaseBetween } from '../../../upstream/etcd';
import { namesOf, Refused } from '../cluster-plan';
import { Transition } from '../transition';
import { versions } from './versions';

/** The version of etcd that the cluster runs, where the files say. */
export function etcdVersion(model: ClusterModel): Version | undefined {
  const [etcd] = model.programsNamed('etcd');
  return etcd && etcdVersionOf(model, etcd, model.version?.minor ?? 0);
}

export function* etcdLayout(transition: Transition): Iterable<Refused> {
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
  const isUpgradeRefused = [...versions(transition)].length > 0;
  if (from && to && !isUpgradeRefused && (to.minor < from.minor || to.minor > from.minor + 1)) {
    yield {
      id: to.minor < from.minor ? 'etcd-downgrade' : 'etcd-skipped-minor',
      reason: `etcd would go from ${from.text} to ${to.text}. It moves only forward, one minor at a time.`,
      safeRoute: `Set etcd.version to a release of 3.${from.minor} or 3.${from.minor + 1}.`,
    };
  }
  const between = from && to && etcdReleaseBetween(from, to);
  if (between && !isUpgradeRefused && was === 'external') {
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

export function* quorum(transition: Transition): Iterable<Refused> {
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
