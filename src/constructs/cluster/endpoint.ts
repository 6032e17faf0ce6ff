import { Endpoint, requireIp } from '../../core/address';
import { ErrorContext, invalid } from '../../core/errors';
import { requireEndpoint } from '../../upstream/api-endpoint';
import { PORT } from '../../upstream/defaults';
import { ClusterProps } from './props';

/** Where every node reaches the API. */
export function endpointOf(place: ErrorContext, props: ClusterProps): Endpoint {
  const { controlPlaneEndpoint, kubeVip, controlPlane } = props;
  const [first] = controlPlane;
  const port = first.apiServerPort ?? PORT.apiServer;
  if (controlPlaneEndpoint !== undefined) {
    const endpoint = requireEndpoint(place, 'controlPlaneEndpoint', controlPlaneEndpoint);
    if (kubeVip && endpoint.port !== port) {
      const remedy = `kube-vip forwards nothing, so use the API servers' own port, ${port}.`;
      throw invalid(place, 'controlPlaneEndpoint', controlPlaneEndpoint, remedy);
    }
    return endpoint;
  }
  if (kubeVip) {
    return { host: requireIp(place, 'kubeVip.address', kubeVip.address).text, port };
  }
  if (controlPlane.length > 1) {
    const remedy =
      'Several control planes need one address: give that of a load balancer, or set kubeVip.';
    throw invalid(place, 'controlPlaneEndpoint', undefined, remedy);
  }
  const field = first.advertiseAddress === undefined ? 'address' : 'advertiseAddress';
  if (first[field] === undefined) {
    const remedy = 'The nodes must know where the API is: give it, or a controlPlaneEndpoint.';
    throw invalid(place, 'controlPlane[0].address', undefined, remedy);
  }
  return { host: requireIp(place, `controlPlane[0].${field}`, first[field]).text, port };
}
