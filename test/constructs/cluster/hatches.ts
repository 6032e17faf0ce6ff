// Every way to set something in a document, other than the option that is named for it.
import { JsonPatch } from 'cdk8s';
import { Cluster, ClusterProps, HostFile } from '../../../src';
import { merge } from '../../../src/core/data';
import { toYaml } from '../../../src/core/yaml';
import { clusterWith, errorsOf, outputOf } from '../../support/synth';

export interface Hatch {
  readonly props?: any;
  readonly then?: (cluster: Cluster) => unknown;
}
export type Hatches = [name: string, hatch: Hatch][];

/** The output of a cluster that synthesizes without an error. */
export function outputThrough({ props, then }: Hatch, base: Partial<ClusterProps> = {}) {
  const cluster = clusterWith(merge(base, props));
  then?.(cluster);
  expect(errorsOf(cluster).map(({ message }) => message)).toEqual([]);
  return outputOf(cluster);
}

/** Adds each top-level field, merged over what the document has there. */
function patchWith(document: any, fields: object) {
  const merged: any = merge(document.toJson(), fields);
  document.addJsonPatch(...Object.keys(fields).map((key) => JsonPatch.add(`/${key}`, merged[key])));
}

const argList = (flags: Record<string, string>) =>
  Object.entries(flags).map(([name, value]) => ({ name, value }));
const appendFlags = (flags: Record<string, string>) =>
  Object.entries(flags).map(([name, value]) => ({
    op: 'add',
    path: '/spec/containers/0/command/-',
    value: `--${name}=${value}`,
  }));

export function inClusterConfiguration(fields: object): Hatches {
  return [
    ['clusterConfig', { props: { clusterConfig: fields } }],
    ['a JSON patch', { then: (cluster) => patchWith(cluster.clusterConfiguration, fields) }],
  ];
}

/** `kind` is `initConfig` for cp-1, and `joinConfig` for any other node. */
export function inNodeConfiguration(node: string, fields: object): Hatches {
  const kind = node === 'cp-1' ? 'initConfig' : 'joinConfig';
  return [
    [kind, { props: { kubeadm: { [kind]: fields } } }],
    ['a JSON patch', { then: (cluster) => patchWith(cluster.nodeConfiguration(node), fields) }],
  ];
}

export function inKubelet(field: string, flag: string, value: unknown): Hatches {
  const fields = { [field]: value };
  const patches = [{ target: 'kubeletconfiguration', type: 'merge', patch: fields }];
  const content = `KUBELET_EXTRA_ARGS=--${flag}=${value}\n`;
  return [
    ['kubelet.config', { props: { kubelet: { config: fields } } }],
    ['kubelet.extraArgs', { props: { kubelet: { extraArgs: { [flag]: `${value}` } } } }],
    ['a JSON patch', { then: (cluster) => patchWith(cluster.kubeletConfiguration, fields) }],
    ['a kubeadm patch', { props: { kubeadm: { patches } } }],
    [
      'a HostFile',
      { then: (cluster) => new HostFile(cluster, 'f', { path: '/etc/default/kubelet', content }) },
    ],
  ];
}

export function inKubeProxy(fields: object): Hatches {
  const editText = ({ kubeProxy }: Cluster) =>
    patchWith(kubeProxy!.configMap, {
      data: { 'config.conf': toYaml(merge(kubeProxy!.configuration.toJson(), fields)) },
    });
  return [
    ['kubeProxy.config', { props: { kubeProxy: { config: fields } } }],
    ['a JSON patch', { then: (cluster) => patchWith(cluster.kubeProxy!.configuration, fields) }],
    ['a patch of the ConfigMap', { then: editText }],
    ['kubeProxyService.config', { props: { kubeProxyService: { config: fields } } }],
    [
      'a JSON patch of the unit',
      {
        props: { kubeProxyService: {} },
        then: (cluster) => patchWith(cluster.kubeProxyService!.configuration, fields),
      },
    ],
  ];
}

const SECTIONS: Record<string, [string, (section: object) => object]> = {
  etcd: ['etcd', (local) => ({ etcd: { local } })],
  'kube-scheduler': ['scheduler', (scheduler) => ({ scheduler })],
  'kube-controller-manager': ['controllerManager', (controllerManager) => ({ controllerManager })],
};

/** Flags of one of kubeadm's static pods. */
export function inStaticPod(target: string, flags: Record<string, string>): Hatches {
  const [option, section] = SECTIONS[target];
  const args = appendFlags(flags).map(({ value }) => value);
  const strategic = { spec: { containers: [{ name: target, args }] } };
  return [
    [`${option}.extraArgs`, { props: { [option]: { extraArgs: flags } } }],
    ...inClusterConfiguration(section({ extraArgs: argList(flags) })),
    [
      'a kubeadm JSON patch',
      { props: { kubeadm: { patches: [{ target, type: 'json', patch: appendFlags(flags) }] } } },
    ],
    ['a strategic patch', { props: { kubeadm: { patches: [{ target, patch: strategic }] } } }],
  ];
}

export const ONE_MEMBER = { etcd: { members: [{ name: 'etcd-1', address: '10.0.0.21' }] } };

/** Flags of the external member etcd-1. */
export function inMember(flags: Record<string, string>): Hatches {
  const ops = appendFlags(flags).map(({ path, value }) => JsonPatch.add(path, value));
  return [
    ['etcd.extraArgs', { props: merge<object>(ONE_MEMBER, { etcd: { extraArgs: flags } }) }],
    [
      'a JSON patch',
      { props: ONE_MEMBER, then: (cluster) => cluster.etcd!.pod('etcd-1').addJsonPatch(...ops) },
    ],
  ];
}
