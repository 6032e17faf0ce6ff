import { Waiver } from '../../core/finding';
import { HelmOptions } from '../../synth/helm-download';
import { HostOptions } from '../../synth/host/options';
import { ArgoCdInstallOptions } from '../argocd/install';
import { CloudControllerManagerOptions, CloudProvider } from '../cloud';
import { DnsOptions } from '../dns/options';
import { EtcdOptions } from '../etcd/options';
import { KubeProxyOptions, KubeProxyServiceOptions } from '../kube-proxy/options';
import { NodeOptions, SharedClusterOptions } from '../kubeadm/options';
import { Cni, KubeVipOptions } from '../network';
import { SecurityOptions } from '../security/options';

/** Makes the metrics of etcd, kube-proxy, the controller-manager and the scheduler reachable. */
export interface MonitoringOptions {
  /**
   * The addresses, CIDRs and host names that may read them; the firewall drops the rest. For a
   * scraper in the cluster, give the pod range and the nodes' range.
   */
  readonly sources: string[];
}

/** Properties of `Cluster`. */
export interface ClusterProps extends SharedClusterOptions {
  /** The control planes. Until `initialized` is set, the first is the init node. */
  readonly controlPlane: NodeOptions[];
  /**
   * Workers that have names of their own. See also `addNodePool`.
   *
   * @default - none
   */
  readonly workers?: NodeOptions[];
  /**
   * Set this once the cluster runs. Every control plane then gets a JoinConfiguration, so that a
   * replaced machine cannot create a second cluster.
   *
   * @default false
   */
  readonly initialized?: boolean;
  /**
   * Whether a timer on each control plane renews kubeadm's certificates once a third of their
   * validity is left, and restarts the pods that use them. The hosts take turns.
   *
   * @default true
   */
  readonly renewCertificates?: boolean;
  /**
   * etcd. For one that something else runs, set `clusterConfig.etcd.external` instead.
   *
   * @default - kubeadm runs a member on each control plane
   */
  readonly etcd?: EtcdOptions;
  /**
   * kube-proxy as a DaemonSet.
   *
   * @default - in iptables mode, unless the CNI or kubeProxyService takes its place
   */
  readonly kubeProxy?: KubeProxyOptions;
  /**
   * kube-proxy as a systemd unit on each node, instead of the DaemonSet.
   *
   * @default - the DaemonSet
   */
  readonly kubeProxyService?: KubeProxyServiceOptions;
  /**
   * CoreDNS as part of the manifests. `{}` is enough, and takes over the one that kubeadm installed.
   *
   * @default - kubeadm installs and upgrades its own
   */
  readonly dns?: DnsOptions;
  /**
   * The cloud whose controller initializes the nodes.
   *
   * @default - none
   */
  readonly cloud?: CloudProvider;
  /**
   * Settings of the cloud's controller.
   *
   * @default - the cloud's own
   */
  readonly cloudControllerManager?: CloudControllerManagerOptions;
  /**
   * The pod network.
   *
   * @default - you install your own
   */
  readonly cni?: Cni;
  /**
   * Installs Argo CD at first boot, which then syncs this cluster from git.
   *
   * @default - you install it
   */
  readonly argoCd?: ArgoCdInstallOptions;
  /**
   * The Helm program that the init node downloads to install add-ons.
   *
   * @default - a pinned release, from Helm's own site
   */
  readonly helm?: HelmOptions;
  /**
   * Keeps the API's address on a healthy control plane.
   *
   * @default - the endpoint is a load balancer that you run
   */
  readonly kubeVip?: KubeVipOptions;
  /**
   * How every machine is prepared. The `host` of a node, pool or etcd member is merged over it.
   *
   * @default - packages, kernel settings and containerd for Debian and Ubuntu
   */
  readonly hosts?: HostOptions;
  /**
   * Hardening, audit logs, encryption at rest and OIDC.
   *
   * @default - no profiling, and modern ciphers
   */
  readonly security?: SecurityOptions;
  /**
   * Who may read the components' metrics.
   *
   * @default - only each host itself
   */
  readonly monitoring?: MonitoringOptions;
  /**
   * Names that you give to routed networks. Clusters that share one must not have overlapping ranges.
   *
   * @default - none
   */
  readonly connectedNetworks?: string[];
  /**
   * Rules that do not apply to this cluster, each with its reason.
   *
   * @default - none
   */
  readonly waivers?: Waiver[];
}
