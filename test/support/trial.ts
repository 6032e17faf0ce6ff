import { parseVersion } from '../../src/core/version';
import { toYaml } from '../../src/core/yaml';
import { HOST_PATH } from '../../src/model/host-paths';
import { SourceGroup } from '../../src/model/read/source';
import { factsOf } from '../../src/upstream/minors';

export const PROGRAMS = [
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kubelet',
  'kube-proxy',
  'etcd',
  'kubeadm',
] as const;
export type Program = (typeof PROGRAMS)[number];

export const NODE_ADDRESS = '192.0.2.10';
export const RUNTIME_SOCKET = '/run/containerd/containerd.sock';
/** Mounted into the API server and the scheduler, for the files that their flags name. */
export const CONFIG_FOLDER = '/etc/kubernetes/config';

/** A small cluster, as both the real program and the rules get it. */
export interface Trial {
  readonly program: Program;
  readonly version: string;
  /** The documents of the kubeadm file, by kind. */
  readonly documents: Record<string, any>;
  /** Other documents on the host, by path. */
  readonly files: Record<string, any>;
  /** When there are any, kube-proxy runs from a DaemonSet with these and no config file. */
  readonly proxyArgs: string[];
}

/** A cluster that every program accepts. */
export function validTrial(program: Program, version: string): Trial {
  const apiVersion = `kubeadm.k8s.io/${factsOf(parseVersion(version)!).kubeadmApi}`;
  const extraVolumes = [{ name: 'config', hostPath: CONFIG_FOLDER, mountPath: CONFIG_FOLDER }];
  const documents = [
    {
      apiVersion,
      kind: 'InitConfiguration',
      localAPIEndpoint: { advertiseAddress: NODE_ADDRESS },
      nodeRegistration: { name: 'cp-1', criSocket: `unix://${RUNTIME_SOCKET}` },
    },
    {
      apiVersion,
      kind: 'ClusterConfiguration',
      kubernetesVersion: `v${version}`,
      networking: { podSubnet: '10.244.0.0/16' },
      etcd: { local: { imageTag: '3.5.16-0' } },
      apiServer: { extraVolumes },
      scheduler: { extraVolumes },
    },
    {
      apiVersion: 'kubelet.config.k8s.io/v1beta1',
      kind: 'KubeletConfiguration',
      failSwapOn: false,
    },
    { apiVersion: 'kubeproxy.config.k8s.io/v1alpha1', kind: 'KubeProxyConfiguration' },
  ];
  const byKind = Object.fromEntries(documents.map((document) => [document.kind, document]));
  return {
    program,
    version,
    documents: JSON.parse(JSON.stringify(byKind)),
    files: {},
    proxyArgs: [],
  };
}

export function joinDocument(trial: Trial): any {
  return {
    apiVersion: trial.documents.InitConfiguration.apiVersion,
    kind: 'JoinConfiguration',
    discovery: {
      bootstrapToken: {
        apiServerEndpoint: `${NODE_ADDRESS}:6443`,
        token: 'abcdef.0123456789abcdef',
        caCertHashes: [`sha256:${'0123456789abcdef'.repeat(4)}`],
      },
    },
    nodeRegistration: { name: 'worker-1', criSocket: `unix://${RUNTIME_SOCKET}` },
  };
}

export function setFlag(trial: Trial, name: string, value: string): void {
  const { ClusterConfiguration: cluster, InitConfiguration: init } = trial.documents;
  if (trial.program === 'kube-proxy') {
    trial.proxyArgs.push(`--${name}=${value}`);
    return;
  }
  const [owner, key] = {
    'kube-apiserver': [cluster.apiServer, 'extraArgs'],
    'kube-controller-manager': [(cluster.controllerManager ??= {}), 'extraArgs'],
    'kube-scheduler': [cluster.scheduler, 'extraArgs'],
    etcd: [cluster.etcd.local, 'extraArgs'],
    kubelet: [init.nodeRegistration, 'kubeletExtraArgs'],
  }[trial.program as 'etcd'];
  owner[key] = cluster.apiVersion.endsWith('v1beta3')
    ? { ...owner[key], [name]: value }
    : [...(owner[key] ?? []), { name, value }];
}

/** The text of each file on the host, by path. */
export function hostFiles(trial: Trial): [string, string][] {
  return [
    [HOST_PATH.kubeadmConfig, toYaml(...Object.values(trial.documents))],
    ...Object.entries(trial.files).map(([at, file]): [string, string] => [at, toYaml(file)]),
  ];
}

export function sourcesOf(trial: Trial): SourceGroup {
  const files = hostFiles(trial).map(([at, text]) => ({ path: `trial/hosts/cp-1${at}`, text }));
  if (trial.proxyArgs.length > 0) {
    files.push({ path: 'trial/manifests/proxy.k8s.yaml', text: toYaml(proxyDaemonSet(trial)) });
  }
  return { folder: 'trial', files };
}

function proxyDaemonSet({ proxyArgs, version }: Trial): object {
  const labels = { 'k8s-app': 'kube-proxy' };
  const container = {
    name: 'kube-proxy',
    image: `registry.k8s.io/kube-proxy:v${version}`,
    command: ['/usr/local/bin/kube-proxy', ...proxyArgs],
    env: [
      { name: 'KUBERNETES_SERVICE_HOST', value: NODE_ADDRESS },
      { name: 'KUBERNETES_SERVICE_PORT', value: '6443' },
    ],
  };
  const spec = {
    hostNetwork: true,
    tolerations: [{ operator: 'Exists' }],
    containers: [container],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name: 'kube-proxy', namespace: 'kube-system' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}
