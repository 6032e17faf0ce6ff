import type { kubelet } from '../../../imports';
import { nonEmpty } from '../../core/data';
import { ErrorContext, invalid, requireOneOf } from '../../core/errors';
import { FileSpec } from '../../synth/host/file';
import { PATCH_TARGETS } from '../../upstream/minors';
import { KubeadmPatch } from './options';

const KUBELET = 'kubeletconfiguration';

/**
 * The files of a node's patches folder, by their names in it. A node's own kubelet settings are a
 * patch, because `kubeadm join` ignores a KubeletConfiguration beside its own document.
 */
export function patchFiles(
  place: ErrorContext,
  patches: readonly KubeadmPatch[],
  ownKubeletConfig: kubelet.KubeletConfiguration | undefined,
  isControlPlane: boolean,
): FileSpec[] {
  const counts = new Map<string, number>();
  const files = patches.flatMap(({ target, type = 'strategic', patch }): FileSpec[] => {
    requireOneOf(place, 'the target of a patch', target, PATCH_TARGETS);
    if (typeof patch !== 'object' || !patch || Array.isArray(patch) !== (type === 'json')) {
      const remedy = 'Use a list of operations for the type "json", and an object for the others.';
      throw invalid(place, `the patch for ${target}`, patch, remedy);
    }
    // kubeadm applies the files in the order of their names.
    const position = counts.get(target) ?? 0;
    counts.set(target, position + 1);
    const path = `${target}${String(position).padStart(2, '0')}+${type}.yaml`;
    return isControlPlane || target === KUBELET ? [{ path, content: [patch] }] : [];
  });
  if (ownKubeletConfig && nonEmpty(ownKubeletConfig)) {
    files.push({ path: `${KUBELET}+merge.yaml`, content: [ownKubeletConfig] });
  }
  return files;
}
