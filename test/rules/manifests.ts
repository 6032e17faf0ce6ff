import { Data, mapStrings, merge } from '../../src/core/data';
import { SECRET } from '../../src/model/placeholder';
import { args, cluster, init, record, TOKEN } from './support';

export const EVERY_TAINT = [{ operator: 'Exists' }];
export const EXTERNAL = { kubeletExtraArgs: args({ 'cloud-provider': 'external' }) };

export function env(variables: Record<string, string>): Data[] {
  return args(variables);
}

export const API_ENV = env({
  KUBERNETES_SERVICE_HOST: 'api.example.com',
  KUBERNETES_SERVICE_PORT: '6443',
});

export function object(kind: string, name: string, rest: Data = {}): Data {
  return { apiVersion: 'v1', kind, metadata: { name, namespace: 'kube-system' }, ...rest };
}

/** A workload that waits for nothing, until `pod` and `container` say otherwise. */
export function workload(kind: string, name: string, container: Data, pod: Data = {}): Data {
  const containers = [{ name, image: name, env: API_ENV, ...container }];
  const spec = {
    hostNetwork: true,
    dnsPolicy: 'Default',
    tolerations: EVERY_TAINT,
    containers,
    ...pod,
  };
  const labels = { app: name };
  const body = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } };
  return { ...object(kind, name, { spec: body }), apiVersion: 'apps/v1' };
}

export function staticPod(name: string, container: Data, pod: Data = {}): Data {
  return object('Pod', name, {
    spec: { hostNetwork: true, containers: [{ name, image: name, ...container }], ...pod },
  });
}

export function cloudController(container: Data = {}, pod: Data = {}): Data {
  const image = 'hetznercloud/hcloud-cloud-controller-manager:v1.35.0';
  return workload(
    'Deployment',
    'ccm',
    { image, args: ['--cloud-provider=hcloud'], ...container },
    pod,
  );
}

export function cni(container: Data = {}, pod: Data = {}): Data {
  const volumes = [{ name: 'cni', hostPath: { path: '/etc/cni/net.d' } }];
  return workload('DaemonSet', 'cni', { image: 'flannel', ...container }, { volumes, ...pod });
}

export function proxyDaemonSet(container: Data = {}, pod: Data = {}): Data {
  const defaults = { image: 'registry.k8s.io/kube-proxy:v1.34.3', command: ['kube-proxy'] };
  return workload('DaemonSet', 'kube-proxy', { ...defaults, ...container }, pod);
}

export const KUBEADM_FILE = 'etc/kubernetes/kubeadm.yaml';

/** The folder of a whole cluster with one control plane, and more files or other ones. */
export function withoutTokens<T>(content: T): T {
  return mapStrings(content, (text) => text.replace(TOKEN, SECRET.bootstrapToken));
}

export function dist(files: Record<string, string | object[]>, facts: Data = {}) {
  const hosts = { 'cp-1': { role: 'control-plane', files: {} } };
  return {
    'cluster.json': record(merge<Data>({ initialized: false, hosts }, facts)),
    [`hosts/cp-1/${KUBEADM_FILE}`]: [init(), cluster()],
    ...Object.fromEntries(
      Object.entries(files).map(([path, content]) => [
        path,
        path.startsWith('hosts/') ? withoutTokens(content) : content,
      ]),
    ),
  };
}
