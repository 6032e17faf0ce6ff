import { Cidr, Family, nthAddress, parseIp } from '../../core/address';
import { merge } from '../../core/data';
import { errorAt } from '../../core/errors';
import { Version } from '../../core/version';
import { Port } from '../../synth/assembly';
import { requireProps } from '../../synth/options/check';
import { calicoAnswersProbes } from '../../upstream/cloud-controllers';
import { entryFrom } from '../../upstream/minors';
import { chartOrigin, CniChartOptions, requireChartVersion, STARTUP_TOLERATIONS } from './chart';
import { betweenNodes, Cni, CniSpec, healthChecks, NetworkContext, podRanges } from './cni';

/** Settings of Calico. */
export interface CalicoProps extends CniChartOptions {
  /**
   * Uses the eBPF data plane, which implements Services. The cluster then runs no kube-proxy.
   *
   * @default false
   */
  readonly kubeProxyReplacement?: boolean;

  /**
   * How packets get between nodes. `None` and the IPIP kinds use BGP. IPIP carries only IPv4, so
   * beside it an IPv6 pool uses VXLAN. With the cloud's `routes` on, `None` uses those instead of
   * BGP, and pods get their addresses from each Node's range.
   *
   * @default "VXLAN"
   */
  readonly encapsulation?: 'VXLAN' | 'VXLANCrossSubnet' | 'IPIP' | 'IPIPCrossSubnet' | 'None';
}

const NAMESPACE = 'tigera-operator';

/** By the first Kubernetes minor that uses each. */
const CHARTS = { 27: 'v3.28.5', 29: 'v3.29.7', 32: 'v3.31.7', 35: 'v3.32.1' };
const OPERATOR_TAGS: Record<string, string | undefined> = {
  '3.28.5': 'v1.34.13',
  '3.29.7': 'v1.36.16',
  '3.31.7': 'v1.40.15',
  '3.32.1': 'v1.42.3',
};

/** The Calico minor that brought each change. */
const SINCE = { nftables: 29, quayImages: 31, crdChart: 32, dnsPolicyValue: 32 };

/** Calico, as values for the chart of its operator. */
export class Calico extends Cni {
  public readonly name: string = 'calico';
  public readonly replacesKubeProxy: boolean;

  private readonly props: CalicoProps;

  constructor(props: CalicoProps = {}) {
    super();
    this.props = requireProps('Calico', 'CalicoProps', props);
    this.replacesKubeProxy = this.props.kubeProxyReplacement ?? false;
  }

