import { settingAcross } from '../../model/settings';
import { reportPerVersion } from '../per-version';
import { Rule } from '../rule';

export const REMOVED_RUNTIME: Rule = {
  id: 'removed-runtime',
  severity: 'error',
  breaks:
    'The node uses the socket of dockershim, which was removed in 1.24, or that of Docker, which does not implement the CRI. No pod starts.',
  fix: 'Use the socket of containerd, CRI-O or cri-dockerd.',
  check(cluster, report) {
    const sockets = [
      ...cluster.nodes
        .map(({ registration }) => registration.get('criSocket'))
        .map((at) => ({ text: at.string ?? '', at })),
      ...settingAcross(cluster, 'kubelet', 'container-runtime-endpoint'),
    ];
    for (const { text, at } of sockets) {
      if (/\/docker(shim)?\.sock$/.test(text)) {
        reportPerVersion(cluster, report, at, () => ({
          message: `${at.field} is ${text}, where no container runtime that the kubelet can use listens.`,
        }));
      }
    }
  },
};
