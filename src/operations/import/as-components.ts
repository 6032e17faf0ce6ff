// The input as single constructs, for files that do not say enough for a `Cluster`.
import { KubeadmInitProps } from '../../constructs/kubeadm/init';
import { KubeadmJoinProps } from '../../constructs/kubeadm/join';
import { NodeOptions } from '../../constructs/kubeadm/options';
import { nonEmpty } from '../../core/data';
import { errorAt } from '../../core/errors';
import { commaList } from '../../model/flags';
import { parseApiEndpoint } from '../../upstream/api-endpoint';
import { Configs, Context } from './documents';
import {
  asOriginal,
  importedNode,
  ImportedNode,
  initOptions,
  joinOptions,
  namesFor,
  UNDESCRIBED_NODE,
} from './node-options';
import { section, without } from './options';
import { ConstructDraft } from './parts';
import { proxyEndpoint, proxyOptions } from './proxy';
import { sharedCorrections, sharedOptions } from './shared-options';

/** `KubeadmJoin` asks for an endpoint even when a file is what finds the cluster. */
const NO_ENDPOINT = 'unused.invalid:6443';

/** The Init, Cluster, Kubelet and KubeProxy documents as a `KubeadmInit`. */
export function asInit(configs: Configs, context: Context): ConstructDraft {
  const { notes } = context;
  const [config, second] = configs.nodes.filter(({ at }) => at.kind === 'InitConfiguration');
  if (second) {
    notes.add('not carried over', 'A KubeadmInit has only one InitConfiguration.', second.at);
  }
  const machine = config ? importedNode(config, context) : UNDESCRIBED_NODE;
  const { kubeadm, kubelet, ...own } = machine.options;
  const node = section(own) && { ...own, name: namesFor([machine], notes)[0] };
  const { clusterConfig, ...shared } = sharedOptions(configs, node, context);
  const { flags, externalCloudProvider } = splitCloudFlag(machine);
  const props: KubeadmInitProps = {
    ...shared,
    node,
    externalCloudProvider,
    etcd: clusterConfig?.etcd,
    kubelet: section({ ...shared.kubelet, ...kubelet, extraArgs: flags }),
    kubeadm: section({ ...kubeadm, ...initOptions(configs, machine, true) }),
    skipKubeProxy: configs.cluster?.data.proxy?.disabled,
    kubeProxyConfig: nonEmpty(configs.proxy?.data),
    clusterConfig: section({ ...clusterConfig, etcd: undefined }),
  };
  if (configs.proxy?.newer) {
    notes.add('not carried over', 'The unknown fields of this document.', configs.proxy.at);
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

function splitCloudFlag({ options }: ImportedNode): {
  flags?: Record<string, string>;
  externalCloudProvider?: true;
} {
  const flags = options.kubelet?.extraArgs;
  return flags?.['cloud-provider'] === 'external'
    ? { flags: section(without(flags, ['cloud-provider'])), externalCloudProvider: true }
    : { flags };
}
