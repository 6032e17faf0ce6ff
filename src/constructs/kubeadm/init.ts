import { Construct } from 'constructs';
import type { kubeadm, kubeproxy } from '../../../imports';
import { assemblyOf } from '../../synth/assemblies';
import { ConfigDocument } from '../../synth/document';
import { requirePlace, requireProps } from '../../synth/options/check';
import { ClusterDocuments } from './cluster-documents';
import { networkingOf } from './networking';
import { KubeadmNode, sharedKubeletFlags } from './node';
import { NodeOptions, SharedClusterOptions } from './options';

/** Properties of `KubeadmInit`. */
export interface KubeadmInitProps extends SharedClusterOptions {
  /**
   * The first control plane.
   *
   * @default - named by its host name, with its files under the id of this construct
   */
  readonly node?: NodeOptions;
  /**
   * Where the data is kept. For an `EtcdCluster`, pass `{ external: etcd.connection }`.
   *
   * @default - kubeadm's stacked etcd
   */
  readonly etcd?: kubeadm.Etcd;
  /**
   * Whether a cloud-controller-manager initializes the node.
   *
   * @default false
   */
  readonly externalCloudProvider?: boolean;
  /**
   * The KubeProxyConfiguration of the kube-proxy that kubeadm itself installs. A `KubeProxy` or
   * `KubeProxyService` in the same chart replaces that kube-proxy, and takes its own `config`.
   *
   * @default - kubeadm's defaults
   */
  readonly kubeProxyConfig?: kubeproxy.KubeProxyConfiguration;
}

/** The file with which `kubeadm init` creates a cluster: its Init, Cluster and Kubelet documents. */
export class KubeadmInit extends Construct {
  /** The InitConfiguration, for patches. */
  public readonly initConfiguration: ConfigDocument;
  /** The ClusterConfiguration, for patches. */
  public readonly clusterConfiguration: ConfigDocument;
  /** The KubeletConfiguration that every node of the cluster gets, for patches. */
  public readonly kubeletConfiguration: ConfigDocument;

  constructor(scope: Construct, id: string, props: KubeadmInitProps) {
    super(...requirePlace('KubeadmInit', scope, id));
    props = requireProps(this, 'KubeadmInitProps', props);
    const assembly = assemblyOf(this);
    const networking = networkingOf(this, props, props.node);
    const shared = new ClusterDocuments(this, assembly, props, networking, props.etcd);
    const context = {
      place: this,
      assembly,
      version: shared.version,
      kubeadm: props.kubeadm,
      kubeletFlags: sharedKubeletFlags(this, props.kubelet, props.externalCloudProvider),
    };
    const hostName = props.node ? props.node.name : id;
    const node = new KubeadmNode(context, 'node.', hostName, 'control-plane', props.node ?? {});
    const proxy = props.kubeProxyConfig && {
      apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
      kind: 'KubeProxyConfiguration',
      ...props.kubeProxyConfig,
    };

    this.initConfiguration = node.init(shared, proxy ? [proxy] : []);
    this.clusterConfiguration = shared.cluster;
    this.kubeletConfiguration = shared.kubelet;
  }
}
