import { parseIp } from '../../core/address';
import { ClusterModel, derived } from '../../model/cluster';
import { canonicalHost, isLoopback } from '../../model/urls';
import { Rule } from '../rule';
import { clientsOf, endpointOf } from './api-clients';

const certificateNames = derived((cluster): Set<string> => {
  const sans = cluster.clusterConfig?.get('apiServer', 'certSANs').items ?? [];
  const stated = [...sans.map(({ text }) => text ?? ''), endpointOf(cluster)?.host ?? ''];
  const own = cluster.controlPlanes.flatMap(({ name, advertised }) => [name, advertised?.ip.text]);
  return new Set([...stated, ...own.filter((name) => name !== undefined)].map(canonicalHost));
});

function isInCertificate(cluster: ClusterModel, host: string): boolean {
  const names = certificateNames(cluster);
  return names.has(canonicalHost(host)) || names.has(canonicalHost(host).replace(/^[^.]+/, '*'));
}

function hasUnknownNames(cluster: ClusterModel): boolean {
  const stated = [cluster.config('controlPlaneEndpoint'), cluster.config('apiServer', 'certSANs')];
  return stated.flatMap(({ leaves }) => leaves).some(({ isUnknown }) => isUnknown);
}

export const API_CERTIFICATE_NAME: Rule = {
  id: 'api-certificate-name',
  severity: 'error',
  breaks:
    "A joining node or a system pod connects to the API at a name or address that is not in the API server's certificate, so TLS verification fails.",
  fix: 'Use the controlPlaneEndpoint, or add the name to apiServer.certSANs.',
  check(cluster, report) {
    for (const { who, at, target } of cluster.clusterConfig ? clientsOf(cluster) : []) {
      if (isInCertificate(cluster, target.host)) {
        continue;
      }
      // kubeadm adds each control plane's own name and address, which the input may not state.
      const isIp = parseIp(target.host) !== undefined;
      const knowsNodes =
        (cluster.init ?? cluster.record) !== undefined &&
        cluster.controlPlanes.every((node) => (isIp ? node.advertised : node.name));
      if ((knowsNodes || isLoopback(target.host)) && !hasUnknownNames(cluster)) {
        report(
          at,
          `${who} is ${target.host}, which is not the controlPlaneEndpoint, a control plane or among the certSANs.`,
        );
      } else {
        cluster.unchecked.add(
          `Whether the API server's certificate has ${target.host} is not known.`,
        );
      }
    }
  },
};
