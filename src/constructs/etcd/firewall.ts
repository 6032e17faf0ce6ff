import { ErrorContext } from '../../core/errors';
import { requireSources, restrictPorts } from '../../synth/host/firewall';
import { DeclaredHost } from '../../synth/host/host';
import { PORT } from '../../upstream/defaults';
import { EtcdOptions } from './options';
import { metricsPortOf } from './settings';

/** Guards the ports of one member. `peers` holds the addresses of every member. */
export function addEtcdFirewall(
  place: ErrorContext,
  host: DeclaredHost,
  options: EtcdOptions,
  peers: string[],
): void {
  if (options.firewall) {
    const clients = options.clients?.length
      ? requireSources(place, 'clients', options.clients)
      : [];
    const sources = [...peers, ...clients];
    restrictPorts(place, host, { name: 'etcd_clients', ports: [PORT.etcdClient], sources });
    restrictPorts(place, host, { name: 'etcd_peers', ports: [PORT.etcdPeer], sources: peers });
  }
  if (options.metricsSources) {
    restrictPorts(place, host, {
      name: 'etcd_metrics',
      ports: [metricsPortOf(place, options)],
      sources: requireSources(place, 'metricsSources', options.metricsSources),
    });
  }
}
