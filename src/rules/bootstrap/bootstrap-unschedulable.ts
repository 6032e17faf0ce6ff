import { ClusterModel } from '../../model/cluster';
import { Node, Taint } from '../../model/node';
import { Workload } from '../../model/workload';
import { TAINT_KEY } from '../../upstream/defaults';
import { Rule } from '../rule';
import { bootstrapComponents } from './components';
import { givenTaints, untoleratedTaint } from './taints';

const MASTER_ROLE = 'node-role.kubernetes.io/master';

/** If taints keep a workload off every node that it may use: the one on the first of them. */
function blockingTaint(cluster: ClusterModel, { pod }: Workload): Taint | undefined {
  const isPinned = pod.get('nodeSelector', TAINT_KEY.controlPlane).exists;
  // Without the whole cluster, there may be workers that the input does not show.
  const nodes = isPinned ? cluster.controlPlanes : cluster.isComplete ? cluster.nodes : [];
  const blocker = (node: Node): Taint | undefined => untoleratedTaint(node, pod.get('tolerations'));
  return nodes.length > 0 && nodes.every(blocker) ? blocker(nodes[0]) : undefined;
}

export const BOOTSTRAP_UNSCHEDULABLE: Rule = {
  id: 'bootstrap-unschedulable',
  severity: 'error',
  breaks:
    'The cloud controller, the CNI or kube-proxy cannot be scheduled. It selects the master label, which kubeadm no longer sets, or does not tolerate the taints of any eligible node.',
  fix: `Select and tolerate ${TAINT_KEY.controlPlane}.`,
  check(cluster, report) {
    for (const taint of cluster.minors.length > 0 ? givenTaints(cluster, MASTER_ROLE) : []) {
      report(
        taint,
        `CoreDNS no longer tolerates the taint ${MASTER_ROLE}, so it cannot run on this node.`,
        { remedy: `Use the key ${TAINT_KEY.controlPlane}.`, severity: 'warning' },
      );
    }
    for (const { workload, title, provides } of bootstrapComponents(cluster)) {
      if (!workload || workload.isStatic || provides.includes('dns')) {
        continue;
      }
      const selector = workload.pod.get('nodeSelector', MASTER_ROLE);
      const taint = blockingTaint(cluster, workload);
      if (selector.exists && cluster.minors.length > 0) {
        report(selector, `${title} selects ${MASTER_ROLE}, which no node has.`);
      } else if (taint) {
        report(
          workload.pod.get('tolerations'),
          `${title} does not tolerate ${taint.key}, and has no node without such a taint.`,
          { remedy: `Add a toleration for ${taint.key}.` },
        );
      }
    }
  },
};
