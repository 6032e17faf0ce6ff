import { Construct } from 'constructs';
import { ADDRESS_BITS, requireIp } from '../../core/address';
import { Data } from '../../core/data';
import { markdownCode } from '../../core/markdown';
import { requireInterfaceName } from '../../core/names';
import { Version } from '../../core/version';
import { assemblyOf } from '../../synth/assemblies';
import { ConfigDocument, LazyDocument } from '../../synth/document';
import { HostOptions } from '../../synth/host/options';
import { k8s } from '../../synth/k8s/k8s';
import { containerEnv, podField, requireEnv } from '../../synth/k8s/pod-env';
import { DEFAULT_PATH, SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { requireImage } from '../../upstream/images';
import { factsOf } from '../../upstream/minors';

/** kube-vip, which keeps the API's address on one healthy control plane and announces it by ARP. */
export interface KubeVipOptions {
  /** An unused IP address on the layer-2 network that the control planes share. */
  readonly address: string;

  /**
   * The interface that takes the address. A node's `host.kubeVipInterface` wins over it.
   *
   * @default - that of the default route
   */
  readonly interfaceName?: string;

  /**
   * The whole image reference.
   *
   * @default "ghcr.io/kube-vip/kube-vip:v1.2.3"
   */
  readonly image?: string;

  /**
   * kube-vip's settings by the name of their environment variable, such as `vip_leaseduration`.
   * They replace the library's of the same name.
   *
   * @default - none
   */
  readonly env?: Record<string, string>;
}

interface KubeVipContext {
  readonly version: Version;
  /** The port of each API server. kube-vip moves an address and forwards nothing. */
  readonly port: number;
  readonly imageMirror?: string;
  readonly hosts?: HostOptions;
}

const IMAGE = 'ghcr.io/kube-vip/kube-vip:v1.2.3';
const MANIFEST = `${DEFAULT_PATH.staticPods}/kube-vip.yaml`;

/**
 * A link to the kubeconfig that kube-vip uses. `admin.conf` has no rights until init has bound
 * them, which init does through kube-vip's address, so the init node starts on `super-admin.conf`.
 * Moving a link leaves the manifest as it was rendered, and does not drop the address while
 * other hosts are joining.
 */
const KUBECONFIG_LINK = '/etc/kubernetes/kube-vip.conf';

/** Gives each control plane the static pod, which is returned for patches. */
export function addKubeVip(
  scope: Construct,
  options: KubeVipOptions,
  context: KubeVipContext,
): ConfigDocument {
  const pod = staticPod(scope, options, context);
  const document = new LazyDocument(scope, () => pod);
  const assembly = assemblyOf(scope);
  const { superAdminKubeconfig } = factsOf(context.version);

  assembly.onEveryHost((host) => {
    if (host.role !== 'control-plane') {
      return;
    }
    const own = host.options?.kubeVipInterface ?? context.hosts?.kubeVipInterface;
    if (own !== undefined) {
      requireInterfaceName(scope, `the kubeVipInterface of ${host.name}`, own);
    }
    const content = (): Data[] => [
      own === undefined ? document.toJson() : onInterface(document.toJson(), own),
    ];
    host.addFile(scope, { path: MANIFEST, mode: '0600', content });
    host.derive((draft) => {
      const target =
        superAdminKubeconfig && host === assembly.initNode ? 'super-admin.conf' : 'admin.conf';
      draft.addStep({
        phase: 'before-kubeadm',
        name: 'link_kube_vip_kubeconfig',
        // A running host that gets kube-vip needs the link too. The next step makes it, if there is one.
        firstBootOnly: superAdminKubeconfig,
        body: `[[ -e ${KUBECONFIG_LINK} ]] || ${link(target)}`,
      });
    });
    if (superAdminKubeconfig) {
      host.addStep({
        phase: 'after-kubeadm',
        name: 'settle_kube_vip_kubeconfig',
        body: `[[ $(readlink ${KUBECONFIG_LINK}) == admin.conf ]] || ${link('admin.conf')}`,
      });
    }
  });
  assembly.instructions.push({
    stage: 'before-boot',
    text: `Keep ${markdownCode(options.address)} free for kube-vip, on a layer-2 network that all control planes share.`,
  });
  return document;
}

function onInterface(pod: k8s.KubePodProps, interfaceName: string): Data {
  const [container, ...others] = pod.spec?.containers ?? [];
  const env = [
    ...(container.env ?? []).filter(({ name }) => name !== 'vip_interface'),
    ...containerEnv({ vip_interface: interfaceName }),
  ];
  return { ...pod, spec: { ...pod.spec, containers: [{ ...container, env }, ...others] } };
}

function link(target: string): string {
  return `ln -sfn ${target} ${KUBECONFIG_LINK}`;
}

function staticPod(scope: Construct, options: KubeVipOptions, context: KubeVipContext): object {
  const address = requireIp(scope, 'kubeVip.address', options.address);
  const image = requireImage(scope, 'kubeVip.image', options.image ?? IMAGE);
  if (options.interfaceName !== undefined) {
    requireInterfaceName(scope, 'kubeVip.interfaceName', options.interfaceName);
  }
  const env = containerEnv({
    address: address.text,
    port: String(context.port),
    vip_subnet: String(ADDRESS_BITS[address.family]),
    vip_interface: options.interfaceName,
    vip_arp: 'true',
    vip_nodename: podField('spec.nodeName'),
    cp_enable: 'true',
    cp_namespace: SYSTEM_NAMESPACE,
    vip_leaderelection: 'true',
    vip_leasename: 'plndr-cp-lock',
    vip_leaseduration: '15',
    vip_renewdeadline: '10',
    vip_retryperiod: '2',
    prometheus_server: '127.0.0.1:2112',
    ...requireEnv(scope, 'kubeVip.env', options.env),
  });
  return k8s.KubePod.manifest({
    metadata: { name: 'kube-vip', namespace: SYSTEM_NAMESPACE },
    spec: {
      priorityClassName: 'system-node-critical',
      hostNetwork: true,
      // It dials this name, so that it depends on its own host's API server and not on the address.
      hostAliases: [{ ip: '127.0.0.1', hostnames: ['kubernetes'] }],
      containers: [
        {
          name: 'kube-vip',
          image: assemblyOf(scope).mirrored(image, context.imageMirror),
          args: ['manager'],
          env,
          securityContext: { capabilities: { drop: ['ALL'], add: ['NET_ADMIN', 'NET_RAW'] } },
          volumeMounts: [
            { name: 'kubeconfig', mountPath: DEFAULT_PATH.adminKubeconfig, readOnly: true },
          ],
        },
      ],
      // With the type, the kubelet waits for the file instead of making a folder in its place.
      volumes: [{ name: 'kubeconfig', hostPath: { path: KUBECONFIG_LINK, type: 'File' } }],
    },
  });
}
