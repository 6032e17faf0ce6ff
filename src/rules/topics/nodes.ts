import { HOST_PATH } from '../../core/paths';
import { ClusterFile, ClusterModel, Node } from '../model';
import { Setting, settingOf } from '../model/settings';
import { Document, Value } from '../read';
import { Report, Rule } from '../rule';
import { kubeadmInstallsProxy } from './bootstrap-pieces';

function reportShared(
  report: Report,
  nodes: Node[],
  what: string,
  of: (node: Node) => Setting[],
): void {
  const owners = new Map<string, Node>();
  for (const node of nodes) {
    for (const { text, at } of of(node)) {
      const owner = owners.get(text) ?? node;
      owners.set(text, owner);
      if (owner !== node) {
        const { file, line } = owner.document.locate();
        report(at, `The ${what} ${text} is also that of the node in ${file}:${line}.`);
      }
    }
  }
}

function flagSetting(node: Node, name: string): Setting[] {
  const flag = node.kubeletFlags.get(name);
  return flag?.value ? [{ text: flag.value, at: flag.at }] : [];
}

function checkToken(report: Report, init: Node, join: Node): void {
  const tokens = init.document.get('bootstrapTokens').items;
  const at = join.document.get('discovery', 'bootstrapToken', 'token');
  const match = tokens.find((token) => token.get('token').raw === at.raw);
  const usages = match?.get('usages').items.map(({ string }) => string) ?? [];
  const groups = match?.get('groups').items.map(({ string }) => string) ?? [];
  if (!at.exists || tokens.length === 0 || tokens.some((token) => !token.get('token').exists)) {
    return;
  }
  const remedy = 'Leave usages and groups out, and kubeadm sets them.';
  const lacking = ['signing', 'authentication'].find((usage) => !usages.includes(usage));
  if (!match && at.string && tokens.every((token) => token.get('token').string)) {
    report(
      at,
      `The token of ${join.title} is none of the bootstrapTokens, so it must be created before the join.`,
      { severity: 'warning' },
    );
  } else if (
    match &&
    usages.length > 0 &&
    lacking &&
    !join.document.get('discovery', 'tlsBootstrapToken').exists
  ) {
    report(match.get('usages'), `A node joins with this token, but its usages lack ${lacking}.`, {
      remedy,
    });
  } else if (
    match &&
    groups.length > 0 &&
    !groups.includes('system:bootstrappers:kubeadm:default-node-token')
  ) {
    report(
      match.get('groups'),
      "A node joins with this token, but its groups lack kubeadm's default-node-token, which has the rights to join.",
      { remedy, severity: 'warning' },
    );
  }
}

/** The kubelet's and kube-proxy's documents count only when `kubeadm init` applies them. */
function checkNeighbours(cluster: ClusterModel, report: Report, { documents }: ClusterFile): void {
  const find = (kind: string): Document | undefined => documents.find((each) => each.kind === kind);
  const [init, proxy] = [find('InitConfiguration'), find('KubeProxyConfiguration')];
  if (init && proxy && !kubeadmInstallsProxy(cluster)) {
    const message =
      'kubeadm does not install kube-proxy here, so it ignores this KubeProxyConfiguration.';
    report(proxy.get('kind'), message, {
      remedy: 'Remove the document, or stop skipping addon/kube-proxy.',
    });
  } else if (!init && find('JoinConfiguration') && !find('ClusterConfiguration')) {
    for (const ignored of [find('KubeletConfiguration') ?? [], proxy ?? []].flat()) {
      report(
        ignored.get('kind'),
        `\`kubeadm join\` ignores this ${ignored.kind}, and takes the cluster's.`,
      );
    }
  }
}

