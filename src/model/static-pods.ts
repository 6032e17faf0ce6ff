import { ClusterModel } from './cluster';
import { commandFlags, FlagSet } from './flags';
import { Host } from './host';
import { patched, patchesFor } from './patches';
import { Program, ProgramName } from './program';
import { readFile } from './read/file';
import { SourceFile } from './read/source';
import { Value } from './read/value';
import { Mount } from './workload';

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
  const flags = new FlagSet([...program.flags.all, ...commandFlags(words).all]);
  return {
    ...program,
    flags,
    mounts: program.name === 'etcd' ? etcdMounts(program.mounts ?? [], patch) : program.mounts,
  };
}

/** Applies a patch to an outline of kubeadm's etcd pod, whose lists have kubeadm's order. */
function etcdMounts(mounts: readonly Mount[], patch: SourceFile): Mount[] {
  const outline = {
    containers: [{ volumeMounts: mounts.map(({ name, mountPath }) => ({ name, mountPath })) }],
    volumes: mounts
      .map(({ name = '', hostPath: path }) => ({ name, hostPath: { path } }))
      .sort((a, b) => (a.name < b.name ? -1 : 1)),
  };
  const pod = patched(Value.atLine(patch.path, 1, { spec: outline }), [patch])?.get('spec');
  // A strategic patch names only the entries that it changes.
  const hostPaths = new Map(mounts.map(({ name, hostPath }) => [name, hostPath]));
  for (const volume of pod?.get('volumes').items ?? []) {
    hostPaths.set(volume.get('name').string, volume.get('hostPath', 'path').string);
  }
  const names = new Map(mounts.map(({ mountPath, name }) => [mountPath, name]));
  for (const mount of pod?.get('containers', 0, 'volumeMounts').items ?? []) {
    names.set(mount.get('mountPath').string ?? '', mount.get('name').string);
  }
  return [...names].map(([mountPath, name]) => ({
    name,
    mountPath,
    hostPath: hostPaths.get(name),
    readOnly: false,
  }));
}
