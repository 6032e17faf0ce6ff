import { hostPort } from '../../core/address';
import { isLoopback, isWildcard, parseHttpUrl } from '../../model/urls';
import { Rule } from '../rule';
import { membersOf, urlsOf } from './members';

export const ETCD_LISTEN: Rule = {
  id: 'etcd-listen',
  severity: 'error',
  breaks: 'etcd does not listen where it tells its peers or clients to reach it.',
  fix: 'Listen on the address and port of the advertised URL.',
  check(cluster, report) {
    for (const etcd of membersOf(cluster)) {
      for (const [listen, advertise] of [
        ['listen-peer-urls', 'initial-advertise-peer-urls'],
        ['listen-client-urls', 'advertise-client-urls'],
      ]) {
        const parsed = (flag: string): NonNullable<ReturnType<typeof parseHttpUrl>>[] =>
          urlsOf(etcd, flag).flatMap((url) => parseHttpUrl(url) ?? []);
        const [listening, at] = [parsed(listen), etcd.flags.get(listen)?.at];
        // Another address may be one that NAT leads to, but loopback never is.
        const missed = parsed(advertise).find(
          (url) =>
            !listening.some(
              ({ scheme, host, port }) =>
                scheme === url.scheme &&
                port === url.port &&
                (isWildcard(host) || !isLoopback(host) || isLoopback(url.host)),
            ),
        );
        if (at && missed && listening.length > 0) {
          report(
            at,
            `${listen} does not serve ${missed.scheme}://${hostPort(missed.host, missed.port)} of ${advertise}.`,
          );
        }
      }
    }
  },
};
