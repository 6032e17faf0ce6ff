import { merge } from '../../core/data';
import { errorAt } from '../../core/errors';
import { requireProps } from '../../synth/options/check';
import { PORT, SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { mirrored } from '../../upstream/images';
import { entryFrom } from '../../upstream/minors';
import { chartOrigin, CniChartOptions, requireChartVersion, STARTUP_TOLERATIONS } from './chart';
import { betweenNodes, Cni, CniSpec, healthChecks, NetworkContext, podRanges } from './cni';

/** Settings of Cilium. */
export interface CiliumProps extends CniChartOptions {
  /**
   * Lets Cilium implement Services. The cluster then runs no kube-proxy.
   *
   * @default false
   */
  readonly kubeProxyReplacement?: boolean;

  /**
   * How packets get between nodes. `native` leaves it to the network, so turn the cloud's `routes`
   * on. `direct` adds routes to each node, and needs them all on one layer-2 network.
   *
   * @default "tunnel"
   */
  readonly routing?: 'tunnel' | 'native' | 'direct';
}

/** By the first Kubernetes minor that uses each. Cilium upgrades one minor at a time, as this does. */
const CHARTS = { 27: '1.16.19', 29: '1.17.18', 30: '1.18.12', 33: '1.19.6', 35: '1.20.0' };
const FIRST_MINOR_WITH_IPV6_TUNNELS = 18;

const ENVOY_TAGS: Record<string, string | undefined> = {
  '1.16.19': 'v1.34.12-1767177245-7935d4d711cb6f8020385a50c996b90896e16a71',
  '1.17.18': 'v1.36.9-1782267392-edeb3f2af56c37c407efa1f63f0b32f595399bbc',
  '1.18.12': 'v1.36.9-1782267392-edeb3f2af56c37c407efa1f63f0b32f595399bbc',
  '1.19.6': 'v1.36.9-1782267392-edeb3f2af56c37c407efa1f63f0b32f595399bbc',
  '1.20.0': 'v1.37.5-1782911245-7cffc778c923f68a77954a53b1a98d6b5353f004',
};

const REGISTRY = 'quay.io/cilium';

/** Cilium, as values for its Helm chart. */
export class Cilium extends Cni {
  public readonly name: string = 'cilium';
  public readonly replacesKubeProxy: boolean;

  private readonly props: CiliumProps;

  constructor(props: CiliumProps = {}) {
    super();
    this.props = requireProps('Cilium', 'CiliumProps', props);
    this.replacesKubeProxy = this.props.kubeProxyReplacement ?? false;
  }

  /** @internal */
  public _describe(context: NetworkContext): CniSpec {
    const { place } = context;
    const { routing = 'tunnel', chartVersion } = this.props;
    const wanted = chartVersion ?? entryFrom(CHARTS, context.version.minor);
    const { text: version, minor } = requireChartVersion(place, wanted, CHARTS[27]);
    const { IPv4, IPv6 } = podRanges(context);
    const tunnel = routing === 'tunnel';
    if (tunnel && !IPv4 && minor < FIRST_MINOR_WITH_IPV6_TUNNELS) {
      const remedy = `Set routing to "direct" or "native", or chartVersion to "${CHARTS[30]}".`;
      throw errorAt(place, `Cilium ${version} cannot tunnel over IPv6. ${remedy}`);
    }
    // Only where it is needed: the agent exits if a kube-proxy that is left over has the port.
    const answersProbes = this.replacesKubeProxy && context.cloud?.probesKubeProxy;
    const values = {
      // The chart's own pool is 10.0.0.0/8, whatever the cluster's ranges are.
      ipam: { mode: 'kubernetes' },
      k8s: { requireIPv4PodCIDR: !!IPv4, requireIPv6PodCIDR: !!IPv6 },
      ipv4: { enabled: !!IPv4 },
      ipv6: { enabled: !!IPv6 },
      k8sServiceHost: context.endpoint.host,
      k8sServicePort: context.endpoint.port,
      kubeProxyReplacement: this.replacesKubeProxy,
      ...(answersProbes && {
        kubeProxyReplacementHealthzBindAddr: `0.0.0.0:${PORT.kubeProxyHealth}`,
      }),
      ...(tunnel
        ? { routingMode: 'tunnel', underlayProtocol: IPv4 ? undefined : 'ipv6' }
        : {
            routingMode: 'native',
            autoDirectNodeRoutes: routing === 'direct',
            ipv4NativeRoutingCIDR: IPv4?.text,
            ipv6NativeRoutingCIDR: IPv6?.text,
          }),
      operator: {
        // Two pods refuse to share a node.
        replicas: context.nodeCount > 1 ? 2 : 1,
        tolerations: [
          ...STARTUP_TOLERATIONS,
          { key: 'node.cilium.io/agent-not-ready', operator: 'Exists' },
        ],
      },
    };
    const envoyTag = ENVOY_TAGS[version];
    const chart = {
      title: 'Cilium',
      name: 'cilium',
      namespace: SYSTEM_NAMESPACE,
      ...chartOrigin(place, 'https://helm.cilium.io', this.props),
      chart: 'cilium',
      version,
      values: () => merge<object>(values, mirrorValues(context.imageMirror), this.props.values),
      images: [
        `${REGISTRY}/cilium:v${version}`,
        `${REGISTRY}/operator-generic:v${version}`,
        ...(envoyTag ? [`${REGISTRY}/cilium-envoy:${envoyTag}`] : []),
      ].map(context.mirrored),
    };
    const ports = [
      ...(tunnel ? [betweenNodes('8472/udp', 'Cilium VXLAN')] : []),
      betweenNodes('4240/tcp', 'Cilium health checks'),
      ...(answersProbes ? [healthChecks('Cilium')] : []),
    ];
    return { workload: { chart }, ports };
  }
}

function mirrorValues(mirror: string | undefined): object | undefined {
  if (mirror === undefined) {
    return undefined;
  }
  // A copy of one architecture's image has another digest than upstream's index.
  const image = (name: string): object => ({
    image: { repository: mirrored(`${REGISTRY}/${name}`, mirror), useDigest: false },
  });
  return {
    ...image('cilium'),
    operator: image('operator'),
    envoy: image('cilium-envoy'),
    certgen: image('certgen'),
    hubble: {
      relay: image('hubble-relay'),
      ui: { frontend: image('hubble-ui'), backend: image('hubble-ui-backend') },
    },
  };
}
