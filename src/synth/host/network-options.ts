/** An HTTP proxy through which a host reaches package repositories and registries. */
export interface HttpProxyOptions {
  /**
   * Such as `http://proxy.example.com:3128`. A password in it must be a placeholder, as in
   * `http://user:<secret:value.proxyPassword>@proxy.example.com:3128`. On one host, an empty URL
   * turns the cluster's proxy off.
   */
  readonly url: string;
  /**
   * More host names, domains, addresses and CIDRs that are reached directly.
   *
   * @default - only loopback, the metadata service and the cluster's own names and addresses
   */
  readonly noProxy?: string[];
}

/** How containerd pulls one registry's images. With a mirror, the other options are the mirror's. */
export interface RegistryOptions {
  /**
   * A registry to ask first, such as `https://harbor.example.com`.
   *
   * @default - images come from the registry itself
   */
  readonly mirror?: string;
  /**
   * The path prefix of the images there, such as the name of a Harbor project.
   *
   * @default - none
   */
  readonly path?: string;
  /**
   * The user to log in as. It may be a placeholder.
   *
   * @default - no login
   */
  readonly username?: string;
  /**
   * The user's password or token, as a placeholder such as `<secret:value.registryPassword>`.
   *
   * @default - no login
   */
  readonly password?: string;
  /**
   * The PEM text of CA certificates that are trusted for this registry only.
   *
   * @default - only the system's CAs
   */
  readonly caCertificate?: string;
}
