import { kubeadmSkipsProxy } from '../bootstrap/kube-proxy';
import { posix } from 'node:path';
import { ClusterModel } from '../../model/cluster';
import { patchesFor } from '../../model/patches';
import { documentsOf } from '../../model/read/file';
import { lineIn } from '../../model/read/source';
import { factsOf, PATCH_TARGETS } from '../../upstream/minors';
import { reportPerVersion } from '../per-version';
import { Report, Rule } from '../rule';

function checkNames(cluster: ClusterModel, report: Report): void {
  const files = new Set(cluster.nodes.flatMap((node) => cluster.patchFilesOf(node) ?? []));
  for (const file of [...files].filter(({ path }) => /\.(ya?ml|json)$/.test(path))) {
    if (!PATCH_TARGETS.some((target) => patchesFor(target, [file]).length > 0)) {
      report(
        lineIn(file, 1),
        `kubeadm ignores the patch ${posix.basename(file.path)} for its name.`,
        {
          remedy:
            'Begin the name with a target, such as kube-apiserver, and end it in .yaml or .json.',
        },
      );
    }
  }
  const isUsed = cluster.nodes.some(({ patchesFolder }) => patchesFolder);
  if (!isUsed && cluster.files.some(({ role, host }) => role === 'patch' && !host)) {
    cluster.unchecked.add(
      'The patches were not applied, since no node in the input names a patches.directory.',
    );
  }
}

export const IGNORED_PATCH: Rule = {
  id: 'ignored-patch',
  severity: 'warning',
  breaks:
    'kubeadm ignores a patch because it does not know the target, the file name ends in .yml, or the patch is for a kube-proxy or CoreDNS that kubeadm does not install.',
  fix: 'Remove the patch. corednsdeployment needs 1.31, and kubeproxydaemonset 1.37.',
  check(cluster, report) {
    checkNames(cluster, report);
    for (const node of cluster.controlPlanes) {
      const files = cluster.patchFilesOf(node) ?? [];
      for (const target of PATCH_TARGETS) {
        const [at] = patchesFor(target, files).flatMap(documentsOf);
        if (at && target === 'kubeproxydaemonset' && kubeadmSkipsProxy(cluster)) {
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
