/** Which packages a host gets, and from where. */
export interface PackageOptions {
  /**
   * Whether the bootstrap script installs containerd and the pinned Kubernetes packages with apt.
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
   * @default - Release.key in aptRepository
   */
  readonly aptKeyUrl?: string;
  /**
   * More apt packages, each with an optional `=version`.
   *
   * @default - none
   */
  readonly extraPackages?: string[];
  /**
   * The apt package of containerd, with an optional `=version`.
   *
   * @default "containerd"
   */
  readonly containerdPackage?: string;
}
