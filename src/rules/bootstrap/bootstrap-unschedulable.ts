import { ClusterModel } from '../../model/cluster';
import { Node, Taint } from '../../model/node';
import { Workload } from '../../model/workload';
import { TAINT_KEY } from '../../upstream/defaults';
import { Rule } from '../rule';
import { blockingTaints, bootstrapComponents, tolerates } from './components';
import { givenTaints } from './taints';
const OLD_CONTROL_PLANE = 'node-role.kubernetes.io/master';

/** The taint that keeps a workload off the first node it could use, if one keeps it off all. */
function blockingTaint(cluster: ClusterModel, { pod }: Workload): Taint | undefined {
  const isPinned = pod.get('nodeSelector', TAINT_KEY.controlPlane).exists;
  // Without the whole cluster, there may be workers that the input does not show.
  const nodes = isPinned ? cluster.controlPlanes : cluster.isComplete ? cluster.nodes : [];
  const blocker = (node: Node): Taint | undefined =>
    blockingTaints(node).find((taint) => !tolerates(pod.get('tolerations'), taint));
  return nodes.length > 0 && nodes.every(blocker) ? blocker(nodes[0]) : undefined;
}

export const BOOTSTRAP_UNSCHEDULABLE: Rule = {
  id: 'bootstrap-unschedulable',
  severity: 'error',
  breaks:
    'The cloud controller, the CNI or kube-proxy fits no node: it selects the master label, which kubeadm no longer sets, or every node that it may use has a taint that it does not tolerate.',
  fix: `Select and tolerate ${TAINT_KEY.controlPlane}.`,
  check(cluster, report) {
    for (const taint of cluster.minors.length > 0 ? givenTaints(cluster, OLD_CONTROL_PLANE) : []) {
      report(
        taint,
        `CoreDNS no longer tolerates the taint ${OLD_CONTROL_PLANE}, so it cannot run on this node.`,
        {
          remedy: `Use the key ${TAINT_KEY.controlPlane}.`,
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
