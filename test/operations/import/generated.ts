import * as fc from 'fast-check';
import { toYaml } from '../../../src/core/yaml';

export const TOKEN = 'k8sadm.0123456789abcdef';
export const CERTIFICATE_KEY = 'c0ffee'.repeat(10) + 'abcd';

const { constantFrom: oneOf, constant } = fc;
/** A mapping in which each field may be absent. */
const some = (fields: Record<string, fc.Arbitrary<unknown>>, ...requiredKeys: string[]) =>
  fc.record(fields, { requiredKeys, noNullPrototype: true }) as fc.Arbitrary<any>;
const few = <T>(...items: T[]) => fc.shuffledSubarray(items, { minLength: 1 });

/** Text that would break out of a string, a template, a comment or a YAML scalar. */
const AWKWARD = fc
  .array(
    oneOf(
      ...[
        "'",
        '"',
        '\\',
        '`${x}`',
        '*/',
        '$(HOME)',
        '$$',
        '\n',
        '\u2028',
        'é😀',
        ' #',
        ': ',
        'no',
        '1e3',
      ],
    ),
    {
      minLength: 1,
      maxLength: 4,
    },
  )
  .map((parts) => `a${parts.join('')}z`);

function documentsFor(version: string, api: 'v1beta3' | 'v1beta4'): fc.Arbitrary<object[]> {
  const head = (kind: string) => ({
    apiVersion: constant(`kubeadm.k8s.io/${api}`),
    kind: constant(kind),
  });
  const required = ['apiVersion', 'kind'];
  const v4 = (fields: Record<string, fc.Arbitrary<unknown>>) => (api === 'v1beta4' ? fields : {});
  const v3 = (fields: Record<string, fc.Arbitrary<unknown>>) => (api === 'v1beta3' ? fields : {});
  const args = (flags: Record<string, fc.Arbitrary<string>>) =>
    some(flags).map((map) =>
      api === 'v1beta3' ? map : Object.entries(map).map(([name, value]) => ({ name, value })),
    );
  const component = (flags: Record<string, fc.Arbitrary<string>>) => ({
    extraArgs: args({ profiling: oneOf('true', 'false'), v: oneOf('2', '4'), ...flags }),
    extraVolumes: few<object>(
      { name: 'one', hostPath: '/srv/one', mountPath: '/srv/one', readOnly: true },
      { name: 'two', hostPath: '/srv/two/', mountPath: '/two', pathType: 'DirectoryOrCreate' },
    ),
    ...v4({ extraEnvs: AWKWARD.map((value) => [{ name: 'GREETING', value }]) }),
  });
  const registration = (name: string, address: string) =>
    some(
      {
        name: constant(name),
        criSocket: oneOf('unix:///run/containerd/containerd.sock', 'unix:///run/crio/crio.sock'),
        taints: oneOf([], null, [
          { key: 'example.com/own', value: 'x', effect: 'PreferNoSchedule' },
        ]),
        imagePullPolicy: oneOf('Always', 'IfNotPresent', 'Never'),
        ignorePreflightErrors: few('NumCPU', 'Mem'),
        kubeletExtraArgs: args({
          'node-ip': constant(address),
          'node-labels': oneOf('a=b', 'example.com/a=b,c=', 'a=b,a=c'),
          'provider-id': constant(`test://${name}`),
          v: oneOf('2', '3'),
        }),
        ...v4({ imagePullSerial: fc.boolean() }),
      },
      'name',
    );
  const endpoint = (address: string) =>
    some({ advertiseAddress: constant(address), bindPort: oneOf(6443, 8443) }, 'advertiseAddress');

  const init = some(
    {
      ...head('InitConfiguration'),
      localAPIEndpoint: endpoint('192.0.2.10'),
      nodeRegistration: registration('cp-1', '192.0.2.10'),
      bootstrapTokens: some(
        { token: constant(TOKEN), ttl: oneOf('24h0m0s', '0s', '2h'), description: AWKWARD },
        'token',
      ).map((token) => [token]),
      certificateKey: constant(CERTIFICATE_KEY),
      skipPhases: few('addon/kube-proxy', 'show-join-command'),
      ...v4({ timeouts: some({ kubeletHealthCheck: oneOf('4m0s', '90s') }) }),
    },
    ...required,
    'localAPIEndpoint',
    'nodeRegistration',
  );
  const cluster = some(
    {
      ...head('ClusterConfiguration'),
      kubernetesVersion: oneOf(version, `v${version}`),
      controlPlaneEndpoint: oneOf('api.example.com:6443', '192.0.2.1:443'),
      clusterName: oneOf('kubernetes', 'prod', 'two words'),
      certificatesDir: oneOf('/etc/kubernetes/pki', '/etc/kubernetes/ssl'),
      imageRepository: oneOf('registry.k8s.io', 'mirror.example.com/k8s'),
      networking: some({
        podSubnet: oneOf('10.244.0.0/16', '172.16.0.0/14'),
        serviceSubnet: oneOf('10.96.0.0/12', '172.31.0.0/16'),
        dnsDomain: oneOf('cluster.local', 'k8s.example'),
      }),
      apiServer: some({
        ...component({ 'external-hostname': AWKWARD, 'event-ttl': constant('2h') }),
        certSANs: few('api.example.org', '192.0.2.99'),
        ...v3({ timeoutForControlPlane: oneOf('4m0s', '10m0s') }),
      }),
      controllerManager: some(component({ 'cluster-name': AWKWARD })),
      scheduler: some(component({})),
      dns: some({
        imageRepository: oneOf('mirror.example.com/k8s/coredns', 'dns.example.com'),
        imageTag: constant('v1.11.9'),
      }),
      etcd: fc.oneof(
        some({
          local: some({
            dataDir: oneOf('/var/lib/etcd', '/data/etcd', '/data/etcd/'),
            imageTag: oneOf('3.5.21-0', 'v3.5.21'),
            serverCertSANs: constant(['etcd.example.com']),
            extraArgs: args({
              'snapshot-count': oneOf('5000', '05000'),
              'heartbeat-interval': oneOf('100', '150'),
              'election-timeout': oneOf('1000', '1500'),
              'quota-backend-bytes': constant('4294967296'),
            }),
          }),
        }),
        constant({
          external: {
            endpoints: ['https://192.0.2.21:2379'],
            caFile: '/etc/etcd/ca.crt',
            certFile: '/etc/etcd/client.crt',
            keyFile: '/etc/etcd/client.key',
          },
        }),
      ),
      ...v4({
        encryptionAlgorithm: oneOf('RSA-2048', 'ECDSA-P256'),
        certificateValidityPeriod: oneOf('8760h0m0s', '720h'),
      }),
    },
    ...required,
    'kubernetesVersion',
  );
  const kubelet = some(
    {
      apiVersion: constant('kubelet.config.k8s.io/v1beta1'),
      kind: constant('KubeletConfiguration'),
      cgroupDriver: oneOf('systemd', 'cgroupfs'),
      maxPods: fc.integer({ min: 10, max: 200 }),
      failSwapOn: fc.boolean(),
      serializeImagePulls: fc.boolean(),
      resolvConf: oneOf('', '/etc/resolv.own'),
      syncFrequency: oneOf('0s', '30s'),
      healthzPort: oneOf(0, 10248),
      kubeReserved: some({ cpu: constant('1'), memory: constant('1Gi') }),
      logging: some({ verbosity: oneOf(0, 3) }),
    },
    ...required,
  );
  const proxy = some(
    {
      apiVersion: constant('kubeproxy.config.k8s.io/v1alpha1'),
      kind: constant('KubeProxyConfiguration'),
      mode: oneOf('', 'iptables', 'ipvs'),
      bindAddress: constant('0.0.0.0'),
      metricsBindAddress: oneOf('', '0.0.0.0:10249'),
      conntrack: some({
        maxPerCore: oneOf(0, null, 1000),
        tcpCloseWaitTimeout: oneOf('0s', '1h0m0s'),
      }),
      iptables: some({
        masqueradeAll: fc.boolean(),
        localhostNodePorts: fc.boolean(),
        masqueradeBit: oneOf(0, 14),
      }),
      ipvs: some({ strictARP: fc.boolean() }),
    },
    ...required,
  );
  const join = some(
    {
      ...head('JoinConfiguration'),
      nodeRegistration: registration('node-2', '192.0.2.11'),
      discovery: some(
        {
          bootstrapToken: oneOf<object>(
            { unsafeSkipCAVerification: true },
            { caCertHashes: [`sha256:${'ab'.repeat(32)}`] },
          ).map((trust) => ({ token: TOKEN, apiServerEndpoint: 'api.example.com:6443', ...trust })),
          ...v3({ timeout: oneOf('5m0s', '9m0s') }),
        },
        'bootstrapToken',
      ),
      controlPlane: some(
        { localAPIEndpoint: endpoint('192.0.2.11'), certificateKey: constant(CERTIFICATE_KEY) },
        'localAPIEndpoint',
      ),
      skipPhases: constant(['preflight']),
    },
    ...required,
    'nodeRegistration',
    'discovery',
  );
  const maybe = (document: fc.Arbitrary<object>) => fc.option(document, { freq: 3 });
  return fc.tuple(init, cluster, maybe(kubelet), maybe(proxy), maybe(join)).map(withoutMistakes);
}

/** Settles what two documents must agree on. */
function withoutMistakes([init, cluster, kubelet, proxy, join]: any[]): object[] {
  const controlPlaneEndpoint = join ? 'api.example.com:6443' : cluster.controlPlaneEndpoint;
  const skipsProxy = init.skipPhases?.includes('addon/kube-proxy');
  return [init, { ...cluster, controlPlaneEndpoint }, kubelet, !skipsProxy && proxy, join].filter(
    Boolean,
  );
}

/** The texts of valid kubeadm files, in both APIs, for a kubeadm that writes each. */
export const KUBEADM_FILES = fc
  .oneof(
    documentsFor('1.34.3', 'v1beta4'),
    documentsFor('1.34.3', 'v1beta3'),
    documentsFor('1.30.3', 'v1beta3'),
  )
  .map((documents) => toYaml(...documents));
