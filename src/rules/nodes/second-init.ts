import { Rule } from '../rule';

export const SECOND_INIT: Rule = {
  id: 'second-init',
  severity: 'error',
  breaks: 'Two machines run `kubeadm init`, which creates two clusters behind one endpoint.',
  fix: 'Give every control plane but the first a JoinConfiguration.',
  check(cluster, report) {
    for (const node of cluster.controlPlanes.filter(({ isInit }) => isInit)) {
      if (node.document.file !== cluster.init?.document.file) {
        report(
          node.document.get('kind'),
          `Both ${cluster.init?.title} and ${node.title} have an InitConfiguration.`,
        );
      }
    }
  },
};
