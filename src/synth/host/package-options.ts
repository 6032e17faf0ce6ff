/** Which packages a host gets, and from where. */
export interface PackageOptions {
  /**
   * The host's family of distributions: `debian` for Debian and Ubuntu, `rhel` for Rocky and Alma.
   * `rhel` is experimental.
   *
   * @default "debian"
   */
  readonly os?: 'debian' | 'rhel';
  /**
   * Whether the bootstrap script installs containerd and the pinned Kubernetes packages.
   *
   * @default true
   */
  readonly installPackages?: boolean;
  /**
   * The URL of a flat apt repository with the Kubernetes packages.
   *
   * @default - that of pkgs.k8s.io for the minor
   */
  readonly aptRepository?: string;
  /**
   * The URL of the ASCII-armored key that signs aptRepository.
   *
   * @default - Release.key in aptRepository or, if apt refuses that, the one of a newer minor
   */
  readonly aptKeyUrl?: string;
  /**
   * For `rhel`: the URL of an RPM repository with the Kubernetes packages.
   *
   * @default - that of pkgs.k8s.io for the minor
   */
  readonly rpmRepository?: string;
  /**
   * For `rhel`: the URL of the ASCII-armored key that signs the packages of rpmRepository.
   *
   * @default - repodata/repomd.xml.key in rpmRepository
   */
  readonly rpmKeyUrl?: string;
  /**
   * More packages, each with an optional `=version`.
   *
   * @default - none
   */
  readonly extraPackages?: string[];
  /**
   * The version of containerd, such as "2.3.6", as the package containerd.io of containerdRepository.
   * A plan drains each running node and moves it to this version.
   *
   * @default - an installed containerd stays until an upgrade requires a newer one. A host
   * without one gets containerd 2 on `rhel`, and from Kubernetes 1.35 on unless aptRepository is set.
   * Otherwise it gets the distribution's while Kubernetes still supports containerd 1
   */
  readonly containerdVersion?: string;
  /**
   * The URL of a mirror of Docker's repositories, which has the folder `debian`, `ubuntu` or `centos`.
   * With it, a host without containerd gets containerd 2 on any version of Kubernetes.
   *
   * @default "https://download.docker.com/linux"
   */
  readonly containerdRepository?: string;
  /**
   * The URL of the ASCII-armored key that signs containerdRepository.
   *
   * @default - `gpg` in the distribution's folder of containerdRepository
   */
  readonly containerdKeyUrl?: string;
  /**
   * A package of containerd from the sources that the host has already, with an optional `=version`.
   * Use it instead of containerdVersion and containerdRepository.
   *
   * @default - see containerdVersion
   */
  readonly containerdPackage?: string;
  /**
   * For `rhel`: whether SELinux stays as it is. Otherwise it becomes permissive, as kubeadm asks.
   *
   * @default false
   */
  readonly keepSelinux?: boolean;
  /**
   * For `rhel`: whether firewalld stays as it is, so that you open the cluster's ports. Otherwise it is turned off.
   *
   * @default false
   */
  readonly keepFirewalld?: boolean;
}
