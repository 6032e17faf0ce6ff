import { ClusterProps } from '../../constructs/cluster/props';
import { NodeOptions, SharedClusterOptions } from '../../constructs/kubeadm/options';
import { hostPort, parseIp } from '../../core/address';
import { merge, nonEmpty } from '../../core/data';
import { isLoopback } from '../../model/urls';
import { parseApiEndpoint } from '../../upstream/api-endpoint';
import { PORT } from '../../upstream/defaults';
import { factsOf } from '../../upstream/minors';
import { Configs, Context } from './documents';
import { hoist } from './hoist';
import { DUMP_COMMAND } from './input';
import { withListedNodes } from './node-list';
import {
  asOriginal,
  clusterTimeouts,
  importedNode,
  ImportedNode,
  initOptions,
  joinOptions,
  namesFor,
  UNDESCRIBED_NODE,
} from './node-options';
import { section } from './options';
import { ConstructDraft, Correction } from './parts';
import { proxyEndpoint, proxyOptions } from './proxy';
import { etcdOptions, sharedCorrections, sharedOptions } from './shared-options';

/** The input as a `Cluster`, or the reason why it cannot be one. */
export function asCluster(id: string, configs: Configs, context: Context): ConstructDraft | string {
  const { input, notes } = context;
  if (!configs.cluster && configs.nodes[0]?.at.kind !== 'InitConfiguration') {
    return 'there is no ClusterConfiguration or InitConfiguration';
  }
  const machines = machinesOf(configs, context);
  const names = namesFor(machines, notes);
  const first = { ...machines[0].options, name: names[0] };
  const shared = sharedOptions(configs, first, context);
  const advertiseAddress = first.advertiseAddress ?? first.address;
  const isAlone = !machines[1]?.isControlPlane;
  const endpoint =
    shared.controlPlaneEndpoint ??
    (isAlone &&
      advertiseAddress &&
      hostPort(advertiseAddress, first.apiServerPort ?? PORT.apiServer));
  if (!endpoint) {
    return isAlone
      ? 'nothing says where the API is: there is no controlPlaneEndpoint, advertiseAddress or node list'
      : 'there are several control planes and no controlPlaneEndpoint';
  }

  const runsInit = !input.isRunning;
  const nodes = hoist(
    machines.map((machine, index): NodeOptions => {
      const joining = index === 0 && runsInit ? {} : joinOptions(machine, endpoint, false);
      const kubeadm = section({ ...machine.options.kubeadm, ...joining });
      return { ...machine.options, name: names[index], kubeadm };
    }),
  );
  const isPool = (index: number): boolean =>
    !machines[index].isControlPlane && !machines[index].options.name;
  const etcd = etcdOptions(shared.clusterConfig?.etcd);
  const proxy = kubeProxyOf(configs, shared, advertiseAddress, context);
  const { clusterConfig, kubelet, ...settings } = shared;
  const init = initOptions(configs, machines[0], runsInit);
  const skipped = init.skipInitPhases?.filter((phase) => phase !== 'addon/kube-proxy');
  const joinConfig = merge<object>(
    factsOf(context.release.version).kubeadmApi === 'v1beta4'
      ? clusterTimeouts(configs)
      : undefined,
    nodes.shared.kubeadm?.joinConfig,
  );
  const props: ClusterProps = {
    // The app is printed in this order.
    ...{ kubernetesVersion: settings.kubernetesVersion, initialized: input.isRunning || undefined },
    ...settings,
    controlPlane: nodes.own.filter((_, index) => machines[index].isControlPlane),
    workers: nonEmpty(
      nodes.own.filter((_, index) => !machines[index].isControlPlane && !isPool(index)),
    ),
    etcd: etcd.options,
    kubelet: section({ ...kubelet, ...nodes.shared.kubelet }),
    kubeadm: section({
      ...nodes.shared.kubeadm,
      ...init,
      skipInitPhases: nonEmpty(skipped),
      joinConfig: nonEmpty(joinConfig),
    }),
    clusterConfig: section({ ...clusterConfig, etcd: etcd.rest }),
    ...proxy.props,
    security: { profile: 'none' },
    hosts: { installPackages: false, configureKernel: false, configureContainerd: false },
  };
  noteMissing(configs, context);
  noteNextSteps(machines, context);
  noteEncryption(props, context);
  return {
    type: 'Cluster',
    id,
    props,
    pools: nodes.own.flatMap(({ name, ...options }, index) =>
      isPool(index) ? [[name, options]] : [],
    ),
    corrections: [
      ...sharedCorrections(configs),
      ...machines.map((each, index) => ({
        target: { node: names[index] },
        wanted: asOriginal(each),
      })),
      ...proxy.corrections.map((each) => ({
        ...each,
        target: ['kubeProxy', ...(each.target as string[])],
      })),
    ],
  };
}

