import { isDeepStrictEqual } from 'node:util';
import { parseIp } from '../../core/address';
import { HOST_PATH } from '../../core/paths';
import { ClusterModel, commaList, Node, ProgramName } from '../model';
import { Setting, settingOf } from '../model/settings';
import { isLoopback, isWildcard, parseUrl } from '../model/urls';
import { Value } from '../read';
import { Report, Rule } from '../rule';

/** Flags whose value can be right for one machine only. */
const OWN_ADDRESS_FLAGS: [ProgramName, string[]][] = [
  ['kube-apiserver', ['advertise-address', 'bind-address']],
  ['kube-controller-manager', ['bind-address']],
  ['kube-scheduler', ['bind-address']],
  [
    'etcd',
    [
      'listen-client-urls',
      'listen-peer-urls',
      'listen-metrics-urls',
      'advertise-client-urls',
      'initial-advertise-peer-urls',
    ],
  ],
];
const OWN_ADDRESS_FIELDS: [string, string[]][] = [
  ['KubeletConfiguration', ['address', 'healthzBindAddress']],
  ['KubeProxyConfiguration', ['bindAddress', 'metricsBindAddress', 'healthzBindAddress']],
];

function isOneMachines(host: string | undefined): host is string {
  return host !== undefined && !isLoopback(host) && !isWildcard(host);
}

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

function checkSharedFlags(cluster: ClusterModel, report: Report): void {
  for (const [name, flagNames] of OWN_ADDRESS_FLAGS) {
    for (const { flags, startedBy } of cluster.programsNamed(name)) {
      for (const flag of startedBy === 'kubeadm' ? flags.all : []) {
        const hosts = commaList(flag.value).map(
          (item) => parseUrl(item)?.host ?? parseIp(item)?.text,
        );
        const host = flagNames.includes(flag.name) ? hosts.find(isOneMachines) : undefined;
        const isMemberName = name === 'etcd' && ['name', 'initial-cluster'].includes(flag.name);
        // Every API server may advertise a load balancer, though none can bind its address.
        const isShared =
          flag.name === 'advertise-address' &&
          !cluster.controlPlanes.some((node) => node.advertised?.ip.text === host);
        if ((host && !isShared) || isMemberName) {
          report(
            flag.at,
            `${flag.name} of ${name} has ${host ?? flag.value}, which fits one machine, but all control planes share these arguments.`,
          );
        }
      }
    }
  }
}

function checkSharedFields(cluster: ClusterModel, report: Report): void {
  for (const [kind, fields] of OWN_ADDRESS_FIELDS) {
    const shared = cluster
      .configsOf(kind)
      .filter((config) =>
        kind === 'KubeletConfiguration'
          ? config === cluster.kubeletConfig
          : cluster
              .programsNamed('kube-proxy')
              .some((proxy) => proxy.config === config && proxy.startedBy !== 'host'),
      );
    for (const config of shared) {
      const addresses = fields
        .map((field) => config.get(field))
        .filter(({ string = '' }) =>
          isOneMachines(parseIp(string)?.text ?? parseUrl(`http://${string}`)?.host),
        );
      const names = ['providerID', 'hostnameOverride'].map((field) => config.get(field));
      // kubeadm's DaemonSet overrides the name with a flag.
      const isOverridden = (at: Value): boolean =>
        at.key === 'hostnameOverride' &&
        cluster
          .programsNamed('kube-proxy')
          .every(
            ({ startedBy, flags }) => startedBy === 'kubeadm' || flags.has('hostname-override'),
          );
      for (const at of [
        ...addresses,
        ...names.filter((name) => name.string && !isOverridden(name)),
      ]) {
        report(
          at,
          `${at.field} is ${at.string}, which fits one machine, but all nodes share this ${kind}.`,
        );
      }
    }
  }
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

/** The first place at which two documents differ. */
function difference(a: Value, b: Value): Value {
  const keys = [...b.entries, ...a.entries].map(({ key }) => key);
  const key = keys.find((each) => !isDeepStrictEqual(a.get(each).raw, b.get(each).raw));
  return key === undefined ? b : difference(a.get(key), b.get(key));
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
    id: 'node-value-in-shared-config',
    severity: 'error',
    breaks:
      "One machine's address or name is in settings that several machines share. The others cannot bind it, or pose as the first.",
    fix: "Remove it and kubeadm fills in each machine's own. Or use 0.0.0.0, or a patch for each node.",
    check(cluster, report) {
      if (cluster.controlPlanes.length > 1) {
        checkSharedFlags(cluster, report);
      }
      if (cluster.nodes.length > 1) {
        checkSharedFields(cluster, report);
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
      'Settings are where kubeadm does not read them: a kubelet or kube-proxy document beside a Join, or patch files with no patches.directory.',
    fix: 'Put settings for one node in a kubeletconfiguration patch, and name its folder in patches.directory.',
    check(cluster, report) {
      for (const { isInit, document, host, title } of cluster.nodes) {
        const { documents } = cluster.fileOf(document);
        if (!isInit && !documents.some(({ kind }) => /^(Init|Cluster)Configuration$/.test(kind))) {
          for (const other of documents.filter(({ kind }) =>
            /^Kube(let|Proxy)Configuration$/.test(kind),
          )) {
            report(
              other.get('kind'),
              `\`kubeadm join\` ignores this ${other.kind}, and takes the cluster's.`,
            );
          }
        }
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
    id: 'cluster-config-differs',
    severity: 'warning',
    breaks:
      'Two control planes have different copies of the ClusterConfiguration. A join or an upgrade uses the one in the cluster.',
    fix: 'Keep one ClusterConfiguration, and put what differs by node in patches.',
    check(cluster, report) {
      const [first, ...others] = cluster.clusterConfigs;
      for (const other of others) {
        if (other.file !== first.file && !isDeepStrictEqual(first.raw, other.raw)) {
          const at = difference(first, other);
          report(at, `${at.field} differs from the ClusterConfiguration in ${first.file}.`);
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
