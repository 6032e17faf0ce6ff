import { ClusterModel } from '../../model/cluster';
import { Program } from '../../model/program';
import { HttpUrl, isLoopback, urlText } from '../../model/urls';
import { Report, Rule } from '../rule';
import { externalMembersOf, httpUrlsOf, membersOf, nameOf } from './members';

const PEER_FLAGS = { listen: 'listen-peer-urls', advertise: 'initial-advertise-peer-urls' };
const CLIENT_FLAGS = { listen: 'listen-client-urls', advertise: 'advertise-client-urls' };

/** NAT may lead from the advertised address to another one, but never to loopback. */
function serves(listener: HttpUrl, advertised: HttpUrl): boolean {
  return (
    listener.scheme === advertised.scheme &&
    listener.port === advertised.port &&
    (!isLoopback(listener.host) || isLoopback(advertised.host))
  );
}

function checkListeners(etcd: Program, report: Report): void {
  for (const { listen, advertise } of [PEER_FLAGS, CLIENT_FLAGS]) {
    const at = etcd.flags.get(listen)?.at;
    const listeners = httpUrlsOf(etcd, listen);
    const missed = httpUrlsOf(etcd, advertise).find(
      (url) => !listeners.some((listener) => serves(listener, url)),
    );
    if (at && missed && listeners.length > 0) {
      report(at, `${listen} does not serve ${urlText(missed)} of ${advertise}.`);
    }
  }
}

/** Only a warning, since each host may run a proxy of its own on loopback. */
function checkReachable(cluster: ClusterModel, report: Report): void {
  const members = externalMembersOf(cluster);
  const dialled = members.length > 1 ? [CLIENT_FLAGS, PEER_FLAGS] : [CLIENT_FLAGS];
  for (const member of members) {
    const unreachable = dialled.find(({ advertise }) => {
      const urls = httpUrlsOf(member, advertise);
      return urls.length > 0 && urls.every(({ host }) => isLoopback(host));
    });
    const flag = unreachable && member.flags.get(unreachable.advertise);
    if (flag) {
      const message = `${flag.name} of ${nameOf(member)} is on loopback, so no other host can reach that member.`;
      const remedy = 'Give the member an address that the other hosts can reach.';
      report(flag.at, message, { remedy, severity: 'warning' });
    }
  }
}

export const ETCD_LISTEN: Rule = {
  id: 'etcd-listen',
  severity: 'error',
  breaks:
    'etcd does not listen at a URL that it advertises to peers or clients. It is a warning if a member advertises only loopback in a cluster of several hosts.',
  fix: 'Listen on the address and port of the advertised URL.',
  check(cluster, report) {
    membersOf(cluster).forEach((etcd) => checkListeners(etcd, report));
    if (cluster.hosts.size > 1) {
      checkReachable(cluster, report);
    }
  },
};
