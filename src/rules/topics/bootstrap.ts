import { ClusterModel, Node, Workload } from '../model';
import { cloudControllersOf, isWhole, objectsOf, proxyReplacementOf } from '../model/pieces';
import { Value } from '../read';
import { Rule } from '../rule';
import {
  hasKubeProxy,
  kubeadmInstallsProxy,
  Need,
  Piece,
  piecesOf,
  Service,
  Taint,
  tolerates,
  UNINITIALIZED,
} from './bootstrap-pieces';

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
const OLD_CONTROL_PLANE = 'node-role.kubernetes.io/master';

type Wait = readonly [Piece, Need];

/** The pieces that can never start. What no piece in the input gives is taken to come from elsewhere. */
function stuckPieces(pieces: readonly Piece[]): Piece[] {
  let stuck = [...pieces];
  for (let before = Infinity; stuck.length < before;) {
    before = stuck.length;
    const waiting = stuck;
    stuck = waiting.filter(({ needs }) =>
      needs.some(({ service }) => isBlocked(service, waiting, pieces)),
    );
  }
  return stuck;
}

function isBlocked(service: Service, stuck: readonly Piece[], pieces: readonly Piece[]): boolean {
  const givers = pieces.filter(({ gives }) => gives.includes(service));
  return givers.length > 0 && givers.every((giver) => stuck.includes(giver));
}

/** The shortest circle of waiting that starts with one need. */
function circleFrom(
  start: Wait,
  stuck: readonly Piece[],
  pieces: readonly Piece[],
): Wait[] | undefined {
  const paths = [[start]];
  const visited = new Set<Service>();
  for (const path of paths) {
    const [, { service }] = path[path.length - 1];
    if (isBlocked(service, stuck, pieces) && visited.size < visited.add(service).size) {
      if (start[0].gives.includes(service)) {
        return path;
      }
      const giver = stuck.find(({ gives }) => gives.includes(service)) as Piece;
      giver.needs.forEach((need) => paths.push([...path, [giver, need]]));
    }
  }
  return undefined;
}

function describeCircle(circle: readonly Wait[]): string {
  const arrows = [...circle, circle[0]].map(([{ title }]) => title).join(' -> ');
  const reasons = circle.map(([{ title }, { because }], index) => {
    const next = circle.length === 1 ? 'itself' : circle[(index + 1) % circle.length][0].title;
    return `${title} waits for ${next}, because ${because}.`;
  });
  return `The cluster never starts: ${arrows}. ${reasons.join(' ')}`;
}

function taintsOf(node: Node): Taint[] {
  const given = node.registration.get('taints');
  if (!given.exists) {
    return node.isControlPlane ? [{ key: CONTROL_PLANE, value: '', effect: 'NoSchedule' }] : [];
  }
  return given.items
    .map((taint) => ({
      key: taint.get('key').text ?? '',
      value: taint.get('value').text ?? '',
      effect: taint.get('effect').text ?? '',
    }))
    .filter(({ key, effect }) => effect !== 'PreferNoSchedule' && key !== UNINITIALIZED.key);
}

/** The taint that keeps a workload off the first node it could use, if one keeps it off all. */
function blockingTaint(cluster: ClusterModel, { pod }: Workload): Taint | undefined {
  const isPinned = pod.get('nodeSelector', CONTROL_PLANE).exists;
  // Without the whole cluster, there may be workers that the input does not show.
  const nodes = isPinned ? cluster.controlPlanes : isWhole(cluster) ? cluster.nodes : [];
  const blocker = (node: Node): Taint | undefined =>
    taintsOf(node).find((taint) => !tolerates(pod.get('tolerations'), taint));
  return nodes.length > 0 && nodes.every(blocker) ? blocker(nodes[0]) : undefined;
}

/** Wherever a node or the kubelet's config has a taint with that key. */
function givenTaints(cluster: ClusterModel, key: string): Value[] {
  return [
    ...cluster.nodes.map(({ registration }) => registration.get('taints')),
    ...cluster.configsFor('kubelet').map((config) => config.get('registerWithTaints')),
  ].flatMap(({ items }) => items.filter((taint) => taint.get('key').string === key));
}

