import { canonicalHost } from '../../model/urls';
import { Rule } from '../rule';
import { clientsOf, endpointOf } from './api-clients';

export const API_PORT: Rule = {
  id: 'api-port',
  severity: 'error',
  breaks:
    "A client connects to the API on a port that is neither the endpoint's nor the control plane's bindPort. It is a warning if the endpoint itself differs from the bindPort, since a proxy may listen there.",
  fix: 'Use the port of controlPlaneEndpoint, or the bindPort of that control plane.',
  check(cluster, report) {
    const endpoint = endpointOf(cluster);
    const bindPortsAt = (host: string): number[] =>
      cluster.controlPlanes
        .filter(({ advertised, name }) => [advertised?.ip.text, name].includes(canonicalHost(host)))
        .map(({ bindPort }) => bindPort);
    for (const { who, at, target } of clientsOf(cluster)) {
      const isEndpoint = endpoint && canonicalHost(endpoint.host) === canonicalHost(target.host);
      const ports = [...(isEndpoint ? [endpoint.port] : []), ...bindPortsAt(target.host)];
      if (ports.length > 0 && !ports.includes(target.port)) {
        report(
          at,
          `${who} has port ${target.port}, but the API is on port ${ports[0]} of ${target.host} (controlPlaneEndpoint or bindPort).`,
        );
      }
    }
    const [bindPort] = endpoint ? bindPortsAt(endpoint.host) : [];
    if (endpoint && bindPort && bindPort !== endpoint.port && cluster.clusterConfig) {
      const message = `controlPlaneEndpoint has port ${endpoint.port}, but the bindPort of that machine is ${bindPort}.`;
      report(cluster.clusterConfig.get('controlPlaneEndpoint'), message, { severity: 'warning' });
    }
  },
};
