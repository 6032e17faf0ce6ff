import { hostPathOf } from '../../model/program';
import { Container } from '../../model/workload';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { factsOf } from '../../upstream/minors';
import { Rule } from '../rule';
import { forControlPlane } from './environment';

export const KUBE_VIP_INIT: Rule = {
  id: 'kube-vip-init',
  severity: 'error',
  breaks:
    '`kubeadm init` waits for the virtual address, and kube-vip waits for init: it uses admin.conf, which from 1.29 has no rights until init ends, or it is not a static pod on the first control plane.',
  fix: 'On the first control plane, run kube-vip as a static pod with super-admin.conf until init has ended.',
  check(cluster, report) {
    const { init } = cluster;
    const vips = forControlPlane(cluster);
    const onFirst = vips.filter(
      ({ workload }) => workload.isStatic && (!workload.host || workload.host === init?.host),
    );
    if (init && vips.length > 0 && onFirst.length === 0) {
      if (cluster.isComplete || vips.every(({ workload }) => !workload.isStatic)) {
        report(
          vips[0].workload.document.get('kind'),
          `kube-vip is not a static pod on ${init.title}, so nothing holds the address during init.`,
          {
            severity: cluster.isComplete ? 'error' : 'warning',
          },
        );
      }
    }
    // User data often has a command that changes the manifest for the time of init.
    const isSwapped = (vip: Container): boolean =>
      cluster.fileOf(vip.workload.document).source.origin !== undefined &&
      cluster.sources.some(({ text }) => text.includes('super-admin.conf'));
    for (const vip of init && factsOf({ minor: cluster.minors.at(-1) ?? 0 }).superAdminKubeconfig
      ? onFirst.filter((each) => !isSwapped(each))
      : []) {
      const { mounts, workload } = vip;
      if (hostPathOf({ mounts }, DEFAULT_PATH.adminKubeconfig) === DEFAULT_PATH.adminKubeconfig) {
        const volume = workload.pod
          .get('volumes')
          .leaves.find(({ string }) => string === DEFAULT_PATH.adminKubeconfig);
        report(
          volume ?? vip.at,
          'kube-vip uses admin.conf during init, which has no rights until init has reached the API through kube-vip.',
        );
      }
    }
  },
};
