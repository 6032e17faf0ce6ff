import { ErrorContext } from '../../core/errors';
import { controllerPortsOn, kubeProxyPorts } from '../../model/ports';
import { ClusterAssembly } from '../../synth/assembly';
import { HostDraft } from '../../synth/host/draft';
import { requireSources } from '../../synth/host/firewall';
import { ClusterProps } from './props';

/** The metrics listen on every address, because one config serves all nodes. */
export function addMetricsFirewall(
  place: ErrorContext,
  assembly: ClusterAssembly,
  { monitoring }: ClusterProps,
): void {
  if (!monitoring) {
    return;
  }
  const sources = requireSources(place, 'monitoring.sources', monitoring.sources);
  const restrict = ({ cluster, finished, restrictions }: HostDraft): void => {
    const ports = [
      ...kubeProxyPorts(cluster, 'metricsBindAddress'),
      ...(finished.role === 'control-plane' ? controllerPortsOn(cluster, finished) : []),
    ];
    if (ports.length > 0) {
      restrictions.push({ name: 'metrics', ports, sources });
    }
  };
  assembly.onEveryHost((host) => host.isNode && host.derive(restrict));
}
