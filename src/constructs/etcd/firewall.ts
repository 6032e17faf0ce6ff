import { ErrorContext } from '../../core/errors';
import { Restriction } from '../../synth/host/draft';
import { requireSources } from '../../synth/host/firewall';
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
  const restrict = (restriction: Restriction): void =>
    host.derive((draft) => draft.restrictions.push(restriction));
  if (options.firewall) {
    const clients = options.clients?.length
      ? requireSources(place, 'clients', options.clients)
      : [];
    const sources = [...peers, ...clients];
    restrict({ name: 'etcd_clients', ports: [PORT.etcdClient], sources });
    restrict({ name: 'etcd_peers', ports: [PORT.etcdPeer], sources: peers });
  }
  if (options.metricsSources) {
    restrict({
      name: 'etcd_metrics',
      ports: [metricsPortOf(place, options)],
      sources: requireSources(place, 'metricsSources', options.metricsSources),
    });
  }
}
