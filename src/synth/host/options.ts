import { HttpProxyOptions, RegistryOptions } from './network-options';
import { PackageOptions } from './package-options';

/** How ssh logs in to a host. Keys and jump hosts come from your own ssh config. */
export interface SshOptions {
  /**
   * The user to log in as.
   *
   * @default "root"
   */
  readonly user?: string;
  /**
   * The port of the host's ssh server.
   *
   * @default - that of your ssh config, or 22
   */
  readonly port?: number;
  /**
   * Whether commands run through `sudo`, which must not ask for a password.
   *
   * @default - true for any user but root
   */
  readonly sudo?: boolean;
}

/** How the machines are prepared before kubeadm runs. */
export interface HostOptions extends PackageOptions {
  /**
   * Whether containerd's config is written.
   *
   * @default true
   */
  readonly configureContainerd?: boolean;
  /**
   * Tables and keys merged into containerd's config, which is of version 2.
   *
   * @default - none
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- jsii's type for free-form data
  readonly containerdConfig?: Record<string, any>;
  /**
   * Pull-through caches for your own workloads: the URL of each, by the registry host that it mirrors.
   * For a mirror that needs a login or a CA, use `registries`.
   *
   * @default - none
   */
  readonly registryMirrors?: Record<string, string>;
  /**
   * Mirrors, logins and CAs of image registries, by registry host, such as `docker.io`. A node's own
   * entry replaces the cluster's entry, so that a login never goes to another mirror.
   *
   * @default - none
   */
  readonly registries?: Record<string, RegistryOptions>;
  /**
   * The HTTP proxy for packages, images and your own commands.
   *
   * @default - none
   */
  readonly proxy?: HttpProxyOptions;
  /**
   * PEM texts of CA certificates that the system trusts, from before the packages are installed.
   *
   * @default - only the distribution's
   */
  readonly caCertificates?: string[];
  /**
   * Whether kernel modules are loaded, sysctls are set and, if the kubelet refuses it, swap is turned off.
   *
   * @default true
   */
  readonly configureKernel?: boolean;
  /**
   * More kernel modules.
   *
   * @default - only those that Kubernetes and the proxy mode need
   */
  readonly kernelModules?: string[];
  /**
   * More sysctls, by name.
   *
   * @default - only those that Kubernetes needs
   */
  readonly sysctls?: Record<string, string>;
  /**
   * Bash commands that each host runs before its packages are installed, and again when they change.
   *
   * @default - none
   */
  readonly beforePackages?: string[];
  /**
   * Bash commands that each node runs before kubeadm, and again when they change.
   *
   * @default - none
   */
  readonly beforeKubeadm?: string[];
  /**
   * Bash commands that each node runs after kubeadm, and again when they change.
   *
   * @default - none
   */
  readonly afterKubeadm?: string[];
  /**
   * Whether a cloud-init file is written for each host.
   *
   * @default true
   */
  readonly cloudInit?: boolean;
  /**
   * Your own cloud-config, such as `users` or `ssh_authorized_keys`, which goes into the user data.
   * Its `write_files` and `runcmd` come before the library's. It acts only at a machine's first boot.
   *
   * @default - none
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- jsii's type for free-form data
  readonly cloudConfig?: Record<string, any>;
  /**
   * The most bytes of user data that your provider takes.
   *
   * @default - the cloud's limit, or none
   */
  readonly userDataLimit?: number;
  /**
   * On a control plane, the network interface to which kube-vip adds the API's address.
   *
   * @default - kubeVip.interfaceName
   */
  readonly kubeVipInterface?: string;
  /**
   * How `apply`, `status` and the other commands log in to the host.
   *
   * @default - as root
   */
  readonly ssh?: SshOptions;
}
