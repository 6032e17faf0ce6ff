import { hostPort } from '../../core/address';
import { ClusterModel, commaList, Flag, goBoolean, Program } from '../model';
import { isWhole } from '../model/pieces';
import { canonicalHost, isLoopback, isWildcard, parseUrl } from '../model/urls';
import { Report, Rule } from '../rule';

const SAME_EVERYWHERE = ['heartbeat-interval', 'election-timeout'];

/** The members that are static pods of their own, as opposed to kubeadm's. */
function membersOf(cluster: ClusterModel): Program[] {
  return cluster.programsNamed('etcd').filter(({ startedBy }) => startedBy === 'pod');
}

function nameOf({ flags }: Program): string {
  return flags.value('name') ?? 'default';
}

function canonicalUrl(text: string): string {
  const url = parseUrl(text);
  return url ? `${url.scheme}://${hostPort(canonicalHost(url.host), url.port)}` : text;
}

function peersIn(flag: Flag | undefined): { name: string; url: string }[] {
  return commaList(flag?.value).map((item) => {
    const [name, ...url] = item.split('=');
    return { name, url: canonicalUrl(url.join('=')) };
  });
}

function urlsOf({ flags }: Program, flag: string): string[] {
  return commaList(flags.value(flag)).map(canonicalUrl);
}

function isFounding({ flags }: Program): boolean {
  return flags.value('initial-cluster-state') !== 'existing';
}

