import { KubeadmInitProps } from '../../constructs/kubeadm/init';
import { KubeadmJoinProps } from '../../constructs/kubeadm/join';
import { KubeadmOptions, NodeOptions } from '../../constructs/kubeadm/options';
import { merge, nonEmpty } from '../../core/data';
import { errorAt } from '../../core/errors';
import { commaList } from '../../model/flags';
import { parseApiEndpoint } from '../../upstream/api-endpoint';
import { Configs, Context } from './documents';
import { asOriginal, importedNode, ImportedNode, initOptions, joinOptions } from './node-options';
import { Notes } from './notes';
import { section, without } from './options';
import { ConstructDraft, Correction } from './parts';
import { proxyEndpoint, proxyOptions } from './proxy';
import { sharedOptions } from './shared-options';

/** `KubeadmJoin` asks for an endpoint even when a file is what finds the cluster. */
const NO_ENDPOINT = 'unused.invalid:6443';

/** The Init, Cluster, Kubelet and KubeProxy documents as a `KubeadmInit`. */
export function asInit(configs: Configs, context: Context): ConstructDraft {
  const [config, second] = configs.nodes.filter(({ at }) => at.kind === 'InitConfiguration');
  if (second) {
    context.notes.add(
      'not carried over',
      'A KubeadmInit has only one InitConfiguration.',
      second.at,
    );
  }
  const machine: ImportedNode = config
    ? importedNode(config, context)
    : { isControlPlane: true, options: { kubeadm: { criSocket: '' } }, rest: {} };
  const { kubeadm, kubelet, ...own } = machine.options;
  const node = section(own) && { ...own, name: namesFor([machine], context.notes)[0] };
  const { clusterConfig, ...shared } = sharedOptions(configs, node, context);
  const { flags, externalCloudProvider } = splitCloudFlag(machine);
  const props: KubeadmInitProps = {
    ...shared,
    node,
    externalCloudProvider,
    etcd: clusterConfig?.etcd,
    kubelet: section({ ...shared.kubelet, ...kubelet, extraArgs: flags }),
    kubeadm: section({ ...kubeadm, ...initOnlyOptions(configs, machine, true) }),
    skipKubeProxy: configs.cluster?.data.proxy?.disabled,
    kubeProxyConfig: nonEmpty(configs.proxy?.data),
    clusterConfig: section({ ...clusterConfig, etcd: undefined }),
  };
  if (configs.proxy?.newer) {
    context.notes.add('not carried over', 'The unknown fields of this document.', configs.proxy.at);
  }
  const original = { target: ['initConfiguration'], wanted: asOriginal(machine) };
  return {
    type: 'KubeadmInit',
    id: 'init',
    props,
    corrections: [original, ...sharedCorrections(configs)],
  };
}

/** Each JoinConfiguration as a `KubeadmJoin`. */
export function asJoins(configs: Configs, context: Context): ConstructDraft[] {
  const machines = configs.nodes
    .filter(({ at }) => at.kind === 'JoinConfiguration')
    .map((config) => importedNode(config, context));
  const names = namesFor(machines, context.notes);
  return machines.map((machine, index) => {
    const stated = machine.rest.discovery?.bootstrapToken?.apiServerEndpoint;
    const endpoint = stated && parseApiEndpoint(stated) ? stated : NO_ENDPOINT;
    if (!stated && !machine.rest.discovery?.file) {
      throw errorAt(
        `${machine.config?.at.locate().file}`,
        'a JoinConfiguration here does not say where the cluster is. Give it discovery.bootstrapToken.apiServerEndpoint, or discovery.file.',
      );
    }
    const { flags, externalCloudProvider } = splitCloudFlag(machine);
    const options = {
      ...machine.options,
      kubelet: section({ extraArgs: flags }),
      kubeadm: section({ ...machine.options.kubeadm, ...joinOptions(machine, endpoint, true) }),
    };
    const isPool = !machine.isControlPlane && options.name === undefined;
    const props: KubeadmJoinProps = {
      kubernetesVersion: context.release.version.text,
      controlPlaneEndpoint: endpoint,
      controlPlane: machine.isControlPlane || undefined,
      externalCloudProvider,
      node: isPool ? undefined : ({ ...options, name: names[index] } as NodeOptions),
      pool: isPool ? section(options) : undefined,
    };
    const corrections = [{ target: ['joinConfiguration'], wanted: asOriginal(machine) }];
    return { type: 'KubeadmJoin', id: names[index], props, corrections };
  });
}

/** The dumps of kube-proxy as a `KubeProxy`, if they say where the API is. */
export function asKubeProxy(configs: Configs, context: Context): ConstructDraft | undefined {
  const controlPlaneEndpoint = proxyEndpoint(configs);
  if (!controlPlaneEndpoint) {
    return undefined;
  }
  const podCidrs = commaList(configs.proxy?.data.clusterCIDR);
  const { options, corrections } = proxyOptions(configs, { podCidrs }, context);
  const props = {
    kubernetesVersion: context.release.version.text,
    controlPlaneEndpoint,
    podCidrs,
    ...options,
  };
  return { type: 'KubeProxy', id: 'kube-proxy', props, corrections };
}

/** The options of `kubeadm init`. In a cluster that runs, only what kubeadm has stored of them. */
export function initOnlyOptions(
  { cluster }: Configs,
  first: ImportedNode,
  founds: boolean,
): KubeadmOptions {
  const options = first.config?.at.kind === 'InitConfiguration' ? initOptions(first.rest) : {};
  const timeout = cluster?.data.apiServer?.timeoutForControlPlane;
  const stored = timeout ? { timeouts: { controlPlaneComponentHealthCheck: timeout } } : undefined;
  return {
    ...options,
    initConfig: section(merge<object>(stored, founds ? options.initConfig : undefined)),
  };
}

export function skipsKubeProxy({ cluster, nodes }: Configs): boolean {
  const phases = nodes.flatMap(({ data }) => data.skipPhases ?? []);
  return (
    cluster?.data.proxy?.disabled ||
    ['addon', 'addon/kube-proxy'].some((each) => phases.includes(each))
  );
}

export function sharedCorrections({ cluster, kubelet }: Configs): Correction[] {
  return [
    { target: ['clusterConfiguration'], wanted: (written) => merge(written, cluster?.newer) },
    { target: ['kubeletConfiguration'], wanted: (written) => merge(written, kubelet?.newer) },
  ];
}

/** Each machine's own name or, where it goes by its host name, one for its folder. */
export function namesFor(machines: readonly ImportedNode[], notes: Notes): string[] {
  const taken = new Set(machines.map(({ options }) => options.name));
  return machines.map(({ options, isControlPlane, config }) => {
    if (options.name !== undefined) {
      return options.name;
    }
    const stem = isControlPlane ? 'control-plane' : 'workers';
    let name = stem;
    for (let count = 2; taken.has(name); count++) {
      name = `${stem}-${count}`;
    }
    taken.add(name);
    const what = config ? 'This node has no name' : 'No file describes a first control plane';
    notes.add(
      'assumed',
      `${what}, so "${name}" names only its folder. The machine keeps its host name.`,
      config?.at,
    );
    return name;
  });
}

function splitCloudFlag({ options }: ImportedNode): {
  flags?: Record<string, string>;
  externalCloudProvider?: true;
} {
  const flags = options.kubelet?.extraArgs;
  return flags?.['cloud-provider'] === 'external'
    ? { flags: section(without(flags, ['cloud-provider'])), externalCloudProvider: true }
    : { flags };
}
