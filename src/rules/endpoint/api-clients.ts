import { rangesOf } from '../../model/ranges';
import { Endpoint, hostPort, nthAddress, parseEndpoint, parseIp } from '../../core/address';
import { containersOf, helmValuesOf, proxyServerOf } from '../../model/addons';
import { ClusterModel, derived } from '../../model/cluster';
import { Value } from '../../model/read/value';
import { parseHttpUrl } from '../../model/urls';
import { parseApiEndpoint } from '../../upstream/api-endpoint';
import { PORT } from '../../upstream/defaults';

interface Client {
  readonly who: string;
  readonly at: Value;
  readonly target: Endpoint;
}

/** Without a port of its own, the endpoint has that of the API server. */
export function endpointOf(cluster: ClusterModel): Endpoint | undefined {
  const text = cluster.clusterConfig?.get('controlPlaneEndpoint').string;
  return parseEndpoint(text, cluster.controlPlanes[0]?.bindPort ?? PORT.apiServer);
}

/** Whether a host name or address leads to the API only through the `kubernetes` Service. */
export function isServiceAddress(cluster: ClusterModel, host: string): boolean {
  const ip = parseIp(host);
  return ip
    ? rangesOf(cluster).services.some(({ cidr }) => nthAddress(cidr, 1) === ip.text)
    : /^kubernetes(\.default(\.svc.*)?)?$/.test(host);
}

/** Everything that is given the API's address, except the Joins that repeat the endpoint. */
export const clientsOf = derived((cluster): Client[] => {
  const endpoint = cluster.clusterConfig?.get('controlPlaneEndpoint').string;
  const clients: Client[] = [];
  const add = (who: string, at: Value | undefined, target: Endpoint | undefined): void => {
    if (at && target && !isServiceAddress(cluster, target.host)) {
      clients.push({ who, at, target });
    }
  };
  const addSplit = (who: string, host: Value | undefined, port: string | undefined): void =>
    add(
      who,
      host,
      host?.string ? parseApiEndpoint(hostPort(host.string, Number(port ?? 443))) : undefined,
    );

  for (const { document } of cluster.nodes) {
    const at = document.get('discovery', 'bootstrapToken', 'apiServerEndpoint');
    if (at.string !== endpoint) {
      add('apiServerEndpoint', at, parseApiEndpoint(at.string));
    }
  }
  for (const proxy of cluster.programsNamed('kube-proxy')) {
    const server = proxyServerOf(cluster, proxy);
    add("kube-proxy's server", server, parseHttpUrl(server?.string));
  }
  for (const container of containersOf(cluster)) {
    const host = container.env('KUBERNETES_SERVICE_HOST')?.get('value');
    addSplit('KUBERNETES_SERVICE_HOST', host, container.envValue('KUBERNETES_SERVICE_PORT'));
  }
  for (const values of helmValuesOf(cluster, 'cilium')) {
    const host = values.get('k8sServiceHost');
    if (host.string !== 'auto') {
      addSplit('k8sServiceHost', host, values.get('k8sServicePort').text);
    }
  }
  for (const values of helmValuesOf(cluster, 'calico')) {
    const api = values.get('kubernetesServiceEndpoint');
    const port = api.get('port').text ?? `${PORT.apiServer}`;
    addSplit('kubernetesServiceEndpoint', api.get('host'), port);
  }
  return clients;
});
