import { posix } from 'node:path';
import { ClusterModel, derived } from './cluster';
import { configMapAt, Program } from './program';
import { readEmbedded } from './read/file';
import { Document, Value } from './read/value';
import { Container, Workload } from './workload';

const CLOUD_CONTROLLER = /cloud-controller-manager|cloud-provider-vsphere|\bccm\b/;

export const containersOf = derived((cluster): Container[] =>
  cluster.workloads.flatMap((each) => each.containers),
);

export const cloudControllersOf = derived((cluster): Container[] =>
  containersOf(cluster).filter(
    ({ program, image, flags }) =>
      CLOUD_CONTROLLER.test(`${program} ${image}`) ||
      // Autoscalers take that flag too, but do not set up routes.
      (flags.has('cloud-provider') &&
        flags.has('configure-cloud-routes') &&
        !program.startsWith('kube-')),
  ),
);

/** The DaemonSets that put a network configuration on each node. Multus only wraps another. */
export function cnisOf(cluster: ClusterModel): Workload[] {
  return cluster.workloads.filter(
    ({ document, pod }) =>
      document.kind === 'DaemonSet' &&
      !/multus|istio|linkerd|whereabouts/.test(document.name ?? '') &&
      pod
        .get('volumes')
        .items.some((volume) =>
          /^\/etc\/cni(\/net\.d)?\/?$/.test(volume.get('hostPath', 'path').string ?? ''),
        ),
  );
}

export function kubeVipsOf(cluster: ClusterModel): Container[] {
  return containersOf(cluster).filter(({ program }) => program === 'kube-vip');
}

const helmDocuments = derived((cluster): Document[] =>
  cluster.files.filter(({ role }) => role === 'helm').flatMap(({ documents }) => documents),
);

/** The values for a chart, known by the file's name or by keys that only that chart has. */
export function helmValuesOf(cluster: ClusterModel, chart: 'cilium' | 'calico'): Document[] {
  const [name, keys] =
    chart === 'cilium'
      ? [/cilium/, ['kubeProxyReplacement', 'k8sServiceHost']]
      : [/calico|tigera/, ['tigeraOperator', 'kubernetesServiceEndpoint']];
  return helmDocuments(cluster).filter(
    (values) =>
      name.test(posix.basename(values.file)) || keys.some((key) => values.get(key).exists),
  );
}

/** The spec of Calico's Installation, in the chart's values or as an object. */
export function calicoInstallationsOf(cluster: ClusterModel): Value[] {
  return [
    ...helmValuesOf(cluster, 'calico').map((values) => values.get('installation')),
    ...objectsOf(cluster, 'Installation').map((object) => object.get('spec')),
  ];
}

/** Where Cilium's values say that it does kube-proxy's work. */
export function proxyReplacementOf(cluster: ClusterModel): Value | undefined {
  return helmValuesOf(cluster, 'cilium')
    .map((values) => values.get('kubeProxyReplacement'))
    .find(({ text }) => text === 'true' || text === 'strict');
}

export function objectsOf(cluster: ClusterModel, kind: string): Document[] {
  return cluster.objects.filter((object) => object.kind === kind);
}

/** The `server` of the kubeconfig that kube-proxy uses, if that file is in the input. */
export function proxyServerOf(cluster: ClusterModel, proxy: Program): Value | undefined {
  const path =
    proxy.config?.get('clientConnection', 'kubeconfig').string ??
    proxy.flags.value('kubeconfig') ??
    '';
  const name = proxy.container && configMapAt(proxy.container, path);
  const configMap = objectsOf(cluster, 'ConfigMap').find((object) => object.name === name);
  const [kubeconfig] = configMap
    ? readEmbedded(configMap.get('data', posix.basename(path)), configMap).documents
    : (proxy.hosts[0]?.documents(path) ?? []);
  const server = kubeconfig?.get('clusters', 0, 'cluster', 'server');
  return server?.exists ? server : undefined;
}
