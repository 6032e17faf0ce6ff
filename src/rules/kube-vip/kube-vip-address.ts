import { parseIp } from '../../core/address';
import { ClusterModel } from '../../model/cluster';
import { canonicalHost } from '../../model/urls';
import { Container } from '../../model/workload';
import { PORT } from '../../upstream/defaults';
import { endpointOf } from '../endpoint/api-clients';
import { Report, Rule } from '../rule';
import { addressOf, forControlPlane, isOn } from './environment';

function checkAddress(cluster: ClusterModel, report: Report, vip: Container): void {
  const at = addressOf(vip);
  const address = canonicalHost(at?.string ?? '');
  const endpoint = endpointOf(cluster);
  const owner = cluster.nodes.find(({ addresses }) =>
    addresses.some(({ ip }) => ip.text === address),
  );
  const bindPort = cluster.controlPlanes[0]?.bindPort;
  const port = Number(vip.env('port') ? vip.envValue('port') : PORT.apiServer);
  if (at && owner) {
    report(at, `kube-vip's address ${address} already belongs to ${owner.title}.`, {
      remedy: "Use a free address of the nodes' network.",
    });
  } else if (at && cluster.clusterConfig && !cluster.config('controlPlaneEndpoint').raw) {
    report(
      at,
      "There is no controlPlaneEndpoint, so nothing uses kube-vip's address and no certificate has it.",
    );
  } else if (
    at &&
    endpoint &&
    parseIp(address) &&
    parseIp(endpoint.host) &&
    canonicalHost(endpoint.host) !== address
  ) {
    report(at, `kube-vip holds ${address}, but the controlPlaneEndpoint is ${endpoint.host}.`);
  } else if (
    at &&
    endpoint &&
    bindPort &&
    !isOn(vip, 'lb_enable') &&
    canonicalHost(endpoint.host) === address &&
    endpoint.port !== bindPort
  ) {
    report(
      at,
      `kube-vip only moves the address, so the endpoint's port ${endpoint.port} must be the bindPort ${bindPort}.`,
    );
  } else if (bindPort && port && port !== bindPort) {
    report(
      vip.env('port') ?? vip.at,
      `kube-vip dials the API server on port ${port}, but its bindPort is ${bindPort}.`,
    );
  }
}

export const KUBE_VIP_ADDRESS: Rule = {
  id: 'kube-vip-address',
  severity: 'error',
  breaks:
    "kube-vip's address or port does not match the controlPlaneEndpoint, or the address already belongs to a node.",
  fix: "Set controlPlaneEndpoint to kube-vip's address and the API server's port.",
  check(cluster, report) {
    forControlPlane(cluster).forEach((vip) => checkAddress(cluster, report, vip));
  },
};
