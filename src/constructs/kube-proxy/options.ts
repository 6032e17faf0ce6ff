import type { k8s } from 'cdk8s-plus-27';
import { HostMount } from '../../upstream/mount';
import { KubeProxySettings } from './config';

/** Settings of kube-proxy as a DaemonSet. */
export interface KubeProxyOptions extends KubeProxySettings {
  /**
   * The full version. During an upgrade, hold it back until every API server has moved.
   *
   * @default - the Kubernetes version
   */
  readonly version?: string;
  /**
   * The whole image reference.
   *
   * @default - registry.k8s.io/kube-proxy at its version
   */
  readonly image?: string;
  /**
   * When the image is pulled.
   *
   * @default "IfNotPresent"
   */
  readonly imagePullPolicy?: 'Always' | 'IfNotPresent' | 'Never';
  /**
   * More labels for the ConfigMap and the DaemonSet.
   *
   * @default - none
   */
  readonly labels?: Record<string, string>;
  /**
   * The labels that select the pods. It cannot change once the DaemonSet exists.
   *
   * @default - kubeadm's, k8s-app=kube-proxy
   */
  readonly selector?: Record<string, string>;
  /**
   * More labels for the pods.
   *
   * @default - none
   */
  readonly podLabels?: Record<string, string>;
  /**
   * Annotations for the pods.
   *
   * @default - none
   */
  readonly podAnnotations?: Record<string, string>;
  /**
   * Environment variables. They replace the library's of the same name. Keep secrets out of them.
   *
   * @default - none
   */
  readonly env?: Record<string, string>;
  /**
   * The pods' tolerations, in place of the default.
   *
   * @default - every taint is tolerated
   */
  readonly tolerations?: k8s.Toleration[];
  /**
   * The labels of the nodes that run it.
   *
   * @default - kubernetes.io/os=linux
   */
  readonly nodeSelector?: Record<string, string>;
  /**
   * Whether changed pods are replaced by themselves, or only when they are deleted.
   *
   * @default "RollingUpdate"
   */
  readonly updateStrategy?: 'RollingUpdate' | 'OnDelete';
  /**
   * How many nodes a rolling update takes at once: a number such as `3`, or a share such as `10%`.
   *
   * @default "1"
   * @orNumber
   */
  readonly maxUnavailable?: string;
  /**
   * Resource requests, such as `{ cpu: '100m' }`.
   *
   * @default - none
   */
  readonly requests?: Record<string, string>;
  /**
   * Resource limits.
   *
   * @default - none
   */
  readonly limits?: Record<string, string>;
  /**
   * More files and folders of the host.
   *
   * @default - none
   */
  readonly extraVolumes?: HostMount[];
  /**
   * The path of a kubeconfig on each node, to use instead of a service account. Add the files
   * that it names to `extraVolumes`.
   *
   * @default - the kube-proxy service account
   */
  readonly hostKubeconfig?: string;
  /**
   * The name of the ConfigMap. Upgrades to 1.31 or older overwrite one that is named `kube-proxy`.
   *
   * @default "kube-proxy-config"
   */
  readonly configMapName?: string;
  /**
   * Whether the pods carry a checksum of the config, so that any change to it rolls them.
   *
   * @default true
   */
  readonly rollOnConfigChange?: boolean;
}

/** Settings of kube-proxy as a systemd unit. */
export interface KubeProxyServiceOptions extends KubeProxySettings {
  /**
   * Where the kube-proxy program is. No package has it: see the kube-proxy page of the docs.
   *
   * @default "/usr/local/bin/kube-proxy"
   */
  readonly binaryPath?: string;
  /**
   * How it proves that it is `system:kube-proxy`.
   *
   * @default "certificate"
   */
  readonly auth?: 'certificate' | 'token';
  /**
   * The path of the cluster's CA on each host.
   *
   * @default - where kubeadm puts it on that host, usually /etc/kubernetes/pki/ca.crt
   */
  readonly caFile?: string;
  /**
   * The path of an existing client certificate. Give `keyFile` too.
   *
   * @default - `render` issues one from the cluster's CA
   */
  readonly certFile?: string;
  /**
   * The path of the private key of `certFile`.
   *
   * @default - `render` makes one
   */
  readonly keyFile?: string;
  /**
   * The path of an existing token.
   *
   * @default - `render` takes it from `kubeProxyToken` in the secrets file
   */
  readonly tokenFile?: string;
  /**
   * The owner of its config and credentials, as `user:group`. The unit itself runs as root.
   *
   * @default "root:root"
   */
  readonly owner?: string;
  /**
   * With false, the bootstrap script stops the unit and removes its files and its rules.
   *
   * @default true
   */
  readonly present?: boolean;
}