export const NODE_RULES: Rule[] = [
  {
    id: 'duplicate-node',
    severity: 'error',
    breaks:
      'Two nodes have the same name, address or provider id, or a pool gives one to all its machines. The second cannot join, or takes over the first.',
    fix: 'Give each node its own.',
    check(cluster, report) {
      const { nodes } = cluster;
      reportShared(report, nodes, 'node name', ({ name, registration }) =>
        name ? [{ text: name.toLowerCase(), at: registration.get('name') }] : [],
      );
      reportShared(report, nodes, 'address', ({ addresses }) =>
        addresses.map(({ ip, at }) => ({ text: ip.text, at })),
      );
      reportShared(report, nodes, 'provider-id', (node) => flagSetting(node, 'provider-id'));
      for (const pool of nodes.filter(({ host }) => host?.record?.role === 'pool')) {
        const flags = ['provider-id', 'hostname-override'].flatMap((name) =>
          flagSetting(pool, name),
        );
        const name = pool.name ? [pool.registration.get('name')] : [];
        for (const at of [...name, ...[...pool.addresses, ...flags].map((each) => each.at)]) {
          report(at, `Every machine of the pool ${pool.host?.name} would get this one value.`, {
            remedy: 'Remove it, or name the nodes one by one.',
          });
        }
      }
    },
  },
  {
    id: 'hostname-override',
    severity: 'error',
    breaks:
      'The kubelet registers under another name than its certificate has, and the API server refuses it.',
    fix: 'Remove hostname-override. kubeadm passes nodeRegistration.name to the kubelet.',
    check(cluster, report) {
      for (const node of cluster.nodes) {
        for (const { text, at } of flagSetting(node, 'hostname-override')) {
          if (node.name && text.toLowerCase() !== node.name.toLowerCase()) {
            report(at, `hostname-override is ${text}, but nodeRegistration.name is ${node.name}.`);
          }
        }
      }
    },
  },
  {
    id: 'second-init',
    severity: 'error',
    breaks: 'Two machines run `kubeadm init`, and found two clusters behind one endpoint.',
    fix: 'Give every control plane but the first a JoinConfiguration.',
    check(cluster, report) {
      for (const node of cluster.controlPlanes.filter(({ isInit }) => isInit)) {
        if (node.document.file !== cluster.init?.document.file) {
          report(
            node.document.get('kind'),
            `Both ${cluster.init?.title} and ${node.title} have an InitConfiguration.`,
          );
        }
      }
    },
  },
  {
    id: 'join-credentials',
    severity: 'error',
    breaks:
      "A Join has a certificate key or a token that the first control plane's does not match, or one that may not be used to join. The join hangs or fails.",
    fix: 'Use the token and the certificateKey of the InitConfiguration.',
    check(cluster, report) {
      const { init } = cluster;
      const key = init?.document.get('certificateKey').string;
      for (const join of init ? cluster.nodes.filter(({ isInit }) => !isInit) : []) {
        checkToken(report, init as Node, join);
        const at = join.document.get('controlPlane', 'certificateKey');
        if (key && at.string && at.string.toLowerCase() !== key.toLowerCase()) {
          report(
            at,
            `The certificateKey of ${join.title} is not the one that encrypts the uploaded certificates.`,
          );
        }
      }
    },
  },
  {
    id: 'join-advertise-address',
    severity: 'warning',
    breaks:
      'A joining control plane has no advertise address while another has one. kubeadm takes that of the default route, often the public one, for the API server and etcd.',
    fix: 'Set controlPlane.localAPIEndpoint.advertiseAddress.',
    check(cluster, report) {
      const stated = cluster.controlPlanes.some(({ addresses }) => addresses.length > 0);
      for (const { isInit, apiEndpoint, title } of stated ? cluster.controlPlanes : []) {
        if (!isInit && !apiEndpoint.get('advertiseAddress').raw) {
          report(
            apiEndpoint.get('advertiseAddress'),
            `${title} joins as a control plane with no advertiseAddress.`,
          );
        }
      }
    },
  },
  {
    id: 'ignored-config',
    severity: 'warning',
    breaks:
      "Settings are where kubeadm does not read them: a kubelet or kube-proxy document beside a Join, kube-proxy's while its phase is skipped, or patch files with no patches.directory.",
    fix: 'Put settings for one node in a kubeletconfiguration patch, and name its folder in patches.directory.',
    check(cluster, report) {
      cluster.files.forEach((file) => checkNeighbours(cluster, report, file));
      for (const { document, host, title } of cluster.nodes) {
        const at = document.get('patches', 'directory');
        if (
          host &&
          !at.exists &&
          [...host.files.keys()].some((path) => path.startsWith(`${HOST_PATH.patches}/`))
        ) {
          report(at, `${title} has files in ${HOST_PATH.patches}, but no patches.directory.`);
        }
      }
    },
  },
  {
    id: 'runtime-mismatch',
    severity: 'error',
    breaks:
      "The kubelet and the host's containerd use different cgroup drivers, so pods do not start or keep restarting.",
    fix: "Use cgroupDriver: systemd, and SystemdCgroup = true in containerd's config.",
    check(cluster, report) {
      const drivers = new Map<string, boolean | undefined>();
      for (const kubelet of cluster.programsNamed('kubelet')) {
        const file = kubelet.hosts[0]?.files.get(HOST_PATH.containerdConfig);
        if (!file || !cluster.clusterConfig) {
          continue;
        }
        if (!drivers.has(file.text)) {
          const value = /^\s*SystemdCgroup\s*=\s*(true|false)/m.exec(file.text)?.[1];
          drivers.set(file.text, value === undefined ? undefined : value === 'true');
        }
        const driver = settingOf(kubelet, 'cgroup-driver', 'cgroupDriver');
        const text = driver?.text ?? 'systemd';
        const runtime = drivers.get(file.text);
        if (runtime !== undefined && runtime !== (text === 'systemd')) {
          report(
            driver?.at ?? Value.atLine(file.path, 1),
            `The kubelet's cgroupDriver is ${text}, but containerd has SystemdCgroup = ${runtime}.`,
          );
        }
      }
    },
  },
];
