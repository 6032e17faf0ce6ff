// Finds the programs that a cluster's files start: through kubeadm, in a pod, or on a host.
import { posix } from 'node:path';
import { getOrAdd } from '../core/collections';
import { DEFAULT_PATH, KUBELET_UNIT_FILE } from '../upstream/defaults';
import { extraArgs, Flag, FlagSet, flagsInLines } from './flags';
import { ParsedCluster } from './parsed-cluster';
import { patched, patchesFor } from './patches';
import {
  configMapAt,
  documentsOfFlag,
  mountOf,
  Program,
  PROGRAM_NAMES,
  ProgramName,
  SECTIONS,
} from './program';
import { SourceFile } from './read/source';
import { Document, Value } from './read/value';
import { Container, Mount } from './workload';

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
    ...cluster.workloads
      .flatMap(({ containers }) => containers)
      .flatMap((container) => ofContainer(cluster, container)),
  ];
  const used = new Set(started.map(({ config }) => config));
  const unused = cluster.configs.filter((config) => !used.has(config));
  return [...started, ...unused.flatMap((config) => ofLoneConfig(cluster, config))];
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
  const flagsIn = (file: SourceFile): Flag[] =>
    getOrAdd(flagsByText, file.text, () => flagsInLines(file, /KUBELET_\w*ARGS=/));

  return cluster.nodes.map((node) => {
    const patches = patchesFor('kubeletconfiguration', cluster.patchFilesOf(node) ?? []);
    const key = patches.map(({ text }) => text).join('\0');
    const fromHost = [...(node.host?.files ?? [])]
      .filter(([path]) => KUBELET_UNIT_FILE.test(path))
      .flatMap(([, file]) => flagsIn(file));
    return {
      name: 'kubelet',
      startedBy: 'kubeadm',
      at: node.registration,
      flags: new FlagSet([...node.kubeletFlags.all, ...fromHost]),
      config: getOrAdd(configsByPatches, key, () => patched(cluster.kubeletConfig, patches)),
      hosts: node.host ? [node.host] : [],
      node,
    };
  });
}

function ofContainer(cluster: ParsedCluster, container: Container): Program[] {
  const name = PROGRAM_NAMES.find((known) => known === container.program);
  const { workload, flags, at } = container;
  // An etcd or a scheduler that runs as an ordinary workload is an application, of any version.
  if (!name || !(workload.isStatic || name === 'kube-proxy')) {
    return [];
  }
  const hosts = workload.host ? [workload.host] : [];
  const { mounts } = container;
  const configMap = configMapAt(container, flags.value('config') ?? '');
  const config = configMap
    ? cluster.configs.find(
        (each) => each.kind === CONFIG_KINDS[name] && each.container?.name === configMap,
      )
    : documentsOfFlag({ mounts, flags, hosts }, 'config')[0];
  return [{ name, startedBy: 'pod', at, flags, hosts, container, mounts, config }];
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