/** What etcd checks of its own entry before it starts. */
function checkOwnEntry(cluster: ClusterModel, report: Report, etcd: Program): void {
  const list = etcd.flags.get('initial-cluster');
  const byKubeadm = etcd.startedBy === 'kubeadm';
  const node = cluster.init;
  const name = etcd.flags.has('name') || !byKubeadm ? nameOf(etcd) : node?.name;
  const usual =
    byKubeadm && node?.advertised ? [`https://${hostPort(node.advertised.ip.text, 2380)}`] : [];
  const advertise = etcd.flags.get('initial-advertise-peer-urls');
  const advertised = advertise ? urlsOf(etcd, advertise.name) : usual;
  const peers = list ? peersIn(list) : usual.map((url) => ({ name: node?.name ?? name, url }));
  const at = (list ?? etcd.flags.get('name') ?? advertise)?.at;
  if (
    !at ||
    name === undefined ||
    peers.length === 0 ||
    // etcd takes its default for "not given", and works the list out by itself.
    list?.value === 'default=http://localhost:2380' ||
    etcd.flags.all.some(({ value }) => value === undefined)
  ) {
    return;
  }
  const own = peers.filter((peer) => peer.name === name).map(({ url }) => url);
  const repeated = peers.find(
    ({ url }, index) => peers.findIndex((peer) => peer.url === url) < index,
  );
  // etcd resolves host names before it compares, which cannot be done here.
  const isNamed = [...own, ...advertised].some((url) => /\/\/[^[]*[a-z]/.test(url));
  if (own.length === 0) {
    report(at, `The member's name, ${name}, is not in initial-cluster, so etcd exits.`);
  } else if (repeated) {
    report(at, `initial-cluster has ${repeated.url} twice, so etcd exits.`);
  } else if (advertised.length > 0 && own.sort().join() !== advertised.sort().join()) {
    report(
      at,
      `initial-cluster has ${own.join()} for ${name}, but initial-advertise-peer-urls is ${advertised.join()}.`,
      {
        severity: isNamed ? 'warning' : 'error',
      },
    );
  }
}

function checkAgreement(report: Report, members: Program[]): void {
  const names = new Set<string>();
  // A member that was added later has a longer list, and the state "existing".
  const [first] = members.filter(isFounding);
  const spell = ({ flags }: Program): string =>
    peersIn(flags.get('initial-cluster'))
      .map(({ name, url }) => `${name}=${url}`)
      .sort()
      .join();
  for (const member of members) {
    const at = (flag: string): Program['at'] => member.flags.get(flag)?.at ?? member.at;
    if (names.size === names.add(nameOf(member)).size) {
      report(at('name'), `Two etcd members have the name ${nameOf(member)}.`);
    }
    if (first && isFounding(member)) {
      const tokens = [first, member].map(({ flags }) => flags.value('initial-cluster-token'));
      const differing =
        spell(member) !== spell(first)
          ? 'initial-cluster'
          : tokens[0] !== tokens[1] && 'initial-cluster-token';
      if (differing) {
        report(
          at(differing),
          `${nameOf(member)} and ${nameOf(first)} differ in ${differing}, so they found separate clusters.`,
        );
      }
    }
    for (const flag of SAME_EVERYWHERE) {
      if (member.flags.value(flag) !== members[0].flags.value(flag)) {
        report(
          at(flag),
          `${nameOf(member)} and ${nameOf(members[0])} differ in ${flag}, which unsettles elections.`,
          {
            remedy: 'Give every member the same value.',
            severity: 'warning',
          },
        );
      }
    }
  }
}

/** kubeadm's own pods, copied from control planes, each list only the members before them. */
function externalMembersOf(cluster: ClusterModel): Program[] {
  const isStacked = cluster.clusterConfig && !cluster.clusterConfig.get('etcd', 'external').exists;
  return isStacked ? [] : membersOf(cluster);
}

export const ETCD_RULES: Rule[] = [
  {
    id: 'etcd-membership',
    severity: 'error',
    breaks:
      'A member is missing from its own initial-cluster or listed under another URL, at which etcd exits; or the founding members disagree and never form one cluster.',
    fix: 'Give every founding member the same initial-cluster, with each name and peer URL once.',
    check(cluster, report) {
      cluster.programsNamed('etcd').forEach((etcd) => checkOwnEntry(cluster, report, etcd));
      checkAgreement(report, externalMembersOf(cluster));
    },
  },
  {
    id: 'etcd-quorum',
    severity: 'error',
    breaks:
      'Fewer than a majority of the listed members have a host, so etcd never elects a leader. An even number of members is a warning: it survives no more failures than one member less.',
    fix: 'Run one, three or five members.',
    check(cluster, report) {
      const members = externalMembersOf(cluster);
      const list = members.find(isFounding)?.flags.get('initial-cluster');
      const listed = new Set(peersIn(list).map(({ name }) => name)).size;
      if (list && cluster.record && members.length <= listed / 2) {
        report(
          list.at,
          `initial-cluster lists ${listed} members, and only ${members.length} of them will run.`,
        );
      }
      const etcd = cluster.clusterConfig?.get('etcd');
      const endpoints = etcd?.get('external', 'endpoints');
      const stacked =
        isWhole(cluster) && !etcd?.get('external').exists ? cluster.controlPlanes.length : 0;
      const count =
        (cluster.record ? members.length : listed) || endpoints?.items.length || stacked;
      const at = (endpoints?.exists ? endpoints : list?.at) ?? etcd;
      if (at && count > 0 && count % 2 === 0) {
        report(
          at,
          `etcd has ${count} members, and survives no more failures than with ${count - 1}.`,
          { severity: 'warning' },
        );
      }
    },
  },
  {
    id: 'etcd-endpoints',
    severity: 'error',
    breaks:
      'The API server dials etcd where no member serves clients: another host, the peer port, or the wrong scheme.',
    fix: "List each member's client URL, such as https://10.0.0.21:2379.",
    check(cluster, report) {
      const external = cluster.clusterConfig?.get('etcd', 'external');
      const members = externalMembersOf(cluster);
      const served = members.flatMap((member) => urlsOf(member, 'advertise-client-urls'));
      const hostOf = (url: string): string | undefined => parseUrl(url)?.host;
      for (const at of external?.get('endpoints').items ?? []) {
        const url = canonicalUrl(at.string ?? '');
        const onHost = served.find((other) => hostOf(other) === hostOf(url));
        if (served.includes(url) || !parseUrl(url)) {
          continue;
        } else if (onHost) {
          report(at, `The etcd endpoint is ${url}, but that member serves clients at ${onHost}.`);
        } else if (url.endsWith(':2380')) {
          report(at, `The etcd endpoint ${url} has the port for peers, not the one for clients.`);
        } else if (url.startsWith('http:') && external?.get('caFile').string) {
          report(at, `The etcd endpoint ${url} is plain http, although certificates are given.`);
        } else if (isWhole(cluster) && served.length > 0) {
          report(at, `No etcd member advertises ${url}.`, { severity: 'warning' });
        }
      }
      const strict = members.find(({ flags }) => goBoolean(flags.value('client-cert-auth')));
      if (external?.exists && strict && !external.get('certFile').exists) {
        report(
          external,
          `${nameOf(strict)} asks for a client certificate, but etcd.external has no certFile.`,
          {
            remedy: 'Set caFile, certFile and keyFile.',
          },
        );
      }
    },
  },
  {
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
          const parsed = (flag: string): NonNullable<ReturnType<typeof parseUrl>>[] =>
            urlsOf(etcd, flag).flatMap((url) => parseUrl(url) ?? []);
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
  },
];
