import type { k8s as k8sTypes } from 'cdk8s-plus-27';
import { requireInteger } from '../../core/errors';
import { containerArgs, requireFlags } from '../../core/flags';
import { requireSelector } from '../../core/names';
import { Port } from '../../synth/assembly';
import { k8s } from '../../synth/k8s/k8s';
import { apiServerEnv, containerEnv, podField, requireEnv } from '../../synth/k8s/pod-env';
import { allow } from '../../synth/k8s/rbac';
import { requireProps } from '../../synth/options/check';
import { requireImage } from '../../upstream/images';
import { betweenNodes, Cni, CniSpec, NetworkContext, podRanges } from './cni';

/** Settings of Flannel. */
export interface FlannelProps {
  /**
   * How packets get between nodes. `host-gw` needs all nodes on one layer-2 network.
   *
   * @default "vxlan"
   */
  readonly backend?: 'vxlan' | 'wireguard' | 'host-gw';

  /**
   * The MTU of the network between the nodes, for vxlan and wireguard.
   *
   * @default - that of the interface
   */
  readonly mtu?: number;

  /**
   * The interface that carries traffic between nodes.
   *
   * @default - the one with the node's address; with dual-stack, that of the default route
   */
  readonly interfaceName?: string;

  /**
   * Masquerades with nftables instead of iptables. Upstream calls this experimental.
   *
   * @default false
   */
  readonly nftables?: boolean;

  /**
   * Flags of flanneld by name, without dashes.
   *
   * @default - none
   */
  readonly extraArgs?: Record<string, string>;

  /**
   * Environment variables of flanneld. They replace the library's of the same name. Keep secrets out of them.
   *
   * @default - none
   */
  readonly env?: Record<string, string>;

  /**
   * The pods' tolerations, in place of the default.
   *
   * @default - every taint is tolerated
   */
  readonly tolerations?: k8sTypes.Toleration[];

  /**
   * The image of flanneld, v0.28.9 or newer.
   *
   * @default "ghcr.io/flannel-io/flannel:v0.28.9"
   */
  readonly image?: string;

  /**
   * The image that holds the CNI plugin.
   *
   * @default "ghcr.io/flannel-io/flannel-cni-plugin:v1.9.1-flannel3"
   */
  readonly pluginImage?: string;

  /**
   * The DaemonSet's selector, which Kubernetes does not let anyone change. To take over the
   * `kube-flannel.yml` of upstream's releases, use `{ app: 'flannel', 'k8s-app': 'flannel' }`.
   *
   * @default - `{ app: 'flannel' }`, as in upstream's chart
   */
  readonly selector?: Record<string, string>;
}

const IMAGE = 'ghcr.io/flannel-io/flannel:v0.28.9';
const PLUGIN_IMAGE = 'ghcr.io/flannel-io/flannel-cni-plugin:v1.9.1-flannel3';
const NAMESPACE = 'kube-flannel';
const CONFIG_MAP = 'kube-flannel-cfg';
const LABELS = { app: 'flannel', tier: 'node' };
const CONFIG_MOUNT = { name: 'flannel-cfg', mountPath: '/etc/kube-flannel/' };

const CNI_CONFIG = {
  name: 'cbr0',
  cniVersion: '0.3.1',
  plugins: [
    { type: 'flannel', delegate: { hairpinMode: true, isDefaultGateway: true } },
    { type: 'portmap', capabilities: { portMappings: true } },
  ],
};

/** Flannel, as manifests that the first control plane applies. It enforces no NetworkPolicy. */
export class Flannel extends Cni {
  public readonly name: string = 'flannel';
  public readonly replacesKubeProxy: boolean = false;

  private readonly props: FlannelProps;

  constructor(props: FlannelProps = {}) {
    super();
    this.props = requireProps('Flannel', 'FlannelProps', props);
  }

  /** @internal */
  public _describe(context: NetworkContext): CniSpec {
    // A mode with no label takes the cluster's default level, and would warn at every apply.
    const labels = {
      'pod-security.kubernetes.io/enforce': 'privileged',
      'pod-security.kubernetes.io/warn': 'privileged',
      'pod-security.kubernetes.io/audit': 'privileged',
    };
    const { network, ports } = this.backend(context);
    const matchLabels = requireSelector(context.place, this.props.selector ?? { app: LABELS.app });
    const json = (value: object): string => `${JSON.stringify(value, undefined, 2)}\n`;
    const manifests = {
      namespace: { metadata: { name: NAMESPACE, labels } },
      access: {
        account: { name: 'flannel', namespace: NAMESPACE },
        roleName: 'flannel',
        rules: [
          allow('pods', ['get']),
          allow('nodes', ['get', 'list', 'watch']),
          allow('nodes/status', ['patch']),
        ],
      },
      configMap: {
        metadata: { name: CONFIG_MAP, namespace: NAMESPACE, labels: LABELS },
        data: { 'cni-conf.json': json(CNI_CONFIG), 'net-conf.json': json(network) },
      },
      daemonSet: {
        metadata: { name: 'kube-flannel-ds', namespace: NAMESPACE, labels: LABELS },
        spec: {
          selector: { matchLabels },
          template: {
            metadata: { labels: { ...LABELS, ...matchLabels } },
            spec: this.pod(context),
          },
        },
      },
    };
    return { workload: { manifests }, ports };
  }

