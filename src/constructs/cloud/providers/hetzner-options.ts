/** Settings of Hetzner's controller. */
export interface HetznerCloudProps {
  /**
   * The Secret in kube-system with the key `token` and, as needed, `network`, `robot-user` and
   * `robot-password`.
   *
   * @default "hcloud"
   */
  readonly secretName?: string;

  /**
   * The private network that the servers are attached to.
   *
   * @default - the Secret's `network` key, if it has one. Bootstrap asks for that value when a
   * node has a private address, or the load balancers use the private network.
   */
  readonly network?: HetznerNetwork;

  /**
   * Whether some nodes are dedicated (Robot) servers. It cannot be combined with routes.
   *
   * @default false
   */
  readonly robot?: boolean;

  /**
   * Which public addresses the controller puts on each Node.
   *
   * @default - the families of the pod ranges
   */
  readonly addressFamily?: 'ipv4' | 'ipv6' | 'dualstack';

  /**
   * Defaults for Services of type LoadBalancer. A Service's annotations override them.
   *
   * @default - the controller's own. Each Service must then name a location.
   */
  readonly loadBalancers?: HetznerLoadBalancers;

  /**
   * The `host:port` of the controller's own metrics, which are plain HTTP with no authentication.
   *
   * @default "127.0.0.1:8233"
   */
  readonly metricsAddress?: string;
}

/** A Hetzner private network. */
export interface HetznerNetwork {
  /**
   * The network's name or id.
   *
   * @default - the Secret's `network` key
   * @orNumber
   */
  readonly name?: string;

  /**
   * The network's range, for checking the cluster's ranges against it.
   *
   * @default - not checked
   */
  readonly cidr?: string;

  /**
   * The ranges of its subnets, for the same checks.
   *
   * @default - not checked
   */
  readonly subnetCidrs?: string[];

  /**
   * Whether the network routes each node's IPv4 pod range, for a CNI without an overlay.
   *
   * @default false
   */
  readonly routes?: boolean;
}

/** Defaults for Hetzner load balancers. */
export interface HetznerLoadBalancers {
  /**
   * Whether the controller creates load balancers at all.
   *
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * A location such as `fsn1`. Give this or `networkZone`.
   *
   * @default - none
   */
  readonly location?: string;

  /**
   * A network zone such as `eu-central`. Give this or `location`.
   *
   * @default - none
   */
  readonly networkZone?: string;

  /**
   * The size.
   *
   * @default "lb11"
   */
  readonly loadBalancerType?: string;

  /**
   * How connections are spread over the nodes.
   *
   * @default "round_robin"
   */
  readonly algorithm?: 'round_robin' | 'least_connections';

  /**
   * Reaches the nodes over the private network.
   *
   * @default false
   */
  readonly usePrivateIp?: boolean;

  /**
   * Keeps the private address out of the Service's status. kube-proxy's ipvs mode needs this.
   *
   * @default false
   */
  readonly disablePrivateIngress?: boolean;

  /**
   * Gives load balancers no public address.
   *
   * @default false
   */
  readonly disablePublicNetwork?: boolean;

  /**
   * Keeps the IPv6 address out of the Service's status.
   *
   * @default false
   */
  readonly disableIpv6?: boolean;

  /**
   * Speaks the PROXY protocol to the nodes.
   *
   * @default false
   */
  readonly proxyProtocol?: boolean;

  /**
   * The subnet that load balancers take their private address from, as a CIDR.
   *
   * @default - any subnet of the network
   */
  readonly privateSubnetCidr?: string;

  /**
   * Seconds between health checks.
   *
   * @default - the controller's default
   */
  readonly healthCheckIntervalSeconds?: number;

  /**
   * Seconds until a health check fails.
   *
   * @default - the controller's default
   */
  readonly healthCheckTimeoutSeconds?: number;

  /**
   * Failed health checks until a node is taken out. The controller takes 0 for its default.
   *
   * @default 3
   */
  readonly healthCheckRetries?: number;
}
