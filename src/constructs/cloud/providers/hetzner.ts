import { Lazy } from 'cdk8s';
import {
  Cidr,
  containsIp,
  hostPort,
  Ip,
  parseCidr,
  parseEndpoint,
  requireCidr,
  requireCidrs,
} from '../../../core/address';
import { errorAt, ErrorContext, invalid, requireInteger } from '../../../core/errors';
import { requireObjectName } from '../../../core/names';
import { Env } from '../../../synth/k8s/pod-env';
import { requireProps } from '../../../synth/options/check';
import { entryFrom } from '../../../upstream/minors';
import { CloudContext, CloudProvider, CloudSpec, SecretEntry, secretKey } from '../provider';
import { HetznerCloudProps, HetznerLoadBalancers } from './hetzner-options';

const NAME = 'hcloud-cloud-controller-manager';
const METRICS_PORT = 8233;

/** By the first minor that uses each. Releases before v1.30.1 crash on today's Hetzner API. */
const TAGS = { 27: 'v1.30.1', 33: 'v1.35.0' };

const TOKEN: SecretEntry = {
  key: 'token',
  valueName: 'hcloudToken',
  purpose: "A Hetzner Cloud API token with read and write access to the servers' project.",
};
const NETWORK: SecretEntry = {
  key: 'network',
  valueName: 'hcloudNetwork',
  purpose: 'The name or id of the Hetzner private network that the servers are attached to.',
};
const ROBOT_USER: SecretEntry = {
  key: 'robot-user',
  valueName: 'robotUser',
  purpose: 'The user name for the Hetzner Robot web service.',
};
const ROBOT_PASSWORD: SecretEntry = {
  key: 'robot-password',
  valueName: 'robotPassword',
  purpose: 'The password for the Hetzner Robot web service.',
};

/** Hetzner Cloud, with or without dedicated servers. */
export class HetznerCloud extends CloudProvider {
  public readonly name: string = 'hcloud';
  public readonly description: string = "Hetzner Cloud's own cloud-controller-manager";
  public readonly url: string = `https://github.com/hetznercloud/${NAME}`;
  public readonly requirements: string[] = [
    'Each node has the name of its Hetzner server.',
    "Each node's address is its server's public address or its address in the private network.",
  ];

  private readonly props: HetznerCloudProps;

  constructor(props: HetznerCloudProps = {}) {
    super();
    this.props = requireProps('HetznerCloud', 'HetznerCloudProps', props);
  }

  /** @internal */
  public _describe({ place, version, podCidrs, nodeAddresses }: CloudContext): CloudSpec {
    const { network, robot, loadBalancers = {}, metricsAddress = '127.0.0.1' } = this.props;
    const secret = requireObjectName(place, 'cloud.secretName', this.props.secretName ?? 'hcloud');
    const metrics = parseEndpoint(metricsAddress, METRICS_PORT);
    if (!metrics) {
      const remedy = 'Use an address and port, such as "0.0.0.0:8233".';
      throw invalid(place, 'cloud.metricsAddress', metricsAddress, remedy);
    }
    const routes = network?.routes ?? false;
    const { enabled = true, usePrivateIp, disablePublicNetwork } = loadBalancers;
    const hasPrivateBalancers = enabled && Boolean(usePrivateIp || disablePublicNetwork);
    const needsNetwork = (): boolean =>
      network !== undefined || hasPrivateBalancers || nodeAddresses().some(isPrivate);
    // A dedicated server's InternalIP is the kubelet's address, unless that is its public one.
    const mayBePublicRobot =
      robot && nodeAddresses().some((ip) => ip.family === 'IPv4' && !isPrivate(ip));
    const isOptional = Lazy.any({ produce: () => (needsNetwork() ? undefined : true) });
    const ipv4Pods = podCidrs.find(({ family }) => family === 'IPv4');
    if (routes && podCidrs.length > 0 && !ipv4Pods) {
      throw errorAt(place, 'Hetzner routes only IPv4. Add an IPv4 pod range or turn routes off.');
    }
    const family = this.props.addressFamily ?? addressFamilyOf(podCidrs);

    return {
      kind: 'Deployment',
      name: NAME,
      selector: { app: NAME },
      serviceAccountName: NAME,
      roleName: `system:${NAME}`,
      bindingName: `system:${NAME}:restricted`,
      image: `docker.io/hetznercloud/${NAME}:${entryFrom(TAGS, version.minor)}`,
      routes,
      onlyExternal: needsNetwork() && !mayBePublicRobot ? ['IPv6'] : ['IPv4', 'IPv6'],
      flags: {
        'allow-untagged-cloud': 'true',
        ...(routes && {
          'cluster-cidr': ipv4Pods?.text,
          // Polling for routes would use up the API's rate limit.
          'feature-gates': 'CloudControllerManagerWatchBasedRoutesReconciliation=true',
          'route-reconciliation-period': '30s',
        }),
      },
      env: {
        HCLOUD_TOKEN: secretKey(secret, TOKEN.key),
        HCLOUD_NETWORK: network?.name ?? secretKey(secret, NETWORK.key, isOptional),
        HCLOUD_NETWORK_ROUTES_ENABLED: String(routes),
        HCLOUD_INSTANCES_ADDRESS_FAMILY: family,
        HCLOUD_METRICS_ADDRESS: hostPort(metrics.host, metrics.port),
        ...(robot && {
          // The check asks the metadata service, which a dedicated server lacks.
          HCLOUD_NETWORK_DISABLE_ATTACHED_CHECK: 'true',
          ROBOT_ENABLED: 'true',
          ROBOT_USER: secretKey(secret, ROBOT_USER.key),
          ROBOT_PASSWORD: secretKey(secret, ROBOT_PASSWORD.key),
        }),
        ...loadBalancerEnv(place, loadBalancers),
      },
      ports: [{ name: 'metrics', containerPort: metrics.port }],
      secret: {
        name: secret,
        entries: [
          TOKEN,
          ...(needsNetwork() && network?.name === undefined ? [NETWORK] : []),
          ...(robot ? [ROBOT_USER, ROBOT_PASSWORD] : []),
        ],
      },
      network: {
        networkCidr: optionalCidr(place, 'cloud.network.cidr', network?.cidr),
        subnetCidrs:
          network?.subnetCidrs &&
          requireCidrs(place, 'cloud.network.subnetCidrs', network.subnetCidrs).map((c) => c.text),
      },
      userDataLimit: 32 * 1024,
    };
  }
}

