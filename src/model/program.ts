import { posix } from 'node:path';
import { DEFAULT_PATH, KUBELET_UNIT_FILE } from '../upstream/defaults';
import { HostFolder } from './cluster-files';
import { extraArgs, Flag, FlagSet, flagsInLines } from './flags';
import { Node } from './node';
import { ParsedCluster } from './parsed-cluster';
import { patched, patchesFor } from './patches';
import { SourceFile } from './read/source';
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

const CONFIG_KINDS: Partial<Record<ProgramName, string>> = {
  kubelet: 'KubeletConfiguration',
  'kube-proxy': 'KubeProxyConfiguration',
  'kube-scheduler': 'KubeSchedulerConfiguration',
};
const KUBE_PROXY_SETTINGS = '/etc/default/kube-proxy';

export function findPrograms(cluster: ParsedCluster): Program[] {
  const started = [
    ...cluster.clusterConfigs.flatMap((config) => controlPlaneOf(cluster, config)),
    ...kubeletsOf(cluster),
    ...cluster.workloads.flatMap((workload) => workload.containers.flatMap(inPod(cluster))),
  ];
  const used = new Set(started.map(({ config }) => config));
  const unused = cluster.configs.filter((config) => !used.has(config));
  return [...started, ...unused.flatMap((config) => ofLoneConfig(cluster, config))];
}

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

/** The documents of the file that a flag names, from the first host that has it. */
export function documentsOfFlag(
  program: Pick<Program, 'mounts' | 'flags' | 'hosts'>,
  flag: string,
): Document[] {
  const value = program.flags.value(flag);
  const path = (value && hostPathOf(program, value)) || '';
  return program.hosts.find((host) => host.files.has(path))?.documents(path) ?? [];
}

function controlPlaneOf(cluster: ParsedCluster, config: Document): Program[] {
  const hosts = cluster.controlPlanes.flatMap(({ host }) => host ?? []);
  return Object.entries(SECTIONS)
    .filter(([name]) => name !== 'etcd' || !config.get('etcd', 'external').exists)
    .map(([name, path]) => {
      const at = config.get(...path);
      const program = {
        name: name as ProgramName,
        startedBy: 'kubeadm' as const,
        at,
        flags: extraArgs(at.get('extraArgs')),
        mounts: kubeadmMounts(name, config, at),
        hosts,
      };
      const file = name === 'kube-scheduler' ? documentsOfFlag(program, 'config')[0] : undefined;
      return { ...program, config: file };
    });
}

/** An extra volume replaces kubeadm's own of the same name. */
function kubeadmMounts(program: string, config: Document, section: Value): Mount[] {
  const mounts = new Map<unknown, Mount>();
  const own = (name: string, path: string, readOnly: boolean = true): void => {
    mounts.set(name, { name, mountPath: path, hostPath: path, readOnly });
  };
  const pki = config.get('certificatesDir').string || DEFAULT_PATH.pki;
  if (program === 'etcd') {
    own('etcd-data', section.get('dataDir').string || DEFAULT_PATH.etcdData, false);
    own('etcd-certs', `${pki}/etcd`, false);
  } else if (program === 'kube-scheduler') {
    own('kubeconfig', DEFAULT_PATH.schedulerKubeconfig);
  } else {
    own('k8s-certs', pki);
    own('ca-certs', '/etc/ssl/certs');
    // kubeadm mounts each of these where the host has it.
    const trust = ['/etc/pki', '/etc/ca-certificates', '/usr/share/ca-certificates'];
    [...trust, '/usr/local/share/ca-certificates'].forEach((path) => own(path, path));
  }
  if (program === 'kube-controller-manager') {
    own('kubeconfig', DEFAULT_PATH.controllerManagerKubeconfig);
  }
  for (const key of program === 'kube-apiserver' ? ['caFile', 'certFile', 'keyFile'] : []) {
    const file = config.get('etcd', 'external', key).string;
    if (file && !mountOf([...mounts.values()], file)) {
      own(key, posix.dirname(file));
    }
  }
  for (const at of section.get('extraVolumes').items) {
    mounts.set(at.get('name').string ?? at, {
      name: at.get('name').string,
      mountPath: at.get('mountPath').string ?? '',
      hostPath: at.get('hostPath').string,
      pathType: at.get('pathType').string,
      readOnly: at.get('readOnly').boolean ?? false,
      at,
    });
  }
  return [...mounts.values()];
}

function kubeletsOf(cluster: ParsedCluster): Program[] {
  const configsByPatches = new Map<string, Value | undefined>();
  const flagsByText = new Map<string, Flag[]>();
  const hostFlags = (path: string, file: SourceFile): Flag[] => {
    if (!KUBELET_UNIT_FILE.test(path)) {
      return [];
    }
    const flags = flagsByText.get(file.text) ?? flagsInLines(file, /KUBELET_\w*ARGS=/);
    flagsByText.set(file.text, flags);
    return flags;
  };

  return cluster.nodes.map((node) => {
    const patches = patchesFor('kubeletconfiguration', cluster.patchFilesOf(node) ?? []);
    const key = patches.map(({ text }) => text).join('\0');
    if (!configsByPatches.has(key)) {
      configsByPatches.set(key, patched(cluster.kubeletConfig, patches));
    }
    const fromHost = [...(node.host?.files ?? [])].flatMap(([path, file]) => hostFlags(path, file));
    return {
      name: 'kubelet',
      startedBy: 'kubeadm',
      at: node.registration,
      flags: new FlagSet([...node.kubeletFlags.all, ...fromHost]),
      config: configsByPatches.get(key),
      hosts: node.host ? [node.host] : [],
      node,
    };
  });
}

function inPod(cluster: ParsedCluster): (container: Container) => Program[] {
  return (container) => {
    const name = PROGRAM_NAMES.find((known) => known === container.program);
    const { workload, flags, at } = container;
    // An etcd or a scheduler that runs as an ordinary workload is an application, of any version.
    if (!name || !(workload.isStatic || name === 'kube-proxy')) {
      return [];
    }
    const hosts = workload.host ? [workload.host] : [];
    const program = { name, startedBy: 'pod' as const, at, flags, hosts, container };
    const mounts = container.mounts;
    const volume = mountOf(mounts, flags.value('config') ?? '')?.name;
    const configMap = workload.volume(volume)?.get('configMap', 'name').string;
    const config = configMap
      ? cluster.configs.find(
          (c) => c.kind === CONFIG_KINDS[name] && c.container?.name === configMap,
        )
      : documentsOfFlag({ mounts, flags, hosts }, 'config')[0];
    return [{ ...program, mounts, config }];
  };
}

/** A config that no node or pod in the input is known to use still has a program that reads it. */
function ofLoneConfig(cluster: ParsedCluster, config: Document): Program[] {
  const name = PROGRAM_NAMES.find((known) => CONFIG_KINDS[known] === config.kind);
  if (!name) {
    return [];
  }
  const { host, documents } = cluster.fileOf(config);
  const byKubeadm =
    config.container !== undefined || documents.some(({ group }) => group.startsWith('kubeadm'));
  const settings = name === 'kube-proxy' ? host?.files.get(KUBE_PROXY_SETTINGS) : undefined;
  return [
    {
      name,
      startedBy: byKubeadm || !host ? 'kubeadm' : 'host',
      at: config,
      flags: new FlagSet(settings ? flagsInLines(settings, /^\w+=/) : []),
      config,
      hosts: host ? [host] : [],
    },
  ];
}
