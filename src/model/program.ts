import { posix } from 'node:path';
import { HostFolder } from './cluster-files';
import { FlagSet } from './flags';
import { Node } from './node';
import { Document, Value } from './read/value';
import { Container, Mount } from './workload';

export const PROGRAM_NAMES = [
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'etcd',
  'kubelet',
  'kube-proxy',
] as const;
export type ProgramName = (typeof PROGRAM_NAMES)[number];

/** One of the six programs, as the files would start it. */
export interface Program {
  readonly name: ProgramName;
  /** `kubeadm` adds flags and defaults of its own to these; with the others, this is all there is. */
  readonly startedBy: 'kubeadm' | 'pod' | 'host';
  /** Its section of the ClusterConfiguration, its container, its node or its config. */
  readonly at: Value;
  /** Only those that the files give. */
  readonly flags: FlagSet;
  /** Its config file after patches. Programs with the same config share one object. */
  readonly config?: Value;
  /** Absent for a program that sees the whole host. */
  readonly mounts?: Mount[];
  /** The hosts whose files it sees, where the input has any. */
  readonly hosts: HostFolder[];
  readonly node?: Node;
  readonly container?: Container;
  /** For one of kubeadm's pods after patches: the control planes that have those patches. */
  readonly patchedOn?: Node[];
}

/** Where the ClusterConfiguration keeps each static pod's settings. */
export const SECTIONS = {
  'kube-apiserver': ['apiServer'],
  'kube-controller-manager': ['controllerManager'],
  'kube-scheduler': ['scheduler'],
  etcd: ['etcd', 'local'],
};

/** The file on the host behind a path that a program sees. */
export function hostPathOf(program: Pick<Program, 'mounts'>, path: string): string | undefined {
  if (!program.mounts) {
    return path;
  }
  const mount = mountOf(program.mounts, path);
  return mount?.hostPath && posix.join(mount.hostPath, posix.relative(mount.mountPath, path));
}

/** The innermost mount that holds a path. */
export function mountOf(mounts: readonly Mount[], path: string): Mount | undefined {
  const inside = posix.normalize(`${path}/`);
  return mounts
    .filter(({ mountPath }) => mountPath && inside.startsWith(posix.normalize(`${mountPath}/`)))
    .sort((a, b) => a.mountPath.length - b.mountPath.length)
    .at(-1);
}

/** The name of the ConfigMap that gives a container the file at a path. */
export function configMapAt({ mounts, workload }: Container, path: string): string | undefined {
  return workload.volume(mountOf(mounts, path)?.name)?.get('configMap', 'name').string;
}

/** The documents of the file that a flag names, from the first host that has it. */
export function documentsOfFlag(
  program: Pick<Program, 'mounts' | 'flags' | 'hosts'>,
  flag: string,
): Document[] {
  const value = program.flags.value(flag);
  const path = (value && hostPathOf(program, value)) || '';
  return program.hosts.find((host) => host.files.has(path))?.documents(path) ?? [];
}
