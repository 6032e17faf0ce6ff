import { goBoolean } from '../../model/flags';
import { parseHttpUrl } from '../../model/urls';
import { PORT } from '../../upstream/defaults';
import { Rule } from '../rule';
import { canonicalUrl, externalMembersOf, nameOf, urlsOf } from './members';

export const ETCD_ENDPOINTS: Rule = {
  id: 'etcd-endpoints',
  severity: 'error',
  breaks:
    "An etcd endpoint of the API server is not a member's client URL. It has another host, the peer port or the wrong scheme.",
  fix: "List each member's client URL, such as https://10.0.0.21:2379.",
  check(cluster, report) {
    const external = cluster.clusterConfig?.get('etcd', 'external');
    const members = externalMembersOf(cluster);
    const served = members.flatMap((member) => urlsOf(member, 'advertise-client-urls'));
    const hostOf = (url: string): string | undefined => parseHttpUrl(url)?.host;
    for (const at of external?.get('endpoints').items ?? []) {
      const url = canonicalUrl(at.string ?? '');
      const onHost = served.find((other) => hostOf(other) === hostOf(url));
      if (served.includes(url) || !parseHttpUrl(url)) {
        continue;
      } else if (onHost) {
        report(at, `The etcd endpoint is ${url}, but that member serves clients at ${onHost}.`);
      } else if (url.endsWith(`:${PORT.etcdPeer}`)) {
        report(at, `The etcd endpoint ${url} has the port for peers, not the one for clients.`);
      } else if (url.startsWith('http:') && external?.get('caFile').string) {
        report(at, `The etcd endpoint ${url} is plain http, although certificates are given.`);
      } else if (cluster.isComplete && served.length > 0) {
        report(at, `No etcd member advertises ${url}.`, { severity: 'warning' });
      }
    }
    const strict = members.find(({ flags }) => goBoolean(flags.value('client-cert-auth')));
    if (external?.exists && strict && !external.get('certFile').exists) {
      report(
        external,
        `${nameOf(strict)} asks for a client certificate, but etcd.external has no certFile.`,
        { remedy: 'Set caFile, certFile and keyFile.' },
      );
    }
  },
};
