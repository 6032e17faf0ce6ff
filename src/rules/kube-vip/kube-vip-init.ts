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
    '`kubeadm init` and kube-vip wait for each other. Either kube-vip uses admin.conf, which from 1.29 has no permissions until init ends, or it is not a static pod on the init node.',
  fix: 'On the init node, run kube-vip as a static pod with super-admin.conf until init has ended.',
  check(cluster, report) {
    const { init } = cluster;
    const vips = forControlPlane(cluster);
    if (!init || vips.length === 0) {
      return;
    }
    const staticPods = vips.filter(({ workload }) => workload.isStatic);
    const onInit = staticPods.filter(
      ({ workload }) => !workload.host || workload.host === init.host,
    );
    if (onInit.length === 0 && (cluster.isComplete || staticPods.length === 0)) {
      const message = `kube-vip is not a static pod on ${init.title}, so nothing holds the address during init.`;
      const severity = cluster.isComplete ? 'error' : 'warning';
      report(vips[0].workload.document.get('kind'), message, { severity });
    }
    if (!factsOf({ minor: cluster.minors.at(-1) ?? 0 }).superAdminKubeconfig) {
      return;
    }
    // User data often has a command that changes the manifest while init runs.
    const isSwapped = (vip: Container): boolean =>
      cluster.fileOf(vip.workload.document).source.origin !== undefined &&
      cluster.sources.some(({ text }) => text.includes('super-admin.conf'));
    for (const vip of onInit.filter((each) => !isSwapped(each))) {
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
