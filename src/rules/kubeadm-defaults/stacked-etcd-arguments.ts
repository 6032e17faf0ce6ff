import { httpUrlsOf } from '../etcd/members';
import { ClusterModel } from '../../model/cluster';
import { commaList } from '../../model/flags';
import { Program } from '../../model/program';
import { canonicalHost, HttpUrl, isWildcard } from '../../model/urls';
import { PORT } from '../../upstream/defaults';
import { Report, Rule } from '../rule';

/** Whether a listen flag is left to kubeadm, or still covers that address. */
function serves(etcd: Program, flag: string, host: string, port: number): boolean {
  const urls = httpUrlsOf(etcd, flag);
  const covers = (url: HttpUrl): boolean =>
    isWildcard(url.host) || canonicalHost(url.host).replace('localhost', '127.0.0.1') === host;
  return urls.length === 0 || urls.some((url) => url.port === port && covers(url));
}

function checkListening(cluster: ClusterModel, report: Report, etcd: Program): void {
  const own = cluster.init?.advertised?.ip;
  const loopback = own?.family === 'IPv6' ? '::1' : '127.0.0.1';
  const servers = cluster.programsNamed('kube-apiserver')[0]?.flags.get('etcd-servers');
  const clients = etcd.flags.get('listen-client-urls');
  const peers = etcd.flags.get('listen-peer-urls');
  const isAdvertised = etcd.flags.has('advertise-client-urls');
  if (
    clients &&
    !isAdvertised &&
    !servers &&
    !serves(etcd, clients.name, loopback, PORT.etcdClient)
  ) {
    report(
      clients.at,
      `listen-client-urls lacks ${loopback} port ${PORT.etcdClient}, where the API server dials etcd.`,
    );
  } else if (
    clients &&
    !isAdvertised &&
    own &&
    !serves(etcd, clients.name, own.text, PORT.etcdClient)
  ) {
    const message = `listen-client-urls lacks ${own.text} port ${PORT.etcdClient}, where kubeadm dials etcd to join and upgrade.`;
    report(clients.at, message, { severity: 'warning' });
  }
  if (
    peers &&
    own &&
    !etcd.flags.has('initial-advertise-peer-urls') &&
    !serves(etcd, peers.name, own.text, PORT.etcdPeer)
  ) {
    const message = `listen-peer-urls lacks ${own.text} port ${PORT.etcdPeer}, which the member advertises to its peers.`;
    report(peers.at, message, { severity: 'warning' });
  }
  if (servers?.value?.includes(`:${PORT.etcdPeer}`) && !clients) {
    report(
      servers.at,
      `etcd-servers has port ${PORT.etcdPeer}, which is for peers and not for clients.`,
    );
  }
}

function checkFirstMember(cluster: ClusterModel, report: Report, etcd: Program): void {
  if (!cluster.init) {
    return;
  }
  const list = etcd.flags.get('initial-cluster');
  const state = etcd.flags.get('initial-cluster-state');
  const members = new Set(commaList(list?.value).map((item) => item.split('=')[0])).size;
  // Before kubeadm could join control planes, people ran init on each with these flags.
  const options = {
    severity: 'warning',
    remedy: 'Remove it. `kubeadm join` adds each member.',
  } as const;
  if (state?.value === 'existing') {
    report(
      state.at,
      'initial-cluster-state is existing, so the first etcd member creates no cluster.',
      options,
    );
  } else if (list && members > 1) {
    report(
      list.at,
      `initial-cluster lists ${members} members, so init waits for a quorum that only joins would bring.`,
      options,
    );
  }
}

function checkCertificate({ init }: ClusterModel, report: Report, etcd: Program): void {
  const advertised = etcd.flags.get('advertise-client-urls');
  if (!advertised || !init?.name || !init.advertised) {
    return;
  }
  const sans = etcd.at.get('serverCertSANs').items.map(({ text }) => text ?? '');
  const names = ['localhost', '127.0.0.1', '::1', init.name, init.advertised.ip.text, ...sans];
  for (const { host, scheme } of httpUrlsOf(etcd, advertised.name)) {
    const isNamed =
      names.includes(canonicalHost(host)) || names.includes(host.replace(/^[^.]+/, '*'));
    if (scheme === 'https' && !isWildcard(host) && !isNamed) {
      const message = `advertise-client-urls has ${host}, which etcd's certificate lacks, so the API server cannot connect.`;
      report(advertised.at, message, { remedy: 'Add it to etcd.local.serverCertSANs.' });
    }
  }
}

export const STACKED_ETCD_ARGUMENTS: Rule = {
  id: 'stacked-etcd-arguments',
  severity: 'error',
  breaks:
    'The extraArgs of the stacked etcd make it unreachable for the API server or kubeadm, or keep its first member from creating the cluster.',
  fix: "Remove the argument, or keep kubeadm's addresses in it.",
  check(cluster, report) {
    for (const etcd of cluster.programsNamed('etcd')) {
      if (etcd.startedBy === 'kubeadm') {
        checkListening(cluster, report, etcd);
        checkFirstMember(cluster, report, etcd);
        checkCertificate(cluster, report, etcd);
      }
    }
  },
};
