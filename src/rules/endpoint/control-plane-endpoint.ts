import { canonicalHost, isLoopback } from '../../model/urls';
import { Rule } from '../rule';
import { endpointOf } from './api-clients';

export const CONTROL_PLANE_ENDPOINT: Rule = {
  id: 'control-plane-endpoint',
  severity: 'error',
  breaks:
    "A control plane joins a cluster that has no controlPlaneEndpoint, which kubeadm refuses. It is a warning if the endpoint is loopback or one control plane's own address.",
  fix: 'Set controlPlaneEndpoint to a name, virtual address or load balancer for all control planes.',
  check(cluster, report) {
    const at = cluster.clusterConfig?.get('controlPlaneEndpoint');
    const joining = cluster.controlPlanes.find(({ isInit }) => !isInit);
    const host = canonicalHost(endpointOf(cluster)?.host ?? '');
    const owner = cluster.controlPlanes.find(({ advertised }) => advertised?.ip.text === host);
    // A lone control plane that joins is what the library writes for a cluster that already runs.
    if (at && joining && !at.raw && !(cluster.record && cluster.controlPlanes.length === 1)) {
      report(
        at,
        `There is no controlPlaneEndpoint, so ${joining.title} cannot join as a control plane.`,
      );
    } else if (at && isLoopback(host) && cluster.nodes.length > 1) {
      const message =
        'The shared endpoint is a loopback address, so every node needs a proxy of its own there.';
      report(at, message, { severity: 'warning' });
    } else if (at && owner && cluster.controlPlanes.length > 1) {
      const message = `The shared endpoint is the address of ${owner.title}, so the API is lost with that one machine.`;
      report(at, message, { severity: 'warning' });
    }
  },
};
