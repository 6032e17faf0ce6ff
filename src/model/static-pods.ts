import { ClusterModel } from './cluster';
import { commandFlags, FlagSet } from './flags';
import { Host } from './host';
import { patchesFor } from './patches';
import { Program, ProgramName } from './program';
import { readFile } from './read/file';
import { SourceFile } from './read/source';

/** etcd or a part of the control plane on one host. kubeadm's own come with that node's patches. */
export function staticPodOn(
  cluster: ClusterModel,
  host: Host,
  name: ProgramName,
): Program | undefined {
  if (host.role === 'etcd') {
    return name === 'etcd' ? host.etcd : undefined;
  }
  const shared = cluster.programsNamed(name).find(({ startedBy }) => startedBy === 'kubeadm');
  const patches = (host.node && cluster.patchFilesOf(host.node)) ?? [];
  return shared && patchesFor(name, patches).reduce(withPatch, shared);
}

/** kubeadm's own flags are not known here, so each flag in a patch counts as added at the end. */
function withPatch(program: Program, patch: SourceFile): Program {
  const words = readFile(patch)
    .documents.flatMap((document) => document.leaves)
    .filter(({ string }) => string?.startsWith('--'));
  return { ...program, flags: new FlagSet([...program.flags.all, ...commandFlags(words).all]) };
}
