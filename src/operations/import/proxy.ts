import { KubeProxyOptions } from '../../constructs/kube-proxy/options';
import { hostPort, parseCidr, parseEndpoint, parseIp } from '../../core/address';
import { Data, merge } from '../../core/data';
import { readEmbedded } from '../../model/read/file';
import { parseText } from '../../model/read/parse';
import { Document, Value } from '../../model/read/value';
import { KUBERNETES_REGISTRY } from '../../upstream/images';
import { readDaemonSet } from './daemon-set';
import { isSame } from './diff';
import { Configs, Context } from './documents';
import { isDump } from './input';
import { section } from './options';
import { Correction } from './parts';

const KUBECONFIG = 'kubeconfig.conf';
const CONFIG = 'config.conf';

/** What kubeadm derives kube-proxy's settings from. */
interface ProxyFacts {
  readonly podCidrs: string[];
  readonly advertiseAddress?: string;
  readonly imageMirror?: string;
  /** A repository that `imageMirror` cannot say. */
  readonly imageRepository?: string;
}

/** The options and corrections with which `KubeProxy` writes the objects that run now. */
export function proxyOptions(
  { proxy }: Configs,
  facts: ProxyFacts,
  context: Context,
): { options: KubeProxyOptions; corrections: Correction[] } {
  const { input, release, notes } = context;
  const { mode = 'iptables', bindAddress, clusterCIDR, ...others } = proxy?.data ?? {};
  const { healthzBindAddress, metricsBindAddress, featureGates, ...config } = others;
  const configMap = proxy && isDump(proxy.at) ? proxy.at.container : undefined;

  // In a file, what is left out is still for kubeadm to fill in.
  const pods = facts.podCidrs.join(',');
  const cidr = clusterCIDR ?? (configMap ? '' : pods);
  const isIpv6 = !configMap && parseIp(facts.advertiseAddress)?.family === 'IPv6';
  const address = bindAddress ?? (isIpv6 ? '::' : '0.0.0.0');
  const usualAddress = parseCidr(facts.podCidrs[0])?.family === 'IPv6' ? '::' : '0.0.0.0';
  const isMode = mode === 'iptables' || mode === 'ipvs' || mode === 'nftables';
  const tag = release.exact?.replace('+', '_') ?? `v${release.version.text}`;
  const repository = facts.imageRepository ?? facts.imageMirror ?? KUBERNETES_REGISTRY;

  const workload = input.daemonSet && readDaemonSet(input.daemonSet, facts.imageMirror, context);
  if (!workload && input.isRunning) {
    notes.add(
      'assumed',
      'The kube-proxy DaemonSet is as kubeadm made it. If it was edited, applying the app undoes that: give its dump too.',
    );
  }
  const name = configMap?.name ?? 'kube-proxy';
  notes.add(
    'changed',
    "kube-proxy is now the app's, not kubeadm's. It keeps the name of its ConfigMap and has no checksum, so applying it restarts no pod, and neither does a later change to its config. Remove configMapName and rollOnConfigChange when one rollout is acceptable.",
  );
  return {
    options: {
      mode: isMode && mode !== 'iptables' ? mode : undefined,
      bindAddress: address === usualAddress ? undefined : address,
      healthzBindAddress,
      metricsBindAddress,
      featureGates,
      config: section({
        mode: isMode ? undefined : mode,
        clusterCIDR: cidr === pods ? undefined : cidr,
        ...config,
      }),
      ...(workload?.options ?? {
        image:
          release.exact || facts.imageRepository ? `${repository}/kube-proxy:${tag}` : undefined,
      }),
      configMapName: name,
      rollOnConfigChange: false,
    },
    corrections: [
      { target: ['configuration'], wanted: (written) => merge(written, proxy?.newer) },
      ...(configMap ? [{ target: ['configMap'], wanted: asDumped(configMap, context) }] : []),
      ...(workload ? [{ target: ['daemonSet'], wanted: workload.wanted }] : []),
    ],
  };
}

/** Where the dumped kube-proxy reaches the API. */
export function proxyEndpoint({ proxy }: Configs): string | undefined {
  const configMap = proxy?.at.container;
  const [kubeconfig] = configMap
    ? readEmbedded(configMap.get('data', KUBECONFIG), configMap).documents
    : [];
  const server = kubeconfig?.get('clusters', 0, 'cluster', 'server').string;
  const endpoint = parseEndpoint(/^https:\/\/([^/]+)\/?$/.exec(server ?? '')?.[1], 443);
  return endpoint && hostPort(endpoint.host, endpoint.port);
}

/** Keeps the ConfigMap's other keys, and a kubeconfig that is not the usual one. */
function asDumped(configMap: Document, { secrets, notes }: Context): (written: Data) => Data {
  const documentOf = (text: Value): Document | undefined =>
    readEmbedded(text, configMap).documents[0];
  const kept = configMap.get('data').entries.filter((entry) => {
    const document = documentOf(entry);
    const holdsSecret = [entry, ...(document?.leaves ?? [])].some(
      ({ string, key }) => string && secrets.isSecret(string, `${key}`),
    );
    if (entry.key !== CONFIG && holdsSecret) {
      notes.add(
        'not carried over',
        'This holds a secret, which must not be in the manifests. Move it to a Secret before you apply them.',
        entry,
      );
    }
    if (entry.key !== CONFIG && document?.kind === 'KubeProxyConfiguration') {
      notes.add(
        'to do',
        `This key is kept as text, and the options write ${CONFIG}. Point kube-proxy at that one.`,
        entry,
      );
    }
    return entry.key !== CONFIG && !holdsSecret;
  });
  return (written) => {
    const data = written.data as Record<string, string>;
    const differs = (entry: Value): boolean =>
      entry.key !== KUBECONFIG ||
      !isSame(documentOf(entry)?.raw, parseText(data[KUBECONFIG]).documents[0]?.raw);
    const entries = kept.filter(differs).map(({ key, text }) => [key, text]);
    return merge(written, { data: Object.fromEntries(entries) });
  };
}