function loadBalancerEnv(place: ErrorContext, options: HetznerLoadBalancers): Env {
  const field = (name: keyof HetznerLoadBalancers): string => `cloud.loadBalancers.${name}`;
  if (options.location !== undefined && options.networkZone !== undefined) {
    const remedy = 'The controller does not start with both a location and a zone. Remove one.';
    throw invalid(place, field('networkZone'), options.networkZone, remedy);
  }
  const count = (
    name: `healthCheck${string}` & keyof HetznerLoadBalancers,
    unit: string,
  ): string | undefined => {
    const value = options[name];
    const least = unit === '' ? 0 : 1;
    return value === undefined ? value : requireInteger(place, field(name), value, least) + unit;
  };
  const settings = {
    ENABLED: options.enabled,
    LOCATION: options.location,
    NETWORK_ZONE: options.networkZone,
    TYPE: options.loadBalancerType,
    ALGORITHM_TYPE: options.algorithm,
    USE_PRIVATE_IP: options.usePrivateIp,
    DISABLE_PRIVATE_INGRESS: options.disablePrivateIngress,
    DISABLE_PUBLIC_NETWORK: options.disablePublicNetwork,
    DISABLE_IPV6: options.disableIpv6,
    USES_PROXYPROTOCOL: options.proxyProtocol,
    PRIVATE_SUBNET_IP_RANGE: optionalCidr(
      place,
      field('privateSubnetCidr'),
      options.privateSubnetCidr,
    ),
    HEALTH_CHECK_INTERVAL: count('healthCheckIntervalSeconds', 's'),
    HEALTH_CHECK_TIMEOUT: count('healthCheckTimeoutSeconds', 's'),
    HEALTH_CHECK_RETRIES: count('healthCheckRetries', ''),
  };
  return Object.fromEntries(
    Object.entries(settings).map(([name, v]) => [`HCLOUD_LOAD_BALANCERS_${name}`, v?.toString()]),
  );
}

function optionalCidr(
  place: ErrorContext,
  field: string,
  text: string | undefined,
): string | undefined {
  return text === undefined ? text : requireCidr(place, field, text).text;
}

/** The controller rejects a node whose address is of a family that it does not report. */
function addressFamilyOf(podCidrs: Cidr[]): string {
  const families = new Set(podCidrs.map(({ family }) => family));
  if (!families.has('IPv6')) {
    return 'ipv4';
  }
  return families.has('IPv4') ? 'dualstack' : 'ipv6';
}

const PRIVATE_RANGES = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16'].flatMap(
  (range) => parseCidr(range) ?? [],
);

function isPrivate(address: Ip): boolean {
  return PRIVATE_RANGES.some((range) => containsIp(range, address));
}
