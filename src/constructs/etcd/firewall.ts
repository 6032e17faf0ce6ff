import { ErrorContext } from '../../core/errors';
import { Member, membersOfEtcd } from '../../model/etcd-member';
import { portsOf, withMoreHosts } from '../../model/urls';
import { requireSources } from '../../synth/host/firewall';
import { DeclaredHost } from '../../synth/host/host';
import { EtcdOptions } from './options';

/** Restricts the ports of one member. `addresses` are those that the options give for all members. */
export function addEtcdFirewall(
  place: ErrorContext,
  host: DeclaredHost,
  options: EtcdOptions,
  addresses: string[],
): void {
  if (options.firewall) {
    const clients = options.clients?.length
      ? requireSources(place, 'clients', options.clients)
      : [];
    host.derive(({ cluster, finished, restrictions }) => {
      const { clientUrls, peerUrls } = new Member(cluster, finished);
      // Outside a Cluster, the user names the control planes among the clients.
      const controlPlanes = (cluster.isComplete ? cluster.controlPlanes : []).flatMap((node) =>
        node.addresses.map(({ ip }) => ip.text),
      );
      const advertised = membersOfEtcd(cluster).flatMap((member) =>
        member.advertisedPeerUrls.map((url) => url.host),
      );
      const peers = withMoreHosts(
        addresses,
        finished.node ? [...advertised, ...controlPlanes] : advertised,
      );
      restrictions.push(
        {
          name: 'etcd_clients',
          ports: portsOf(clientUrls),
          sources: withMoreHosts([...peers, ...clients], controlPlanes),
        },
        { name: 'etcd_peers', ports: portsOf(peerUrls), sources: peers },
      );
    });
  }
  if (options.metricsSources) {
    const sources = requireSources(place, 'metricsSources', options.metricsSources);
    host.derive(({ cluster, finished, restrictions }) => {
      const ports = portsOf(new Member(cluster, finished).metricsUrls);
      restrictions.push({ name: 'etcd_metrics', ports, sources });
    });
  }
}