  private backend(context: NetworkContext): { network: object; ports: Port[] } {
    const { backend = 'vxlan', mtu, nftables = false } = this.props;
    const { IPv4, IPv6 } = podRanges(context);
    const network = {
      Network: IPv4?.text,
      EnableIPv4: IPv4 ? undefined : false,
      IPv6Network: IPv6?.text,
      EnableIPv6: IPv6 ? true : undefined,
      EnableNFTables: nftables,
      Backend: {
        Type: backend,
        MTU: mtu === undefined ? mtu : requireInteger(context.place, 'cni.mtu', mtu, 576, 65535),
      },
    };
    const ports = {
      vxlan: [8472],
      wireguard: [...(IPv4 ? [51820] : []), ...(IPv6 ? [51821] : [])],
      'host-gw': [],
    }[backend];
    return {
      network,
      ports: ports.map((port) => betweenNodes(`${port}/udp`, `Flannel ${backend}`)),
    };
  }

  private pod(context: NetworkContext): k8s.PodSpec {
    const imageOf = (field: string, image: string): string =>
      context.mirrored(requireImage(context.place, `cni.${field}`, image));
    const image = imageOf('image', this.props.image ?? IMAGE);
    return {
      serviceAccountName: 'flannel',
      priorityClassName: 'system-node-critical',
      hostNetwork: true,
      nodeSelector: { 'kubernetes.io/os': 'linux' },
      tolerations: this.props.tolerations ?? [{ operator: 'Exists' }],
      initContainers: [
        {
          name: 'install-cni-plugin',
          image: imageOf('pluginImage', this.props.pluginImage ?? PLUGIN_IMAGE),
          command: ['cp'],
          args: ['-f', '/flannel', '/opt/cni/bin/flannel'],
          volumeMounts: [{ name: 'cni-plugin', mountPath: '/opt/cni/bin' }],
        },
        {
          name: 'install-cni',
          image,
          command: ['/opt/bin/install-conf'],
          args: ['/etc/kube-flannel/cni-conf.json', '/etc/cni/net.d/10-flannel.conflist'],
          volumeMounts: [{ name: 'cni', mountPath: '/etc/cni/net.d' }, CONFIG_MOUNT],
        },
      ],
      containers: [this.flanneld(context, image)],
      volumes: [
        { name: 'run', hostPath: { path: '/run/flannel' } },
        { name: 'cni-plugin', hostPath: { path: '/opt/cni/bin' } },
        { name: 'cni', hostPath: { path: '/etc/cni/net.d' } },
        { name: CONFIG_MOUNT.name, configMap: { name: CONFIG_MAP } },
        { name: 'xtables-lock', hostPath: { path: '/run/xtables.lock', type: 'FileOrCreate' } },
      ],
    };
  }

  private flanneld(context: NetworkContext, image: string): k8s.Container {
    const flags: Record<string, string | undefined> = {
      'ip-masq': 'true',
      'kube-subnet-mgr': 'true',
      'healthz-ip': '127.0.0.1',
      'healthz-port': '8081',
      iface: this.props.interfaceName,
      ...requireFlags(context.place, 'cni.extraArgs', this.props.extraArgs),
    };
    // flanneld would take the default route, which is the public side of most cloud servers.
    // It can find an interface by address only when the cluster has one family.
    const byNodeAddress =
      context.podCidrs.length === 1 &&
      ['iface', 'iface-regex', 'iface-can-reach'].every((name) => flags[name] === undefined);
    const port = Number(flags['healthz-port']);
    requireInteger(context.place, 'cni.extraArgs.healthz-port', port, 0, 65535);
    const probe = (path: string): k8s.Probe | undefined =>
      port === 0
        ? undefined
        : {
            httpGet: { host: '127.0.0.1', port: k8s.IntOrString.fromNumber(port), path },
            initialDelaySeconds: 10,
            failureThreshold: 6,
          };
    return {
      name: 'kube-flannel',
      image,
      command: ['/opt/bin/flanneld'],
      args: [...containerArgs(flags), ...(byNodeAddress ? ['--iface=$(NODE_IP)'] : [])],
      env: containerEnv({
        POD_NAME: podField('metadata.name'),
        POD_NAMESPACE: podField('metadata.namespace'),
        NODE_IP: byNodeAddress ? podField('status.hostIP') : undefined,
        ...apiServerEnv(context.endpoint),
        ...requireEnv(context.place, 'cni.env', this.props.env),
      }),
      livenessProbe: probe('/healthz'),
      readinessProbe: probe('/readyz'),
      resources: {
        requests: { cpu: k8s.Quantity.fromString('100m'), memory: k8s.Quantity.fromString('50Mi') },
      },
      securityContext: { capabilities: { add: ['NET_ADMIN', 'NET_RAW'] } },
      volumeMounts: [
        { name: 'run', mountPath: '/run/flannel' },
        CONFIG_MOUNT,
        { name: 'xtables-lock', mountPath: '/run/xtables.lock' },
      ],
    };
  }
}
