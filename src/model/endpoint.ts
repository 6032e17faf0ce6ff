import { Endpoint, hostPort } from '../core/address';
import { parseApiEndpoint } from '../upstream/api-endpoint';
import { ClusterModel } from './cluster';

/** Where the nodes reach the API. Without an endpoint, kubeadm takes the one control plane's address. */
export function apiEndpointOf(cluster: ClusterModel): Endpoint | undefined {
  const [first] = cluster.hostsWithRole('control-plane');
  const own = first?.node?.advertised && {
    host: first.node.advertised.ip.text,
    port: first.node.bindPort,
  };
  return parseApiEndpoint(cluster.config('controlPlaneEndpoint').text) ?? own;
}

export function apiUrlOf(cluster: ClusterModel): string | undefined {
  const endpoint = apiEndpointOf(cluster);
  return endpoint && `https://${hostPort(endpoint.host, endpoint.port)}`;
}
