import { parseEndpoint } from '../../core/address';
import { ErrorContext } from '../../core/errors';
import { ClusterAssembly } from '../../synth/assembly';
import { requireSources } from '../../synth/host/firewall';
import { PORT } from '../../upstream/defaults';
import { ClusterProps } from './props';
import { proxySettings } from './proxy';

/** The ports of the metrics that listen on every address, because one config serves all nodes. */
export function metricsPorts(props: ClusterProps): { everyNode: number[]; controlPlane: number[] } {
  const proxy = proxySettings(props);
  const proxyAddress = proxy.config?.metricsBindAddress ?? proxy.metricsBindAddress;
  return {
    everyNode:
      proxy.mode === 'off'
        ? []
        : [parseEndpoint(proxyAddress, PORT.kubeProxyMetrics)?.port ?? PORT.kubeProxyMetrics],
    controlPlane: [
      Number(props.controllerManager?.extraArgs?.['secure-port'] ?? PORT.controllerManager),
      Number(props.scheduler?.extraArgs?.['secure-port'] ?? PORT.scheduler),
    ].filter((port) => port > 0),
  };
}

export function addMetricsFirewall(
  place: ErrorContext,
  assembly: ClusterAssembly,
  props: ClusterProps,
): void {
  if (!props.monitoring) {
    return;
  }
  const sources = requireSources(place, 'monitoring.sources', props.monitoring.sources);
  const { everyNode, controlPlane } = metricsPorts(props);
  assembly.onEveryHost((host) => {
    const ports = host.role === 'control-plane' ? [...everyNode, ...controlPlane] : everyNode;
    if (host.isNode && ports.length > 0) {
      host.derive((draft) => draft.restrictions.push({ name: 'metrics', ports, sources }));
    }
  });
}
