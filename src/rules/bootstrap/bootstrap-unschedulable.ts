import { isCompleteCluster } from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { Node } from '../../model/node';
import { Workload } from '../../model/workload';
import { Rule } from '../rule';
import { bootstrapComponents, Taint, tolerates, UNINITIALIZED } from './components';
import { givenTaints } from './taints';

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
const OLD_CONTROL_PLANE = 'node-role.kubernetes.io/master';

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
  const nodes = isPinned ? cluster.controlPlanes : isCompleteCluster(cluster) ? cluster.nodes : [];
  const blocker = (node: Node): Taint | undefined =>
    taintsOf(node).find((taint) => !tolerates(pod.get('tolerations'), taint));
  return nodes.length > 0 && nodes.every(blocker) ? blocker(nodes[0]) : undefined;
}

export const BOOTSTRAP_UNSCHEDULABLE: Rule = {
  id: 'bootstrap-unschedulable',
  severity: 'error',
  breaks:
    'The cloud controller, the CNI or kube-proxy fits no node: it selects the master label, which kubeadm no longer sets, or every node that it may use has a taint that it does not tolerate.',
  fix: `Select and tolerate ${CONTROL_PLANE}.`,
  check(cluster, report) {
    for (const taint of cluster.minors.length > 0 ? givenTaints(cluster, OLD_CONTROL_PLANE) : []) {
      report(
        taint,
        `CoreDNS no longer tolerates the taint ${OLD_CONTROL_PLANE}, so it cannot run on this node.`,
        {
          remedy: `Use the key ${CONTROL_PLANE}.`,
          severity: 'warning',
        },
      );
    }
    for (const { workload, title, provides } of bootstrapComponents(cluster)) {
      if (!workload || workload.isStatic || provides.includes('dns')) {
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
};