/** The control planes first, of which there is at least one. */
function machinesOf(configs: Configs, context: Context): ImportedNode[] {
  const { input, notes } = context;
  const described = configs.nodes.map((config) => importedNode(config, context));
  const all = withListedNodes(described, input.nodes, notes);
  const controlPlanes = all.filter(({ isControlPlane }) => isControlPlane);
  const hasInitNode = controlPlanes[0]?.config?.at.kind === 'InitConfiguration';
  if (input.isRunning ? controlPlanes.length === 0 : !hasInitNode) {
    controlPlanes.unshift(UNDESCRIBED_NODE);
  }
  const laterInits = configs.nodes.slice(1).filter(({ at }) => at.kind === 'InitConfiguration');
  for (const { at } of laterInits) {
    notes.add('changed', 'A cluster has only one init node, so this one joins it.', at);
  }

  // With no controlPlaneEndpoint, kubeadm points kube-proxy at the one API server.
  const api = parseApiEndpoint(proxyEndpoint(configs));
  const isAddress = api && parseIp(api.host) && !isLoopback(api.host);
  const hasEndpoint = configs.cluster?.data.controlPlaneEndpoint;
  if (isAddress && !hasEndpoint && controlPlanes.length === 1 && !hasInitNode) {
    const [{ options, ...only }] = controlPlanes;
    const advertiseAddress = api.host === options.address ? undefined : api.host;
    const apiServerPort = api.port === PORT.apiServer ? undefined : api.port;
    controlPlanes[0] = { ...only, options: { ...options, advertiseAddress, apiServerPort } };
  }
  return [...controlPlanes, ...all.filter(({ isControlPlane }) => !isControlPlane)];
}

function skipsKubeProxy({ cluster, nodes }: Configs): boolean {
  const phases = nodes.flatMap(({ data }) => data.skipPhases ?? []);
  return (
    cluster?.data.proxy?.disabled ||
    ['addon', 'addon/kube-proxy'].some((each) => phases.includes(each))
  );
}

function kubeProxyOf(
  configs: Configs,
  { podCidrs = [], imageMirror, clusterConfig }: SharedClusterOptions,
  advertiseAddress: string | undefined,
  context: Context,
): { props: Pick<ClusterProps, 'kubeProxy' | 'skipKubeProxy'>; corrections: Correction[] } {
  const { input, notes } = context;
  const kubeProxy = { mode: 'off' } as const;
  if (skipsKubeProxy(configs) && !(configs.proxy && input.daemonSet)) {
    const at = configs.proxy?.at ?? input.daemonSet;
    if (at) {
      notes.add(
        'not carried over',
        'kubeadm is told to skip kube-proxy, so the app runs none. To take over one that runs, give the dumps of both its ConfigMap and its DaemonSet.',
        at,
      );
    }
    return { props: { kubeProxy }, corrections: [] };
  }
  if (input.isRunning && !configs.proxy) {
    notes.add(
      'not carried over',
      `kube-proxy, whose ConfigMap is not among the files. It stays kubeadm's, and the app does not touch it. To take it over, import the output of "${DUMP_COMMAND}".`,
    );
    return { props: { kubeProxy, skipKubeProxy: false }, corrections: [] };
  }
  const facts = {
    podCidrs,
    advertiseAddress,
    imageMirror,
    imageRepository: clusterConfig?.imageRepository,
  };
  const { options, corrections } = proxyOptions(configs, facts, context);
  if (input.isRunning && !skipsKubeProxy(configs)) {
    notes.add(
      'to do',
      'Before the next "kubeadm upgrade", run "kubeadm-phase upload-config kubeadm" on a control plane, so that kubeadm knows to leave kube-proxy alone. Upgrades to 1.31 or older overwrite it as long as its ConfigMap is named kube-proxy.',
    );
  }
  return { props: { kubeProxy: options }, corrections };
}

function noteMissing({ cluster, kubelet }: Configs, { input, notes }: Context): void {
  if (!cluster) {
    notes.add('assumed', "There is no ClusterConfiguration, so the app has kubeadm's defaults.");
  }
  if (input.isRunning && !kubelet) {
    notes.add(
      'assumed',
      "The kubelets have kubeadm's defaults: kubelet-config is not among the files.",
    );
  }
  if (input.isRunning && input.nodes.length === 0) {
    notes.add('not carried over', 'The nodes. Give the output of "kubectl get nodes -o yaml" too.');
  }
}

function noteNextSteps(machines: readonly ImportedNode[], { input, notes }: Context): void {
  notes.add(
    'not carried over',
    "The CNI, any cloud controller, and how the machines are prepared: kubeadm's files do not say. The app leaves them alone, and has hardening off. See the options cni, cloud, hosts and security.",
  );
  const withCa =
    'give the cluster\'s own CA to "cdk8s-kubeadm secrets", with --ca-cert and --ca-key';
  if (input.isRunning) {
    notes.add('to do', `Before a new node can join, ${withCa}.`);
  } else {
    notes.add(
      'assumed',
      `The cluster does not run yet, so the first control plane is its init node. If it runs, set initialized: true, and ${withCa}.`,
    );
  }
  if (machines.some(({ rest }) => rest.discovery?.bootstrapToken?.caCertHashes)) {
    notes.add(
      'changed',
      'Joining nodes trust the CA of the secrets file, in place of caCertHashes.',
    );
  }
}

function noteEncryption({ apiServer }: ClusterProps, { notes }: Context): void {
  const file = apiServer?.extraArgs?.['encryption-provider-config'];
  if (file !== undefined) {
    notes.add(
      'to do',
      `The cluster encrypts its data with the keys in ${file}, which the app lacks. Without them, a snapshot of etcd cannot be restored. Describe that file as docs/guides/import.md says.`,
    );
  }
}
