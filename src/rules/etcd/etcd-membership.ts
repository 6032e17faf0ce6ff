import { Value } from '../../model/read/value';
import { addIfNew } from '../../core/collections';
import { hostPort } from '../../core/address';
import { ClusterModel } from '../../model/cluster';
import { Program } from '../../model/program';
import { PORT } from '../../upstream/defaults';
import { Report, Rule } from '../rule';
import { externalMembersOf, isInitialMember, nameOf, peersIn, urlsOf } from './members';

const SAME_EVERYWHERE = ['heartbeat-interval', 'election-timeout'];

/** What etcd checks of its own entry before it starts. */
function checkOwnEntry(cluster: ClusterModel, report: Report, etcd: Program): void {
  const list = etcd.flags.get('initial-cluster');
  const byKubeadm = etcd.startedBy === 'kubeadm';
  const node = cluster.init;
  const name = etcd.flags.has('name') || !byKubeadm ? nameOf(etcd) : node?.name;
  const byDefault =
    byKubeadm && node?.advertised
      ? [`https://${hostPort(node.advertised.ip.text, PORT.etcdPeer)}`]
      : [];
  const advertise = etcd.flags.get('initial-advertise-peer-urls');
  const advertised = advertise ? urlsOf(etcd, advertise.name) : byDefault;
  const peers = list ? peersIn(list) : byDefault.map((url) => ({ name: node?.name ?? name, url }));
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
      { severity: isNamed ? 'warning' : 'error' },
    );
  }
}

function checkAgreement(report: Report, members: Program[]): void {
  const names = new Set<string>();
  // A member that was added later has a longer list, and the state "existing".
  const [first] = members.filter(isInitialMember);
  const memberList = ({ flags }: Program): string =>
    peersIn(flags.get('initial-cluster'))
      .map(({ name, url }) => `${name}=${url}`)
      .sort()
      .join();
  for (const member of members) {
    const at = (flag: string): Value => member.flags.get(flag)?.at ?? member.at;
    if (!addIfNew(names, nameOf(member))) {
      report(at('name'), `Two etcd members have the name ${nameOf(member)}.`);
    }
    if (first && isInitialMember(member)) {
      const tokens = [first, member].map(({ flags }) => flags.value('initial-cluster-token'));
      const differing =
        memberList(member) !== memberList(first)
          ? 'initial-cluster'
          : tokens[0] !== tokens[1] && 'initial-cluster-token';
      if (differing) {
        report(
          at(differing),
          `${nameOf(member)} and ${nameOf(first)} differ in ${differing}, so they form separate clusters.`,
        );
      }
    }
    for (const flag of SAME_EVERYWHERE) {
      if (member.flags.value(flag) !== members[0].flags.value(flag)) {
        report(
          at(flag),
          `${nameOf(member)} and ${nameOf(members[0])} differ in ${flag}, which unsettles elections.`,
          { remedy: 'Give every member the same value.', severity: 'warning' },
        );
      }
    }
  }
}

export const ETCD_MEMBERSHIP: Rule = {
  id: 'etcd-membership',
  severity: 'error',
  breaks:
    'A member is missing from its own initial-cluster or is listed there under another URL, so etcd exits. Or the initial members disagree, and never form one cluster.',
  fix: 'Give every initial member the same initial-cluster, with each name and peer URL once.',
  check(cluster, report) {
    cluster.programsNamed('etcd').forEach((etcd) => checkOwnEntry(cluster, report, etcd));
    checkAgreement(report, externalMembersOf(cluster));
  },
};
