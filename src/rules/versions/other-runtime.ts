import { otherRuntimeOf } from '../../model/runtime';
import { Rule } from '../rule';

export const OTHER_RUNTIME: Rule = {
  id: 'other-runtime',
  severity: 'warning',
  breaks:
    'The library sets up containerd on a host whose kubelet uses another runtime, such as CRI-O. Nothing installs, configures or upgrades that runtime.',
  fix: 'Install that runtime yourself, in the image or with hosts.beforeKubeadm, and set hosts.configureContainerd to false.',
  check(cluster, report) {
    for (const host of cluster.hosts.values()) {
      const socket = host.record.steps?.start_containerd && otherRuntimeOf(cluster, host);
      if (socket) {
        report(
          socket,
          `${socket.field} is ${socket.text}, but the library sets up only containerd.`,
        );
      }
    }
  },
};
