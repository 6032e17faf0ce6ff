import { API_PORT, Endpoint, hostPort, parseEndpoint, parseIp } from '../../core/address';
import { ClusterModel } from '../model';
import { containersOf, helmValuesOf, proxyServerOf } from '../model/pieces';
import { canonicalHost, isLoopback, parseUrl } from '../model/urls';
import { Value } from '../read';
import { Rule } from '../rule';
import { isServiceAddress } from './bootstrap-pieces';

interface Client {
  readonly who: string;
  readonly at: Value;
  readonly target: Endpoint;
}

/** Without a port of its own, the endpoint has that of the API server. */
export function endpointOf(cluster: ClusterModel): Endpoint | undefined {
  const text = cluster.clusterConfig?.get('controlPlaneEndpoint').string;
  return parseEndpoint(text, cluster.controlPlanes[0]?.bindPort ?? API_PORT);
}

/** Everything that is told where the API is, but for those told the endpoint itself. */
function clientsOf(cluster: ClusterModel): Client[] {
  return cluster.once(clientsOf, () => {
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
        host?.string ? parseEndpoint(hostPort(host.string, Number(port ?? 443))) : undefined,
      );

    for (const { document } of cluster.nodes) {
      const at = document.get('discovery', 'bootstrapToken', 'apiServerEndpoint');
      if (at.string !== endpoint) {
        add('apiServerEndpoint', at, parseEndpoint(at.string));
      }
    }
    for (const proxy of cluster.programsNamed('kube-proxy')) {
      const server = proxyServerOf(cluster, proxy);
      add("kube-proxy's server", server, parseUrl(server?.string));
    }
    for (const container of containersOf(cluster)) {
      const host = container.env('KUBERNETES_SERVICE_HOST')?.get('value');
      addSplit('KUBERNETES_SERVICE_HOST', host, container.envValue('KUBERNETES_SERVICE_PORT'));
    }
    for (const values of helmValuesOf(cluster, 'cilium').filter(
      (v) => v.get('k8sServiceHost').string !== 'auto',
    )) {
      addSplit('k8sServiceHost', values.get('k8sServiceHost'), values.get('k8sServicePort').text);
    }
    for (const api of helmValuesOf(cluster, 'calico').map((v) =>
      v.get('kubernetesServiceEndpoint'),
    )) {
      addSplit('kubernetesServiceEndpoint', api.get('host'), api.get('port').text ?? `${API_PORT}`);
    }
    return clients;
  });
}

function ownNames(cluster: ClusterModel): string[] {
  return cluster.controlPlanes
    .flatMap(({ name, advertised }) => [name ?? [], advertised?.ip.text ?? []].flat())
    .map(canonicalHost);
}

function isInCertificate(cluster: ClusterModel, host: string): boolean {
  const names = cluster.once(isInCertificate, () => {
    const sans = cluster.clusterConfig?.get('apiServer', 'certSANs').items ?? [];
    const stated = [...sans.map(({ text }) => text ?? ''), endpointOf(cluster)?.host ?? ''];
    return new Set([...stated.map(canonicalHost), ...ownNames(cluster)]);
  });
  return names.has(canonicalHost(host)) || names.has(canonicalHost(host).replace(/^[^.]+/, '*'));
}

export const ENDPOINT_RULES: Rule[] = [
  {
    id: 'control-plane-endpoint',
    severity: 'error',
    breaks:
      "A control plane joins a cluster that has no shared endpoint, which kubeadm refuses. An endpoint that is one control plane's own address is a warning: the API goes down with that machine.",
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
  },
  {
    id: 'api-certificate-name',
    severity: 'error',
    breaks:
      "A joining node or a system pod reaches the API under a name or address that the API server's certificate does not have. TLS fails.",
    fix: 'Use the controlPlaneEndpoint, or add the name to apiServer.certSANs.',
    check(cluster, report) {
      for (const { who, at, target } of cluster.clusterConfig ? clientsOf(cluster) : []) {
        if (isInCertificate(cluster, target.host)) {
          continue;
        }
        // kubeadm adds each control plane's own name and address, which the input may not state.
        const isIp = parseIp(target.host) !== undefined;
        const knowsAll =
          (cluster.init ?? cluster.record) !== undefined &&
          cluster.controlPlanes.every((node) => (isIp ? node.advertised : node.name));
        if (knowsAll || isLoopback(target.host)) {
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
  },
  {
    id: 'api-port',
    severity: 'error',
    breaks:
      "Something dials the API on a port other than the endpoint's or the control plane's own. For the endpoint itself it is a warning, since a proxy on that machine may listen there.",
    fix: 'Use the port of controlPlaneEndpoint, or the bindPort of that control plane.',
    check(cluster, report) {
      const endpoint = endpointOf(cluster);
      const nodeAt = (host: string): number[] =>
        cluster.controlPlanes
          .filter(({ advertised, name }) =>
            [advertised?.ip.text, name].includes(canonicalHost(host)),
          )
          .map(({ bindPort }) => bindPort);
      for (const { who, at, target } of clientsOf(cluster)) {
        const isEndpoint = endpoint && canonicalHost(endpoint.host) === canonicalHost(target.host);
        const ports = [...(isEndpoint ? [endpoint.port] : []), ...nodeAt(target.host)];
        if (ports.length > 0 && !ports.includes(target.port)) {
          report(
            at,
            `${who} has port ${target.port}, but the API is on port ${ports[0]} of ${target.host} (controlPlaneEndpoint or bindPort).`,
          );
        }
      }
      const [bindPort] = endpoint ? nodeAt(endpoint.host) : [];
      if (endpoint && bindPort && bindPort !== endpoint.port && cluster.clusterConfig) {
        const message = `controlPlaneEndpoint has port ${endpoint.port}, but the bindPort of that machine is ${bindPort}.`;
        report(cluster.clusterConfig.get('controlPlaneEndpoint'), message, { severity: 'warning' });
      }
    },
  },
];
