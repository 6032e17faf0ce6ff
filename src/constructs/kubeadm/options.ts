import type { kubeadm, kubelet } from '../../../imports';
import { HostOptions } from '../../synth/host/options';
import { HostMount } from '../../upstream/mount';

/** Keeps pods that do not tolerate it off a node. */
export interface NodeTaint {
  /** The key, such as `example.com/dedicated`. */
  readonly key: string;
  /**
   * The value.
   *
   * @default - none
   */
  readonly value?: string;
  /** What happens to pods that do not tolerate it. */
  readonly effect: 'NoSchedule' | 'PreferNoSchedule' | 'NoExecute';
}

/** Settings of a kubelet. */
export interface KubeletOptions {
  /**
   * Fields of its KubeletConfiguration. Those of a node or pool are merged over the cluster's.
   *
   * @default - kubeadm's defaults
   */
  readonly config?: kubelet.KubeletConfiguration;
  /**
   * Flags by name, without dashes. kubeadm cannot pass on spaces, quotes, `\` or `$`.
   *
   * @default - none
   */
  readonly extraArgs?: Record<string, string>;
}

/** A change that kubeadm makes to something that it generates, at init, join and upgrade. */
export interface KubeadmPatch {
  /** What is patched. */
  readonly target:
    | 'etcd'
    | 'kube-apiserver'
    | 'kube-controller-manager'
    | 'kube-scheduler'
    | 'kubeletconfiguration'
    | 'corednsdeployment'
    | 'kubeproxydaemonset';
  /**
   * How it is applied.
   *
   * @default "strategic"
   */
  readonly type?: 'strategic' | 'merge' | 'json';
  /** A partial object or, for the type `json`, a list of operations. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- jsii's type for free-form data
  readonly patch: any;
}

/** How kubeadm runs on a node. */
export interface KubeadmOptions {
  /**
   * Phases that `kubeadm init` leaves out, such as `addon/coredns`.
   *
   * @default - only those of kube-proxy and CoreDNS, where the library installs them instead
   */
  readonly skipInitPhases?: string[];
  /**
   * Phases that `kubeadm join` leaves out, such as `control-plane-prepare/download-certs`.
   *
   * @default - none
   */
  readonly skipJoinPhases?: string[];
  /**
   * Preflight checks that only warn, such as `NumCPU`, in `kubeadm init`, `join` and `upgrade`.
   *
   * @default - none
   */
  readonly ignorePreflightErrors?: string[];
  /**
   * When kubeadm pulls the control plane's images.
   *
   * @default "IfNotPresent"
   */
  readonly imagePullPolicy?: 'Always' | 'IfNotPresent' | 'Never';
  /**
   * The socket of the container runtime. With an empty string, kubeadm looks for one on the host.
   *
   * @default "unix:///run/containerd/containerd.sock"
   */
  readonly criSocket?: string;
  /**
   * How long the shared bootstrap token lasts, such as `2h`. A pool's `joinTokens` do not expire.
   *
   * @default "24h"
   */
  readonly tokenTtl?: string;
  /**
   * Hashes of the CAs that a joining node trusts, each as `sha256:<hex>`.
   *
   * @default - the hash that `render` derives from the secrets file
   */
  readonly caCertHashes?: string[];
  /**
   * Patches, applied in this order. A worker gets only those for its kubelet.
   *
   * @default - none
   */
  readonly patches?: KubeadmPatch[];
  /**
   * Fields merged into the InitConfiguration, in v1beta4's shape. Lists of strings and of named
   * entries are added to.
   *
   * @default - none
   */
  readonly initConfig?: kubeadm.InitConfiguration;
  /**
   * Fields merged into the JoinConfiguration, in the same way.
   *
   * @default - none
   */
  readonly joinConfig?: kubeadm.JoinConfiguration;
}

/** How a machine finds its own address when it first boots. Give one of the two. */
export interface AddressSource {
  /**
   * A range of the cluster's primary family, in which the machine has exactly one address.
   *
   * @default - the address is found by interfaceName
   */
  readonly cidr?: string;
  /**
   * An interface that has exactly one address of each of the cluster's families.
   *
   * @default - the address is found by cidr
   */
  readonly interfaceName?: string;
}

/** Machines that share one set of files and are named by their host names. */
export interface NodePoolOptions {
  /**
   * In a Cluster: where the machine finds the address of its Node and of its API server.
   *
   * @default - the node's address, or else that of its default route
   */
  readonly addressFrom?: AddressSource;
  /**
   * Labels that the node registers with.
   *
   * @default - none
   */
  readonly labels?: Record<string, string>;
  /**
   * Taints that the node registers with. An empty list lets a control plane run any pod.
   *
   * @default - the control-plane taint on a control plane, otherwise none
   */
  readonly taints?: NodeTaint[];
  /**
   * Kubelet settings on top of the cluster's.
   *
   * @default - none
   */
  readonly kubelet?: KubeletOptions;
  /**
   * kubeadm settings on top of the cluster's.
   *
   * @default - none
   */
  readonly kubeadm?: KubeadmOptions;
  /**
   * In a Cluster: how the machine is prepared, merged over the cluster's `hosts`. Maps merge key by key, and
   * lists are replaced whole.
   *
   * @default - as the cluster's other hosts
   */
  readonly host?: HostOptions;
  /**
   * For a pool of a Cluster: names for bootstrap tokens of its own, such as `['v1']`. They do not
   * expire, and the secrets file has their values. New machines join with the first. The others
   * stay valid, and one that leaves the list is revoked.
   *
   * @default - the shared token, which lasts a day and is renewed when nodes are added
   */
  readonly joinTokens?: string[];
}

/** One named machine. */
export interface NodeOptions extends NodePoolOptions {
  /** The name of the Node, and of its folder under `hosts`. */
  readonly name: string;
  /**
   * The IP address by which the other nodes reach it.
   *
   * @default - the address of its default route
   */
  readonly address?: string;
  /**
   * In a dual-stack cluster, its address of the other family.
   *
   * @default - none
   */
  readonly secondaryAddress?: string;
  /**
   * The IP address or host name at which ssh reaches it.
   *
   * @default - its address, or else its name
   */
  readonly sshAddress?: string;
  /**
   * On a control plane, the IP address that its API server advertises.
   *
   * @default - the node's address
   */
  readonly advertiseAddress?: string;
  /**
   * On a control plane, the port of its API server.
   *
   * @default 6443
   */
  readonly apiServerPort?: number;
  /**
   * The machine's id at its cloud, such as `hcloud://123`.
   *
   * @default - set by the cloud-controller-manager, if there is one
   */
  readonly providerId?: string;
}

/** Settings of a control-plane component that kubeadm runs. */
export interface ComponentOptions {
  /**
   * Flags by name, without dashes.
   *
   * @default - none
   */
  readonly extraArgs?: Record<string, string>;
  /**
   * Files and folders of the host that the flags name.
   *
   * @default - none
   */
  readonly extraVolumes?: HostMount[];
}

/** Settings of the API server. */
export interface ApiServerOptions extends ComponentOptions {
  /**
   * More host names and addresses for its certificate.
   *
   * @default - only the endpoint, the node and the `kubernetes` Service
   */
  readonly certSans?: string[];
}

/** What every node of a cluster shares. */
export interface SharedClusterOptions {
  /** The full version, such as `1.36.7`. */
  readonly kubernetesVersion: string;
  /**
   * The host and port at which every node reaches the API. More than one control plane needs it.
   *
   * @default - in a Cluster with kube-vip its address, otherwise that of the one control plane
   */
  readonly controlPlaneEndpoint?: string;
  /**
   * The name in kubeconfigs and on the cloud's resources.
   *
   * @default - the id of the cluster or chart
   */
  readonly clusterName?: string;
  /**
   * The range of pod addresses, or one per family with the primary first. An empty list leaves
   * pod addresses to the CNI.
   *
   * @default - 10.244.0.0/16 and/or fd00:10:244::/56, in the families of serviceCidrs or the first node
   */
  readonly podCidrs?: string[];
  /**
   * The range of Service addresses, or one per family with the primary first.
   *
   * @default - 10.96.0.0/12 and/or fd00:10:96::/112, in the families of podCidrs or the first node
   */
  readonly serviceCidrs?: string[];
  /**
   * The DNS domain of Services.
   *
   * @default "cluster.local"
   */
  readonly dnsDomain?: string;
  /**
   * A registry, with an optional path, that takes the place of every image's registry host.
   *
   * @default - each image's own registry
   */
  readonly imageMirror?: string;
  /**
   * Settings of the API server.
   *
   * @default - kubeadm's defaults
   */
  readonly apiServer?: ApiServerOptions;
  /**
   * Settings of the controller-manager.
   *
   * @default - kubeadm's defaults
   */
  readonly controllerManager?: ComponentOptions;
  /**
   * Settings of the scheduler.
   *
   * @default - kubeadm's defaults
   */
  readonly scheduler?: ComponentOptions;
  /**
   * Settings of every kubelet.
   *
   * @default - kubeadm's defaults
   */
  readonly kubelet?: KubeletOptions;
  /**
   * How kubeadm runs on every node.
   *
   * @default - kubeadm's defaults
   */
  readonly kubeadm?: KubeadmOptions;
  /**
   * Whether kubeadm leaves kube-proxy alone, at init and at upgrades.
   *
   * @default - true in a Cluster, and in a chart that has a KubeProxy or a KubeProxyService
   */
  readonly skipKubeProxy?: boolean;
  /**
   * Fields merged into the ClusterConfiguration, in v1beta4's shape. Lists of strings and of
   * named entries are added to.
   *
   * @default - none
   */
  readonly clusterConfig?: kubeadm.ClusterConfiguration;
}
