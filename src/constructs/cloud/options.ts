import type { k8s } from 'cdk8s-plus-27';
import { CloudProvider } from './provider';

/** How the cloud-controller-manager runs, whatever the cloud. */
export interface CloudControllerManagerOptions {
  /**
   * The Kubernetes version to pick the image for. Set it to the old version during an upgrade,
   * since the controller must not be newer than any API server.
   *
   * @default - the cluster's version
   */
  readonly version?: string;

  /**
   * The whole image reference.
   *
   * @default - the cloud's image, pinned for the minor
   */
  readonly image?: string;

  /**
   * When the kubelet pulls the image.
   *
   * @default - Kubernetes' default: IfNotPresent for a pinned image
   */
  readonly imagePullPolicy?: 'Always' | 'IfNotPresent' | 'Never';

  /**
   * Flags by name, without dashes. They replace the library's flags of the same name.
   *
   * @default - none
   */
  readonly extraArgs?: Record<string, string>;

  /**
   * Environment variables. They replace the library's of the same name. Keep secrets out of them.
   *
   * @default - none
   */
  readonly env?: Record<string, string>;

  /**
   * The number of pods, at most one on each node, where the controller is a Deployment.
   * A DaemonSet runs on every node that `nodeSelector` matches.
   *
   * @default - 2, or 1 with a single control plane
   */
  readonly replicas?: number;

  /**
   * Resource requests, such as `{ cpu: '200m' }`.
   *
   * @default - 100m of CPU and 50Mi of memory
   */
  readonly requests?: Record<string, string>;

  /**
   * Resource limits, such as `{ memory: '512Mi' }`.
   *
   * @default - none
   */
  readonly limits?: Record<string, string>;

  /**
   * The labels of the nodes that may run it.
   *
   * @default - the control planes
   */
  readonly nodeSelector?: Record<string, string>;

  /**
   * The pods' tolerations, in place of the default. To add to the default, use `extraTolerations`.
   *
   * @default - those that it needs to start on a new control plane
   */
  readonly tolerations?: k8s.Toleration[];

  /**
   * More tolerations, for taints of your own. A Cluster adds those for its control planes' `taints`.
   *
   * @default - none
   */
  readonly extraTolerations?: k8s.Toleration[];

  /**
   * Serves HTTPS on every address of the host, and lets the controller check scrapers' tokens.
   *
   * @default false - it listens on 127.0.0.1
   */
  readonly exposeMetrics?: boolean;

  /**
   * Whether the first control plane creates the credential Secret from the secrets file.
   * Turn it off if something else creates the Secret. It applies only to a Cluster that is not
   * `initialized` yet: otherwise you create the Secret.
   *
   * @default true
   */
  readonly bootstrapSecret?: boolean;

  /**
   * The name of the workload and its container, to take over one that a Helm chart installed.
   *
   * @default - the name in upstream's manifest
   */
  readonly workloadName?: string;

  /**
   * The workload's selector, which Kubernetes does not let anyone change.
   *
   * @default - the selector in upstream's manifest
   */
  readonly selector?: Record<string, string>;
}

/** The options, and the facts that a `Cluster` would supply. */
export interface CloudControllerManagerProps extends CloudControllerManagerOptions {
  /** The cloud, such as `new HetznerCloud()`. */
  readonly cloud: CloudProvider;

  /** The cluster's version, such as `1.36.7`. */
  readonly kubernetesVersion: string;

  /**
   * The API server's `host:port`. With it, the controller starts without kube-proxy.
   *
   * @default - the `kubernetes` Service
   */
  readonly controlPlaneEndpoint?: string;

  /**
   * The pod ranges. Required when the cloud routes them.
   *
   * @default - none
   */
  readonly podCidrs?: string[];

  /**
   * The name that the controller puts on the load balancers and routes that it creates.
   *
   * @default - the controller's own default, `kubernetes`
   */
  readonly clusterName?: string;

  /**
   * A registry, with an optional path, that replaces the registry of each image.
   *
   * @default - upstream's registries
   */
  readonly imageMirror?: string;

  /**
   * The number of control planes, which sets the default of `replicas`.
   *
   * @default 1
   */
  readonly controlPlaneCount?: number;
}
