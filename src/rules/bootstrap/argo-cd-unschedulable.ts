import { untoleratedTaint } from './taints';
import { ARGO_CD_CHART } from '../../upstream/helm';
import { Rule } from '../rule';

export const ARGO_CD_UNSCHEDULABLE: Rule = {
  id: 'argo-cd-unschedulable',
  severity: 'warning',
  breaks:
    'Every node has a taint that Argo CD does not tolerate. Its installation waits for another node to join, and nothing is synced until then.',
  fix: 'Add a worker or pool without taints, give a control plane `taints: []`, or set `global.tolerations` in the values of Argo CD.',
  check(cluster, report) {
    const release = cluster.record?.helmReleases?.find(({ chart }) => chart === ARGO_CD_CHART);
    const tolerations = cluster.files
      .find(({ role, source }) => role === 'helm' && source.path.endsWith(`${release?.valuesFile}`))
      ?.documents[0]?.get('global', 'tolerations');
    if (!tolerations) {
      return;
    }
    const blockers = cluster.nodes.map((node) => untoleratedTaint(node, tolerations));
    if (blockers.length > 0 && blockers.every(Boolean)) {
      const message = `Argo CD fits no node: each has a taint such as ${blockers.at(-1)?.key}.`;
      report(tolerations, message);
    }
  },
};
