import { ApiObject } from 'cdk8s';

/** Settings of CoreDNS, which then belongs to the manifests and no longer to kubeadm. */
export interface DnsOptions {
  /**
   * The number of pods. If there are enough nodes, no two pods share one.
   *
   * @default - 2, or 1 where only one node can run it
   */
  readonly replicas?: number;
  /**
   * The name servers of other zones, as addresses with an optional port, such as
   * `{ 'corp.example.com': ['10.0.0.53'] }`. The servers of the zone `.` resolve all other names.
   *
   * @default - all other names go to the servers in the node's resolv.conf
   */
  readonly forward?: Record<string, string[]>;
  /**
   * Corefile text for the main server block, such as `log` or a `rewrite` rule.
   *
   * @default - none
   */
  readonly extraPlugins?: string;
  /**
   * Corefile text after the other server blocks: whole blocks of your own.
   *
   * @default - none
   */
  readonly extraServerBlocks?: string;
  /**
   * The whole image reference. The Corefile needs CoreDNS 1.10 or later.
   *
   * @default - the image that kubeadm would run, which follows the Kubernetes version
   */
  readonly image?: string;
  /**
   * Resource requests, merged over the defaults.
   *
   * @default - 100m of CPU and 70Mi of memory
   */
  readonly requests?: Record<string, string>;
  /**
   * Resource limits, merged over the defaults.
   *
   * @default - 170Mi of memory
   */
  readonly limits?: Record<string, string>;
  /**
   * The name of the ConfigMap. An upgrade to 1.31 or older replaces a CoreDNS whose ConfigMap has
   * the default name.
   *
   * @default "coredns"
   */
  readonly configMapName?: string;
}

/** The API objects of CoreDNS, for patches. */
export interface DnsObjects {
  /** The ConfigMap with the Corefile. */
  readonly configMap: ApiObject;
  /** The Deployment `coredns`. */
  readonly deployment: ApiObject;
  /** The Service `kube-dns`. */
  readonly service: ApiObject;
  /** The PodDisruptionBudget `coredns`. */
  readonly disruptionBudget: ApiObject;
}
