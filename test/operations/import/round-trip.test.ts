// The judge here is a small model of kubeadm's defaults. test/real/import asks kubeadm itself.
import * as fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { imported, synthesized, TWINS, typeErrors } from './apps';
import {
  cluster,
  clusterDump,
  DAEMON_SET_EDITS,
  daemonSet,
  init,
  join,
  proxyDump,
} from './documents';
import { CERTIFICATE_KEY, KUBEADM_FILES, TOKEN } from './generated';

/** What leaving a field out means, by the end of its path. */
const DEFAULTS: [RegExp, unknown][] = Object.entries({
  bindPort: 6443,
  imagePullPolicy: 'IfNotPresent',
  imagePullSerial: true,
  ttl: '24h0m0s',
  kubeletHealthCheck: '4m0s',
  controlPlaneComponentHealthCheck: '4m0s',
  'timeouts.discovery': '5m0s',
  clusterName: 'kubernetes',
  certificatesDir: '/etc/kubernetes/pki',
  'ClusterConfiguration.imageRepository': 'registry.k8s.io',
  serviceSubnet: '10.96.0.0/12',
  dnsDomain: 'cluster.local',
  dataDir: '/var/lib/etcd',
  encryptionAlgorithm: 'RSA-2048',
  certificateValidityPeriod: '8760h0m0s',
  cgroupDriver: 'systemd',
  syncFrequency: '0s',
  healthzPort: 10248,
  verbosity: 0,
  'KubeProxyConfiguration.mode': 'iptables',
  'KubeProxyConfiguration.bindAddress': '0.0.0.0',
  kubeconfig: '/var/lib/kube-proxy/kubeconfig.conf',
  masqueradeAll: false,
  strictARP: false,
  readOnly: false,
}).map(([ending, value]) => [new RegExp(`(^|\\.)${ending}$`), value]);

/** Secrets, and the two ways in which kubeadm is told that kube-proxy is the app's. */
const NOT_COMPARED =
  /\.(apiVersion|kind|token|certificateKey|caCertHashes.\d|proxy.disabled|skipPhases.addon.kube-proxy)$/;

/** Every setting of the documents by its path, in one spelling. */
function settingsOf(documents: any[]): Record<string, unknown> {
  const settings: Record<string, any> = {};
  const walk = (value: any, path: string): void => {
    if (Array.isArray(value) && /Args$/.test(path)) {
      value.forEach((arg) => walk(arg.value, `${path}.${arg.name}`));
    } else if (/skipPhases$/.test(path)) {
      value.forEach((phase: string) => walk(true, `${path}.${phase}`));
    } else if (/^(Init|Join).*taints$/.test(path) && value?.length === 0) {
      settings[path] = 'none';
    } else if (typeof value === 'object') {
      Object.entries(value ?? {}).forEach(([key, item]) => walk(item, `${path}.${key}`));
    } else if (value !== '' || path.endsWith('resolvConf')) {
      const moved = path
        .replace(
          /^Cluster.*timeoutForControlPlane/,
          'InitConfiguration.timeouts.controlPlaneComponentHealthCheck',
        )
        .replace('discovery.timeout', 'timeouts.discovery');
      settings[moved] = path.endsWith('kubernetesVersion') ? value.replace(/^v/, '') : value;
    }
  };
  documents.filter(Boolean).forEach((document) => walk(document, document.kind));

  const derived: Record<string, unknown> = {
    'JoinConfiguration.timeouts.controlPlaneComponentHealthCheck':
      settings['InitConfiguration.timeouts.controlPlaneComponentHealthCheck'],
    'KubeProxyConfiguration.clusterCIDR': settings['ClusterConfiguration.networking.podSubnet'],
    'ClusterConfiguration.dns.imageRepository': settings['ClusterConfiguration.imageRepository'],
    'KubeletConfiguration.clusterDNS.0': settings[
      'ClusterConfiguration.networking.serviceSubnet'
    ]?.replace(/0\/\d+$/, '10'),
    'JoinConfiguration.nodeRegistration.taints': documents.some((each) => each?.controlPlane)
      ? undefined
      : 'none',
  };
  const isUsual = (path: string, value: unknown): boolean =>
    derived[path] === value || DEFAULTS.some(([at, usual]) => usual === value && at.test(path));
  return Object.fromEntries(
    Object.entries(settings).filter(
      ([path, value]) => !NOT_COMPARED.test(path) && !isUsual(path, value),
    ),
  );
}

const sources: string[] = [];

function expectRoundTrip(text: string): void {
  const { source, notes } = imported(text);
  const output = synthesized(source);
  const original: any[] = loadAll(text);

  expect(settingsOf([...output.kubeadm, output.the('KubeProxyConfiguration')])).toEqual(
    settingsOf(original),
  );
  const skipsProxy = original[0].skipPhases?.includes('addon/kube-proxy') ?? false;
  expect(output.the('DaemonSet') === undefined).toBe(skipsProxy);
  for (const secret of [TOKEN, CERTIFICATE_KEY, '0123456789abcdef']) {
    expect(source + notes).not.toContain(secret);
  }
  sources.push(source);
}

test.each(TWINS)('%s synthesizes to the same settings', (_, text) => expectRoundTrip(text));

test('so do generated files', () => {
  fc.assert(fc.property(KUBEADM_FILES, expectRoundTrip), { seed: 6, numRuns: 40 });
}, 600_000);

test('all of those apps compile, as do those with patches, and a wrong one does not', () => {
  const patched = [
    [init({ nodeRegistration: {} }), cluster(), join()],
    [cluster({ controlPlaneEndpoint: undefined }), join({ controlPlane: {} })],
    ...DAEMON_SET_EDITS.flatMap(([, edit]) => [
      [clusterDump(), proxyDump({}, 'https://127.0.0.1'), daemonSet(edit)],
      [proxyDump(), daemonSet(edit)],
    ]),
  ].map((documents) => imported(documents).source);
  const wrong = sources[0].replace('kubernetesVersion', 'kubernetesRelease');

  expect(sources.length).toBe(TWINS.length + 40);
  expect(typeErrors([...sources, ...patched, wrong])).toEqual([
    expect.stringContaining("'kubernetesRelease' does not exist"),
  ]);
}, 600_000);
