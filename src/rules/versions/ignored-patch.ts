import { patchesFor } from '../../model/patches';
import { documentsOf } from '../../model/read/file';
import { factsOf, PATCH_TARGETS } from '../../upstream/minors';
import { reportPerVersion } from '../per-version';
import { Rule } from '../rule';

export const IGNORED_PATCH: Rule = {
  id: 'ignored-patch',
  severity: 'warning',
  breaks:
    "A patch is for a target that this kubeadm does not know, or for kubeadm's kube-proxy or CoreDNS where that is skipped. It has no effect.",
  fix: 'Remove the patch. corednsdeployment needs 1.31, and kubeproxydaemonset 1.37.',
  check(cluster, report) {
    const hasNoProxy =
      cluster.init?.skips('addon/kube-proxy') || cluster.config('proxy', 'disabled').raw === true;
    for (const node of cluster.nodes.filter(({ isControlPlane }) => isControlPlane)) {
      for (const target of PATCH_TARGETS) {
        const [at] = patchesFor(target, cluster.patchFilesOf(node) ?? []).flatMap(documentsOf);
        if (at && target === 'kubeproxydaemonset' && hasNoProxy) {
          report(at, 'kubeadm installs no kube-proxy here, so it has none to patch.', {
            remedy: 'Use the kubeProxy options, or patch its DaemonSet in the app.',
          });
        } else if (at && target === 'corednsdeployment' && cluster.record?.ownsDns) {
          report(at, 'kubeadm installs no CoreDNS here, so it has none to patch.', {
            remedy: 'Use the dns options, or patch cluster.dns.deployment in the app.',
          });
        } else if (at) {
          reportPerVersion(cluster, report, at, (minor) =>
            factsOf({ minor }).patchTargets.includes(target)
              ? undefined
              : { message: `kubeadm 1.${minor} ignores patches for ${target}.` },
          );
        }
      }
    }
  },
};