export const BOOTSTRAP_RULES: Rule[] = [
  {
    id: 'bootstrap-deadlock',
    severity: 'error',
    breaks:
      'The cloud controller, the CNI, kube-proxy and DNS wait for one another, through a taint, the pod network, a Service address or cluster DNS. No node becomes usable. The finding shows the circle.',
    fix: "Run these pods on the host's network and DNS, let them tolerate the uninitialized and not-ready taints, and point them at the real API endpoint.",
    check(cluster, report) {
      const pieces = piecesOf(cluster);
      const stuck = stuckPieces(pieces);
      const shown = new Set<Need>();
      for (const piece of stuck) {
        for (const need of piece.needs) {
          const circle = need.at && !shown.has(need) && circleFrom([piece, need], stuck, pieces);
          if (need.at && circle) {
            circle.forEach(([, each]) => shown.add(each));
            const remedies = circle.flatMap(([{ title }, { remedy }]) =>
              remedy ? [`${title}: ${remedy}`] : [],
            );
            report(need.at, describeCircle(circle), { remedy: remedies.join(' Or ') });
          }
        }
      }
    },
  },
  {
    id: 'bootstrap-unschedulable',
    severity: 'error',
    breaks:
      'The cloud controller, the CNI or kube-proxy fits no node: it selects the master label, which kubeadm no longer sets, or every node that it may use has a taint that it does not tolerate.',
    fix: `Select and tolerate ${CONTROL_PLANE}.`,
    check(cluster, report) {
      for (const taint of cluster.minors.length > 0
        ? givenTaints(cluster, OLD_CONTROL_PLANE)
        : []) {
        report(
          taint,
          `CoreDNS no longer tolerates the taint ${OLD_CONTROL_PLANE}, so it cannot run on this node.`,
          {
            remedy: `Use the key ${CONTROL_PLANE}.`,
            severity: 'warning',
          },
        );
      }
      for (const { workload, title, gives } of piecesOf(cluster)) {
        if (!workload || workload.isStatic || gives.includes('dns')) {
          continue;
        }
        const selector = workload.pod.get('nodeSelector', OLD_CONTROL_PLANE);
        const taint = blockingTaint(cluster, workload);
        if (selector.exists && cluster.minors.length > 0) {
          report(selector, `${title} selects ${OLD_CONTROL_PLANE}, which no node has.`);
        } else if (taint) {
          report(
            workload.pod.get('tolerations'),
            `${title} does not tolerate ${taint.key}, and has no node without such a taint.`,
            {
              remedy: `Add a toleration for ${taint.key}.`,
            },
          );
        }
      }
    },
  },
  {
    id: 'external-cloud-provider',
    severity: 'warning',
    breaks:
      'Some kubelets have cloud-provider=external and others do not, so those get no provider id, addresses or load balancer. Or they have it and no cloud controller removes their taint.',
    fix: 'Give every kubelet cloud-provider=external, and run one cloud controller.',
    check(cluster, report) {
      const kubelets = cluster.programsNamed('kubelet').filter(({ node }) => node);
      const external = kubelets.filter(({ flags }) => flags.value('cloud-provider') === 'external');
      const hasController =
        cloudControllersOf(cluster).length > 0 || cluster.record?.cloud !== undefined;
      const manager = cluster
        .programsNamed('kube-controller-manager')[0]
        ?.flags.value('cloud-provider');
      if (external.length > 0 || hasController || manager === 'external') {
        for (const { at, node } of kubelets.filter(({ flags }) => !flags.value('cloud-provider'))) {
          report(
            at.get('kubeletExtraArgs'),
            `The kubelet of ${node?.title} lacks cloud-provider=external, so the cloud controller never initializes it.`,
          );
        }
      }
      for (const taint of external.length > 0 || hasController
        ? []
        : givenTaints(cluster, UNINITIALIZED.key)) {
        report(
          taint,
          `The taint ${UNINITIALIZED.key} is set without cloud-provider=external, and only a cloud controller removes it.`,
          {
            remedy: 'Remove the taint. With cloud-provider=external the kubelet sets it by itself.',
          },
        );
      }
      if (external.length > 0 && !hasController) {
        if (isWhole(cluster)) {
          report(
            external[0].flags.get('cloud-provider')?.at ?? external[0].at,
            'cloud-provider is external, but the manifests have no cloud controller. Nodes stay tainted until one runs.',
          );
        } else {
          cluster.unchecked.add(
            'No cloud controller is in the input, so whether it can start was not checked.',
          );
        }
      }
    },
  },
  {
    id: 'service-proxy',
    severity: 'error',
    breaks:
      'kubeadm installs its kube-proxy over or beside another one. As warnings: nothing serves Services at all, a CNI replaces a kube-proxy that still runs, or a ConfigMap named kube-proxy will stop upgrades.',
    fix: 'Keep one. To own kube-proxy, skip the phase addon/kube-proxy and, in v1beta4, set proxy.disabled.',
    check(cluster, report) {
      const own = cluster
        .programsNamed('kube-proxy')
        .find(({ startedBy }) => startedBy !== 'kubeadm');
      const replacement = proxyReplacementOf(cluster);
      const phases = cluster.init?.document.get('skipPhases');
      // What `kubectl get` prints has a uid, and is kubeadm's own DaemonSet.
      const isDump = own?.container?.workload.document.get('metadata', 'uid').exists;
      if (phases && own && !isDump && kubeadmInstallsProxy(cluster)) {
        report(
          phases,
          "kubeadm will install its kube-proxy, although the cluster's files have one.",
          { severity: cluster.record ? 'error' : 'warning' },
        );
      } else if (replacement && hasKubeProxy(cluster)) {
        report(replacement, 'Cilium replaces kube-proxy, but kube-proxy runs too.', {
          severity: 'warning',
        });
      } else if (
        phases &&
        isWhole(cluster) &&
        !hasKubeProxy(cluster) &&
        !replacement &&
        !cluster.record?.cni?.replacesKubeProxy
      ) {
        report(
          phases,
          'There is no kube-proxy and no CNI that replaces it, so no Service will work.',
          {
            remedy: 'Run kube-proxy, or waive this rule if you install a replacement yourself.',
            severity: 'warning',
          },
        );
      }
      for (const configMap of objectsOf(cluster, 'ConfigMap')) {
        if (
          configMap.name === 'kube-proxy' &&
          configMap.namespace === 'kube-system' &&
          !configMap.get('data', 'config.conf').exists
        ) {
          report(
            configMap.get('data'),
            '`kubeadm upgrade` aborts at a ConfigMap named kube-proxy that has no key config.conf.',
            {
              remedy: 'Give the ConfigMap another name.',
              severity: 'warning',
            },
          );
        }
      }
    },
  },
];
