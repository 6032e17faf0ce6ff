// The ports on which a cluster's programs end up listening.
import { Endpoint } from '../core/address';
import { unique } from '../core/collections';
import { PORT } from '../upstream/defaults';
import { ClusterModel, derived } from './cluster';
import { Host } from './host';
import { allSettings, settingsOf } from './settings';
import { staticPodOn } from './static-pods';
import { parseListenAddress } from './urls';

const SECURE_PORTS = {
  'kube-controller-manager': PORT.controllerManager,
  'kube-scheduler': PORT.scheduler,
};
const PROXY_PORTS = {
  metricsBindAddress: PORT.kubeProxyMetrics,
  healthzBindAddress: PORT.kubeProxyHealth,
};

/** Where a controller serves its health and metrics on one control plane. Port 0 is none. */
export function secureEndpointOn(
  cluster: ClusterModel,
  host: Host,
  name: keyof typeof SECURE_PORTS,
): Endpoint {
  const pod = staticPodOn(cluster, host, name);
  const settings = pod && settingsOf(cluster, pod);
  return {
    host: settings?.text('bind-address') ?? '127.0.0.1',
    port: settings?.number('secure-port') ?? SECURE_PORTS[name],
  };
}

export function controllerPortsOn(cluster: ClusterModel, host: Host): number[] {
  return (['kube-controller-manager', 'kube-scheduler'] as const)
    .map((name) => secureEndpointOn(cluster, host, name).port)
    .filter((port) => port > 0);
}

/** None in a cluster without kube-proxy. */
export const kubeProxyPorts = derived((cluster, field: keyof typeof PROXY_PORTS): number[] =>
  unique(
    allSettings(cluster, 'kube-proxy').map(
      (settings) =>
        parseListenAddress(settings.text(field), PROXY_PORTS[field])?.port ?? PROXY_PORTS[field],
    ),
  ),
);

export function kubeletPorts(cluster: ClusterModel): number[] {
  const kubelets = allSettings(cluster, 'kubelet').filter(({ program }) => program.node);
  return unique(kubelets.map((settings) => settings.number('port') ?? PORT.kubelet));
}
