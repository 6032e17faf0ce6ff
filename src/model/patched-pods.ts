// What kubeadm's patches do to its static pods. They are applied to an outline of each pod, in
// which `UNKNOWN` stands for whatever the rules do not need or cannot know.
import { groupBy, unique } from '../core/collections';
import { POD_MERGE_KEYS } from '../upstream/static-pods';
import { ClusterModel, derived } from './cluster';
import { commandFlags, FlagSet } from './flags';
import { Node } from './node';
import { OnFailure, patched, patchesFor } from './patches';
import { Program, SECTIONS } from './program';
import { composed } from './read/compose';
import { SourceFile } from './read/source';
import { Value } from './read/value';
import { UNKNOWN } from './read/variables';
import { Mount, mountsOf } from './workload';

export interface PatchedPod {
  /** With the flags and mounts that it ends up with. */
  readonly program: Program;
  readonly pod: Value;
  /** The program's own. It does not exist if a patch has removed it. */
  readonly container: Value;
  /** Whether its command still has the flags that kubeadm gave it. */
  readonly keepsFlags: boolean;
  readonly failures: Parameters<OnFailure>[];
}

function hasOptionalVolumes({ name }: Program): boolean {
  return name === 'kube-apiserver' || name === 'kube-controller-manager';
}

/** Whether a patch counts on the position of a volume, where that depends on the host. */
export function hasUnsureMounts(program: Program, patch: SourceFile): boolean {
  return hasOptionalVolumes(program) && /\/volume(Mount)?s\/\d/.test(patch.text);
}

function outlineOf(program: Program): Value {
  const { name, at, mounts = [] } = program;
  const byName = [...mounts].sort((a, b) => (`${a.name}` < `${b.name}` ? -1 : 1));
  const optional = hasOptionalVolumes(program) ? [UNKNOWN] : [];
  const unknown = (...keys: string[]): object =>
    Object.fromEntries(keys.map((key) => [key, UNKNOWN]));
  const container = {
    name,
    command: [name, UNKNOWN],
    ...unknown('image', 'imagePullPolicy', 'ports'),
    ...unknown('livenessProbe', 'readinessProbe', 'startupProbe'),
    env: at.get('extraEnvs').exists ? [UNKNOWN] : undefined,
    resources: unknown('requests'),
    volumeMounts: [
      ...(name === 'etcd' ? mounts : byName).map((mount) => ({
        name: mount.name,
        mountPath: mount.mountPath,
        readOnly: mount.readOnly,
      })),
      ...optional,
    ],
  };
  const volumes = byName.map((mount) => ({
    name: mount.name,
    hostPath: { path: mount.hostPath, type: mount.pathType ?? UNKNOWN },
  }));
  const spec = {
    containers: [container],
    volumes: [...volumes, ...optional],
    hostNetwork: true,
    ...unknown('priority', 'priorityClassName', 'securityContext'),
  };
  return composed({ ...unknown('apiVersion', 'kind', 'metadata', 'status'), spec }, at);
}

/** One of kubeadm's pods after those of the files that are for it. */
export function patchPod(shared: Program, files: readonly SourceFile[]): PatchedPod {
  const failures: Parameters<OnFailure>[] = [];
  const patches = patchesFor(shared.name, files);
  const pod = patched(outlineOf(shared), patches, POD_MERGE_KEYS, (...failure) =>
    failures.push(failure),
  ) as Value;
  const containers = pod.get('spec', 'containers');
  const container =
    containers.items.find((each) => each.get('name').string === shared.name) ??
    containers.get(containers.items.length);
  const words = [...container.get('command').items, ...container.get('args').items];
  const keepsFlags = words.some(({ raw }) => raw === UNKNOWN);
  const added = commandFlags(words.filter(({ raw }) => raw !== UNKNOWN)).all;
  const isSame = (a: Mount, b: Mount): boolean =>
    a.name === b.name &&
    a.mountPath === b.mountPath &&
    a.hostPath === b.hostPath &&
    a.readOnly === b.readOnly;
  const program = {
    ...shared,
    flags: new FlagSet([...(keepsFlags || words.length === 0 ? shared.flags.all : []), ...added]),
    mounts: container.get('image').exists
      ? mountsOf(container, pod.get('spec'))
          .filter(({ at }) => at?.raw !== UNKNOWN)
          .map((mount) => shared.mounts?.find((old) => isSame(old, mount)) ?? mount)
      : shared.mounts,
  };
  return { program, pod, container, keepsFlags, failures };
}

function isKubeadmPod({ name, startedBy }: Program): boolean {
  return startedBy === 'kubeadm' && Object.hasOwn(SECTIONS, name);
}

/** For each of kubeadm's pods, its distinct results on the control planes that patch it. */
const variantsOf = derived((cluster): Map<Program, PatchedPod[]> => {
  const variants = new Map<Program, PatchedPod[]>();
  for (const program of cluster.programs.filter(isKubeadmPod)) {
    const byPatches = groupBy(cluster.controlPlanes, (node) =>
      patchesOn(cluster, node, program)
        .map(({ text }) => `${text}\0`)
        .join(''),
    );
    byPatches.delete('');
    const pods = [...byPatches.values()].map((nodes) => {
      const hosts = unique(nodes.flatMap(({ host }) => host ?? []));
      return patchPod(
        { ...program, hosts, patchedOn: nodes },
        patchesOn(cluster, nodes[0], program),
      );
    });
    variants.set(program, pods);
  }
  return variants;
});

function patchesOn(cluster: ClusterModel, node: Node, { name }: Program): SourceFile[] {
  return patchesFor(name, cluster.patchFilesOf(node) ?? []);
}

export function patchedPods(cluster: ClusterModel): PatchedPod[] {
  return [...variantsOf(cluster).values()].flat();
}

/** Every program as it ends up running: kubeadm's pods once for each way that they are patched. */
export const patchedPrograms = derived((cluster): Program[] =>
  cluster.programs.flatMap((program) => {
    const variants = variantsOf(cluster).get(program) ?? [];
    const runsUnpatched =
      variants.length === 0 ||
      cluster.controlPlanes.some((node) => patchesOn(cluster, node, program).length === 0);
    return [...(runsUnpatched ? [program] : []), ...variants.map((each) => each.program)];
  }),
);
