// Documents as people write them, and as kubectl prints them.
import { toYaml } from '../../../src/core/yaml';

const kubeadm =
  (kind: string, usual: object) =>
  (fields: object = {}, api = 'v1beta4') => ({
    apiVersion: `kubeadm.k8s.io/${api}`,
    kind,
    ...usual,
    ...fields,
  });

export const TOKEN = 'abcdef.0123456789abcdef';
export const DISCOVERY = {
  token: TOKEN,
  apiServerEndpoint: 'api.example.com:6443',
  caCertHashes: [`sha256:${'ab'.repeat(32)}`],
};

export const init = kubeadm('InitConfiguration', {
  localAPIEndpoint: { advertiseAddress: '192.0.2.10' },
  nodeRegistration: { name: 'cp-1' },
});
export const cluster = kubeadm('ClusterConfiguration', {
  kubernetesVersion: 'v1.34.3',
  controlPlaneEndpoint: 'api.example.com:6443',
});
export const join = kubeadm('JoinConfiguration', { discovery: { bootstrapToken: DISCOVERY } });
export const kubelet = (fields: object = {}) => ({
  apiVersion: 'kubelet.config.k8s.io/v1beta1',
  kind: 'KubeletConfiguration',
  ...fields,
});
export const proxy = (fields: object = {}) => ({
  apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
  kind: 'KubeProxyConfiguration',
  ...fields,
});

export const args = (flags: Record<string, unknown>) =>
  Object.entries(flags).map(([name, value]) => ({ name, value }));

const metadata = (name: string) => ({ name, namespace: 'kube-system', uid: '1' });

export function configMap(name: string, documents: Record<string, object>) {
  const data = Object.entries(documents).map(([key, document]) => [key, toYaml(document)]);
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: metadata(name),
    data: Object.fromEntries(data),
  };
}

export const clusterDump = (fields?: object) =>
  configMap('kubeadm-config', { ClusterConfiguration: cluster(fields) });

export function proxyDump(fields?: object, server = 'https://api.example.com:6443', user?: object) {
  const account = '/var/run/secrets/kubernetes.io/serviceaccount';
  const named = (key: string, value: object) => [{ name: 'default', [key]: value }];
  return configMap('kube-proxy', {
    'config.conf': proxy(fields),
    'kubeconfig.conf': {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: named('cluster', { 'certificate-authority': `${account}/ca.crt`, server }),
      contexts: named('context', { cluster: 'default', namespace: 'default', user: 'default' }),
      'current-context': 'default',
      users: named('user', user ?? { tokenFile: `${account}/token` }),
    },
  });
}

/** kubeadm's DaemonSet, after `edit` has changed its pod or its spec. */
export function daemonSet(edit?: (pod: any, spec: any) => unknown) {
  const labels = () => ({ 'k8s-app': 'kube-proxy' });
  const container = {
    name: 'kube-proxy',
    image: 'registry.k8s.io/kube-proxy:v1.34.3',
    imagePullPolicy: 'IfNotPresent',
    command: [
      '/usr/local/bin/kube-proxy',
      '--config=/var/lib/kube-proxy/config.conf',
      '--hostname-override=$(NODE_NAME)',
    ],
    env: [{ name: 'NODE_NAME', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } }],
    securityContext: { privileged: true },
    volumeMounts: [
      { name: 'kube-proxy', mountPath: '/var/lib/kube-proxy' },
      { name: 'xtables-lock', mountPath: '/run/xtables.lock' },
      { name: 'lib-modules', mountPath: '/lib/modules', readOnly: true },
    ],
  };
  const pod = {
    containers: [container],
    hostNetwork: true,
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    priorityClassName: 'system-node-critical',
    serviceAccountName: 'kube-proxy',
    tolerations: [{ operator: 'Exists' }],
    volumes: [
      { name: 'kube-proxy', configMap: { name: 'kube-proxy' } },
      { name: 'xtables-lock', hostPath: { path: '/run/xtables.lock', type: 'FileOrCreate' } },
      { name: 'lib-modules', hostPath: { path: '/lib/modules' } },
    ],
  };
  const spec = {
    selector: { matchLabels: labels() },
    updateStrategy: { type: 'RollingUpdate' },
    template: { metadata: { labels: labels() }, spec: pod },
  };
  edit?.(pod, spec);
  return {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name: 'kube-proxy', namespace: 'kube-system', labels: labels() },
    spec,
  };
}

/** Each is a name and a change that operators make to that DaemonSet. */
export const DAEMON_SET_EDITS: [string, (pod: any, spec: any) => unknown][] = Object.entries({
  nothing: () => undefined,
  'a restart': (_: any, spec: any) => {
    spec.template.metadata.annotations = {
      'kubectl.kubernetes.io/restartedAt': '2030-01-01T00:00:00Z',
    };
  },
  'typed settings': (pod: any, spec: any) => {
    const [container] = pod.containers;
    container.image = 'registry.k8s.io/kube-proxy:v1.33.4';
    container.command.push('--v=2');
    container.resources = { requests: { cpu: '100m' }, limits: { memory: '1Gi' } };
    container.volumeMounts.push({ name: 'log', mountPath: '/var/log' });
    pod.volumes.push({ name: 'log', hostPath: { path: '/var/log' } });
    pod.tolerations.unshift({ key: 'CriticalAddonsOnly', operator: 'Exists' });
    spec.template.metadata.labels.tier = 'node';
    spec.updateStrategy.rollingUpdate = { maxUnavailable: '10%' };
  },
  'settings without an option': (pod: any, spec: any) => {
    const [container] = pod.containers;
    container.image = 'example.com/own/proxy@sha256:' + 'a'.repeat(64);
    container.command.push('--v', '$(LEVEL)');
    container.env.unshift({ name: 'LEVEL', value: '2' });
    pod.volumes.unshift({ name: 'scratch', emptyDir: {} });
    pod.initContainers = [
      { name: 'wait', image: 'example.com/wait:1', command: ['sh', '-c', "echo 'hi'"] },
    ];
    delete pod.nodeSelector;
    spec.minReadySeconds = 5;
    spec.updateStrategy = { type: 'OnDelete' };
  },
});

export function node(name: string, address: string, more: any = {}) {
  const role = name.startsWith('cp') ? { 'node-role.kubernetes.io/control-plane': '' } : {};
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: {
      name,
      labels: { 'kubernetes.io/hostname': name, ...role, ...more.labels },
      annotations: more.annotations,
    },
    spec: {
      taints: more.taints ?? Object.keys(role).map((key) => ({ key, effect: 'NoSchedule' })),
    },
    status: {
      addresses: [{ type: 'InternalIP', address }],
      nodeInfo: { kubeletVersion: 'v1.33.4', containerRuntimeVersion: more.runtime },
    },
  };
}

export const list = (...items: object[]) => ({ apiVersion: 'v1', kind: 'List', items });
