import { posix } from 'node:path';
import { HOST_PATH } from '../../core/paths';
import { ClusterModel, commaList, goBoolean, Program } from '../model';
import { settingOf, settingsOf } from '../model/settings';
import { canonicalHost, isWildcard, parseUrl, Url } from '../model/urls';
import { Report, Rule } from '../rule';

const [CLIENT_PORT, PEER_PORT] = [2379, 2380];

function urlsOf({ flags }: Program, flag: string): Url[] {
  return commaList(flags.value(flag)).flatMap((text) => parseUrl(text) ?? []);
}

/** Whether a listen flag is left to kubeadm, or still covers that address. */
function serves(etcd: Program, flag: string, host: string, port: number): boolean {
  const urls = urlsOf(etcd, flag);
  const covers = (url: Url): boolean =>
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
  if (clients && !isAdvertised && !servers && !serves(etcd, clients.name, loopback, CLIENT_PORT)) {
    report(
      clients.at,
      `listen-client-urls lacks ${loopback} port ${CLIENT_PORT}, where the API server dials etcd.`,
    );
  } else if (
    clients &&
    !isAdvertised &&
    own &&
    !serves(etcd, clients.name, own.text, CLIENT_PORT)
  ) {
    const message = `listen-client-urls lacks ${own.text} port ${CLIENT_PORT}, where kubeadm dials etcd to join and upgrade.`;
    report(clients.at, message, { severity: 'warning' });
  }
  if (
    peers &&
    own &&
    !etcd.flags.has('initial-advertise-peer-urls') &&
    !serves(etcd, peers.name, own.text, PEER_PORT)
  ) {
    const message = `listen-peer-urls lacks ${own.text} port ${PEER_PORT}, which the member advertises to its peers.`;
    report(peers.at, message, { severity: 'warning' });
  }
  if (servers?.value?.includes(`:${PEER_PORT}`) && !clients) {
    report(
      servers.at,
      `etcd-servers has port ${PEER_PORT}, which is for peers and not for clients.`,
    );
  }
}

function checkFounding(cluster: ClusterModel, report: Report, etcd: Program): void {
  const { init } = cluster;
  if (!init) {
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
      'initial-cluster-state is existing, so the first etcd member founds no cluster.',
      options,
    );
  } else if (list && members > 1) {
    report(
      list.at,
      `initial-cluster lists ${members} members, so init waits for a quorum that only joins would bring.`,
      options,
    );
  }
  const sans = etcd.at.get('serverCertSANs').items.map(({ text }) => text ?? '');
  const named = ['localhost', '127.0.0.1', '::1', init.name, init.advertised?.ip.text, ...sans];
  const advertised = etcd.flags.get('advertise-client-urls');
  for (const { host, scheme } of init.name && init.advertised
    ? urlsOf(etcd, 'advertise-client-urls')
    : []) {
    const spellings = [canonicalHost(host), host.replace(/^[^.]+/, '*')];
    if (
      advertised &&
      scheme === 'https' &&
      !isWildcard(host) &&
      !spellings.some((each) => named.includes(each))
    ) {
      report(
        advertised.at,
        `advertise-client-urls has ${host}, which etcd's certificate lacks, so the API server cannot connect.`,
        {
          remedy: 'Add it to etcd.local.serverCertSANs.',
        },
      );
    }
  }
}

function checkKubelets(cluster: ClusterModel, report: Report): void {
  const withoutScheme = (socket: string): string =>
    socket.replace(/^unix:\/\/|\/var(?=\/run)/g, '');
  for (const kubelet of cluster.programsNamed('kubelet')) {
    const pods = kubelet.node?.isControlPlane
      ? settingOf(kubelet, 'pod-manifest-path', 'staticPodPath')
      : undefined;
    if (pods && posix.join(pods.text, '.').replace(/\/$/, '') !== HOST_PATH.staticPods) {
      report(
        pods.at,
        `staticPodPath is ${pods.text}, but kubeadm writes the control plane to ${HOST_PATH.staticPods}.`,
      );
    }
    const endpoint = kubelet.config?.get('containerRuntimeEndpoint');
    const socket = endpoint?.string
      ? kubelet.node?.registration.get('criSocket').string
      : undefined;
    if (endpoint?.string && socket && withoutScheme(socket) !== withoutScheme(endpoint.string)) {
      report(
        endpoint,
        `containerRuntimeEndpoint is ${endpoint.string}, but kubeadm replaces it with the criSocket, ${socket}.`,
        {
          severity: 'warning',
        },
      );
    }
  }
}

export const OVERRIDE_RULES: Rule[] = [
  {
    id: 'stacked-etcd-arguments',
    severity: 'error',
    breaks:
      "Arguments for kubeadm's own etcd take it away from where the API server and kubeadm dial it, or keep the first member from founding the cluster.",
    fix: "Remove the argument, or keep kubeadm's addresses in it.",
    check(cluster, report) {
      for (const etcd of cluster.programsNamed('etcd')) {
        if (etcd.startedBy === 'kubeadm') {
          checkListening(cluster, report, etcd);
          checkFounding(cluster, report, etcd);
        }
      }
    },
  },
  {
    id: 'overridden-default',
    severity: 'error',
    breaks:
      'A setting replaces one that kubeadm relies on: the static pod folder, token authentication for joins or, as warnings, the NodeRestriction plugin and the runtime socket.',
    fix: 'Remove the setting, and kubeadm sets it.',
    check(cluster, report) {
      checkKubelets(cluster, report);
      for (const { flags, startedBy } of cluster.programsNamed('kube-apiserver')) {
        const plugins = flags.get('enable-admission-plugins');
        const kept = flags
          .items('enable-admission-plugins')
          .some(({ item }) => item === 'NodeRestriction');
        if (plugins?.value !== undefined && !kept && startedBy === 'kubeadm') {
          report(
            plugins.at,
            "enable-admission-plugins replaces kubeadm's list, so NodeRestriction is off and any kubelet may change any node.",
            {
              remedy: 'Add NodeRestriction to the list.',
              severity: 'warning',
            },
          );
        }
      }
      for (const { text, at } of settingsOf(
        cluster,
        'kube-apiserver',
        'enable-bootstrap-token-auth',
      )) {
        const joining = cluster.nodes.find(
          ({ document }) => document.get('discovery', 'bootstrapToken').exists,
        );
        if (joining && goBoolean(text) === false) {
          report(
            at,
            `enable-bootstrap-token-auth is off, but ${joining.title} joins with a token.`,
          );
        }
      }
    },
  },
];