  /** @internal */
  public _describe(context: NetworkContext): CniSpec {
    const { place } = context;
    const { encapsulation = 'VXLAN', chartVersion } = this.props;
    const wanted = chartVersion ?? entryFrom(CHARTS, context.version.minor);
    const version = requireChartVersion(place, wanted, CHARTS[27]);
    const { IPv4, IPv6 } = podRanges(context);
    const pools = [IPv4, IPv6].flatMap((range) => (range ? [ipPool(range, encapsulation)] : []));
    const uses = (kind: string): boolean => pools.some((p) => p.encapsulation.startsWith(kind));
    const cloudRoutes = uses('None') && context.cloud?.routes;
    const bgp = uses('IPIP') || (uses('None') && !cloudRoutes);
    const mirror = context.imageMirror;

    const values = {
      installation: {
        registry: mirror && `${mirror}/`,
        controlPlaneReplicas: context.nodeCount > 1 ? 2 : 1,
        controlPlaneTolerations: STARTUP_TOLERATIONS,
        kubeletVolumePluginPath: 'None',
        flexVolumePath: 'None',
        // The cloud routes each Node's range, which Calico's own IPAM ignores.
        cni: cloudRoutes ? { type: 'Calico', ipam: { type: 'HostLocal' } } : undefined,
        calicoNetwork: {
          bgp: bgp ? 'Enabled' : 'Disabled',
          linuxDataplane: this.dataplane(context, version),
          ipPools: pools,
          nodeAddressAutodetectionV4: IPv4 && nodeAddress(context, 'IPv4'),
          nodeAddressAutodetectionV6: IPv6 && nodeAddress(context, 'IPv6'),
        },
      },
      goldmane: { enabled: false },
      whisker: { enabled: false },
      tigeraOperator: mirror && { registry: mirror },
      ...(this.replacesKubeProxy && directApiAccess(context, version)),
    };
    const ports: [boolean, Port][] = [
      [uses('VXLAN'), betweenNodes('4789/udp', 'Calico VXLAN')],
      [uses('IPIP'), betweenNodes('IP protocol 4', 'Calico IP-in-IP')],
      [bgp, betweenNodes('179/tcp', 'Calico BGP')],
      [true, betweenNodes('5473/tcp', 'Calico Typha')],
      [this.replacesKubeProxy && calicoAnswersProbes(version), healthChecks('Calico')],
    ];
    const chart = {
      title: 'Calico',
      name: 'calico',
      namespace: NAMESPACE,
      ...chartOrigin(place, 'https://docs.tigera.io/calico/charts', this.props),
      chart: 'tigera-operator',
      crdChart: version.minor >= SINCE.crdChart ? 'crd.projectcalico.org.v1' : undefined,
      version: `v${version.text}`,
      values: () => merge<object>(values, this.props.values),
      images: imagesOf(version).map(context.mirrored),
    };
    return {
      workload: { chart },
      ports: ports.flatMap(([used, port]) => (used ? [port] : [])),
      privilegedNamespaces: [NAMESPACE],
    };
  }

  private dataplane({ kubeProxyMode }: NetworkContext, version: Version): string {
    if (this.replacesKubeProxy) {
      return 'BPF';
    }
    return kubeProxyMode === 'nftables' && version.minor >= SINCE.nftables
      ? 'Nftables'
      : 'Iptables';
  }
}

/** Calico's own guess may be a public interface, but of a Node's addresses it takes only an InternalIP. */
function nodeAddress({ cloud }: NetworkContext, family: Family): object {
  return cloud?.onlyExternal.includes(family)
    ? { firstFound: true }
    : { kubernetes: 'NodeInternalIP' };
}

function ipPool(range: Cidr, wanted: string): { encapsulation: string; [field: string]: unknown } {
  const isIpv6 = range.family === 'IPv6';
  return {
    // Kubernetes ignores host bits in a range, and Calico refuses them.
    cidr: `${nthAddress(range, 0)}/${range.prefix}`,
    blockSize: Math.max(range.prefix, isIpv6 ? 122 : 26),
    encapsulation: isIpv6 ? wanted.replace('IPIP', 'VXLAN') : wanted,
    natOutgoing: 'Enabled',
  };
}

/** Without kube-proxy, the operator can use neither the `kubernetes` Service nor cluster DNS. */
function directApiAccess({ place, endpoint }: NetworkContext, version: Version): object {
  const isName = parseIp(endpoint.host) === undefined;
  if (isName && version.minor < SINCE.dnsPolicyValue) {
    throw errorAt(
      place,
      `Calico ${version.text} would look up ${endpoint.host} in cluster DNS, which waits for Calico. ` +
        `Use an IP address as the endpoint, keep kube-proxy, or set chartVersion to "${CHARTS[35]}".`,
    );
  }
  return {
    kubernetesServiceEndpoint: { host: endpoint.host, port: String(endpoint.port) },
    dnsPolicy: isName ? 'Default' : undefined,
  };
}

function imagesOf(version: Version): string[] {
  const registry = version.minor >= SINCE.quayImages ? 'quay.io' : 'docker.io';
  const operatorTag = OPERATOR_TAGS[version.text];
  return [
    ...(operatorTag ? [`quay.io/tigera/operator:${operatorTag}`] : []),
    ...['node', 'cni', 'typha', 'kube-controllers', 'apiserver'].map(
      (name) => `${registry}/calico/${name}:v${version.text}`,
    ),
  ];
}
