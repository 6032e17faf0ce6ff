import { posix } from 'node:path';
import { addIfNew } from '../../core/collections';
import { patchedPods } from '../../model/patched-pods';
import { patchesFor, patchTypeOf } from '../../model/patches';
import { readFile } from '../../model/read/file';
import { lineIn, SourceFile } from '../../model/read/source';
import { PATCH_TARGETS } from '../../upstream/minors';
import { Report, Rule } from '../rule';

function checkType(report: Report, file: SourceFile): void {
  const [name, type] = [posix.basename(file.path), patchTypeOf(file)];
  if (!type) {
    return report(lineIn(file, 1), `${name} has no known type after its "+", so kubeadm stops.`, {
      remedy: 'End the name in +strategic, +merge or +json before its extension.',
    });
  }
  for (const patch of readFile(file).documents) {
    if (Array.isArray(patch.raw) !== (type === 'json')) {
      const [is, rename] =
        type === 'json'
          ? ['is no list of operations', 'Write a list of op, path and value, or drop the "+json".']
          : ['is a list of operations', 'End the name in +json before its extension.'];
      report(patch, `${name} is a ${type} patch by its name, but ${is}, so kubeadm stops.`, {
        remedy: rename,
      });
    }
  }
}

export const INVALID_PATCH: Rule = {
  id: 'invalid-patch',
  severity: 'error',
  breaks:
    'kubeadm cannot apply a patch, so init, join or upgrade stops. Its content does not match the patch type in its file name, a path does not exist in the pod, or a list item lacks its merge key.',
  fix: 'Name the file TARGET+json.yaml for a list of operations, and correct what the finding names.',
  check(cluster, report) {
    const seen = new Set<string>();
    for (const node of cluster.nodes) {
      const files = cluster.patchFilesOf(node) ?? [];
      const targets = node.isControlPlane ? PATCH_TARGETS : ['kubeletconfiguration'];
      targets
        .flatMap((target) => patchesFor(target, files))
        // Thousands of hosts may hold the same one.
        .filter(({ path, text }) => addIfNew(seen, `${posix.basename(path)}\0${text}`))
        .forEach((file) => checkType(report, file));
    }
    for (const [at, problem, remedy] of patchedPods(cluster).flatMap(({ failures }) => failures)) {
      // kubeadm passes its own proxy variables on, so on some hosts the pod does have that list.
      const severity = at.string?.includes('/containers/0/env/') ? 'warning' : 'error';
      report(at, `kubeadm cannot apply this patch, and stops: ${problem}.`, { remedy, severity });
    }
  },
};
