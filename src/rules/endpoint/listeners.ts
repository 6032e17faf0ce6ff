import { Workload } from '../../model/workload';
import { httpUrlsOf } from '../etcd/members';
import { addIfNew } from '../../core/collections';
import { ClusterModel, derived } from '../../model/cluster';
import { FlagSet } from '../../model/flags';
import { Node } from '../../model/node';
import { Program, ProgramName, SECTIONS } from '../../model/program';
import { Value } from '../../model/read/value';
import { settingsOf } from '../../model/settings';
import { parseListenAddress } from '../../model/urls';
import { PORT } from '../../upstream/defaults';

export interface Listener {
  /** The program and setting, as a message names them. */
  readonly title: string;
  /** Empty for every address. */
  readonly host: string;
  readonly port: number;
  /** Absent for a default. */
  readonly at?: Value;
}

export const LOOPBACK = '127.0.0.1';

function listenersOf(cluster: ClusterModel, program: Program, node?: Node): Listener[] {
  const { name } = program;
  const settings = settingsOf(cluster, program);
  const portSetting = (flag: string, field: string, port: number, host: string): Listener => {
    const given = settings.ofFlag(flag);
    return { title: `${field} of ${name}`, host, port: Number(given?.text ?? port), at: given?.at };
  };
  const securePort = (port: number, host: string): Listener =>
    portSetting('secure-port', 'secure-port', port, program.flags.value('bind-address') ?? host);
  const addressSetting = (flag: string, field: string, port: number, host: string): Listener => {
    const given = settings.ofFlag(flag);
    const endpoint = parseListenAddress(given?.text, port) ?? { host, port };
    return { title: `${field} of ${name}`, ...endpoint, at: given?.at };
  };
  const urls = (flag: string, port: number, host: string): Listener[] => {
    const at = program.flags.get(flag)?.at;
    const byDefault = program.startedBy === 'kubeadm' && !at ? [{ host, port }] : [];
    const endpoints = [...httpUrlsOf(program, flag), ...byDefault];
    return endpoints.map((url) => ({
      title: `${flag} of etcd`,
      host: url.host,
      port: url.port,
      at,
    }));
  };
  switch (name) {
    case 'kube-apiserver': {
      if (program.flags.has('secure-port')) {
        return [securePort(0, '')];
      }
      const at = node?.apiEndpoint.get('bindPort');
      const host = program.flags.value('bind-address') ?? '';
      const port = node?.bindPort ?? PORT.apiServer;
      return [{ title: 'bindPort of kube-apiserver', host, port, at: at?.exists ? at : undefined }];
    }
    case 'kube-controller-manager':
      return [securePort(PORT.controllerManager, LOOPBACK)];
    case 'kube-scheduler':
      return [securePort(PORT.scheduler, LOOPBACK)];
    case 'etcd':
      return [
        ...urls('listen-client-urls', PORT.etcdClient, ''),
        ...urls('listen-peer-urls', PORT.etcdPeer, node?.advertised?.ip.text ?? 'its own address'),
        ...urls('listen-metrics-urls', PORT.etcdMetrics, LOOPBACK),
      ];
    case 'kubelet':
      return [
        portSetting('port', 'port', PORT.kubelet, ''),
        portSetting('healthz-port', 'healthzPort', PORT.kubeletHealth, LOOPBACK),
        portSetting('read-only-port', 'readOnlyPort', 0, ''),
      ];
    default:
      return [
        addressSetting(
          'metrics-bind-address',
          'metricsBindAddress',
          PORT.kubeProxyMetrics,
          LOOPBACK,
        ),
        addressSetting('healthz-bind-address', 'healthzBindAddress', PORT.kubeProxyHealth, ''),
      ];
  }
}

/** The host ports that the manifests' DaemonSets take on every node. */
function daemonSetListeners(cluster: ClusterModel): Listener[] {
  const isOnEveryNode = ({ document, pod }: Workload): boolean =>
    document.kind === 'DaemonSet' &&
    pod.get('nodeSelector').entries.every(({ key }) => key === 'kubernetes.io/os') &&
    !pod.get('affinity').exists;
  return cluster.workloads
    .filter((workload) => workload.hostNetwork && isOnEveryNode(workload))
    .flatMap(({ containers, title }) =>
      containers
        .filter(({ program }) => program !== 'kube-proxy')
        .flatMap(({ at }) => at.get('ports').items)
        .filter((port) => (port.get('protocol').string ?? 'TCP') === 'TCP')
        .map((port) => port.get('containerPort'))
        .map((at) => ({ title: `a port of ${title}`, host: '', port: at.number ?? 0, at })),
    );
}

/** A program that the input says nothing about, and that so has its default ports. */
function unconfigured(name: ProgramName): Program {
  return { name, startedBy: 'kubeadm', at: Value.atLine('', 1), flags: new FlagSet(), hosts: [] };
}

/** The kubelets that may differ in their ports or their neighbours. One stands for the rest. */
function distinctKubelets(cluster: ClusterModel): Program[] {
  const configs = new Set<unknown>();
  const kubelets = cluster
    .programsNamed('kubelet')
    .filter(
      ({ node, config, flags }) =>
        node?.isControlPlane ||
        flags.all.some(({ name }) => name.endsWith('port')) ||
        addIfNew(configs, config),
    );
  return kubelets.length > 0 ? kubelets : [unconfigured('kubelet')];
}

/** What listens on each kind of machine: every control plane, every etcd host, and the workers. */
export const machinesOf = derived((cluster): Listener[][] => {
  const [proxy = unconfigured('kube-proxy')] = cluster.programsNamed('kube-proxy');
  const everywhere = [...listenersOf(cluster, proxy), ...daemonSetListeners(cluster)];
  const controlPlane = (Object.keys(SECTIONS) as ProgramName[]).flatMap(
    (name) => cluster.programsNamed(name).find(({ startedBy }) => startedBy === 'kubeadm') ?? [],
  );
  const nodes = distinctKubelets(cluster).map((kubelet) => {
    const neighbours = kubelet.node?.isControlPlane === false ? [] : controlPlane;
    const programs = [...neighbours, kubelet];
    return [
      ...programs.flatMap((program) => listenersOf(cluster, program, kubelet.node)),
      ...everywhere,
    ];
  });
  const etcdHosts = cluster.programsNamed('etcd').filter(({ container }) => container);
  return [...nodes, ...etcdHosts.map((etcd) => listenersOf(cluster, etcd))].map((listeners) =>
    listeners.filter(({ port }) => port > 0),
  );
});
