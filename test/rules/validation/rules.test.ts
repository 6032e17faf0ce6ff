import { Data, merge } from '../../../src/core/data';
import { SECRET } from '../../../src/model/placeholder';
import { apiServerFiles, schedulerFile } from '../../support/config-files';
import {
  args,
  cluster,
  findingsOf,
  init,
  Input,
  join,
  kubelet,
  summary,
  testRules,
  TOKEN,
} from '../support';

const FOLDER = '/etc/kubernetes/config';
const extraVolumes = [{ name: 'config', hostPath: FOLDER, mountPath: FOLDER }];

const apiServer = (flags: Record<string, string>) =>
  cluster({ apiServer: { extraArgs: args(flags), extraVolumes } });
const etcd = (flags: Record<string, string>) =>
  cluster({ etcd: { local: { extraArgs: args(flags) } } });
const worker = (flags: Record<string, string>) =>
  join({ nodeRegistration: { kubeletExtraArgs: args(flags) } });
const discovery = (bootstrapToken: Data) => join({ discovery: { bootstrapToken } });
const external = (changes: Data) =>
  cluster({ etcd: { external: { endpoints: ['https://10.0.0.21:2379'], ...changes } } });

function onHost(config: Data, file: Data): Input {
  return {
    'cp-1/etc/kubernetes/kubeadm.yaml': [init(), config],
    [`cp-1${FOLDER}/file.yaml`]: [file],
  };
}

/** A control plane with the valid example of the flag's file, after a change to it. */
function withFile(flag: string, change: (file: any) => unknown = () => {}, flags = {}): Input {
  const file = apiServerFiles()[flag];
  change(file);
  return onHost(apiServer({ [flag]: `${FOLDER}/file.yaml`, ...flags }), file);
}

function scheduler(changes: Data): Input {
  const section = { extraArgs: args({ config: `${FOLDER}/file.yaml` }), extraVolumes };
  return onHost(cluster({ scheduler: section }), merge(schedulerFile(), changes));
}

const AUDIT = 'audit-policy-file';
const ENCRYPTION = 'encryption-provider-config';
const AUTHENTICATION = 'authentication-config';
const ADMISSION = 'admission-control-config-file';
const RATE_LIMIT = { 'enable-admission-plugins': 'NodeRestriction,EventRateLimit' };
const KUBELET_CA = { 'kubelet-certificate-authority': '/etc/kubernetes/pki/ca.crt' };
const anonymous =
  (...paths: string[]) =>
  (file: any) =>
    (file.anonymous = { enabled: true, conditions: paths.map((path) => ({ path })) });
const keyOf = (file: any) => file.resources[0].providers[0].secretbox.keys[0];

testRules({
  'kubeadm-value': {
    fails: [
      [[init({ nodeRegistration: { name: 'Cp_1' } })], /nodeRegistration.name is "Cp_1"/],
      [
        [cluster({ apiServer: { certSANs: ['a.example.com', null] } })],
        /certSANs\[1\] is an empty/,
      ],
      [[cluster({ scheduler: { extraArgs: [null] } })], /extraArgs\[0\] is an empty entry/],
      [[cluster({ etcd: { local: { peerCertSANs: ['A.example.com'] } } })], /lower case/],
      [[init({ nodeRegistration: { criSocket: 'unix://%zz' } })], /criSocket/],
      [[init({ localAPIEndpoint: { advertiseAddress: 'cp-1.example.com' } })], /advertiseAddress/],
      [[init({ localAPIEndpoint: { advertiseAddress: '127.0.0.1' } })], /advertiseAddress is "127/],
      [[init({ localAPIEndpoint: { bindPort: 70000 } })], /bindPort/],
      [[init({ certificateKey: 'abc' })], /certificateKey is not valid/],
      [[init({ bootstrapTokens: [{ token: 'ABC' }] })], /token is not valid/],
      [[init({ bootstrapTokens: [{ ttl: '1d' }] })], /ttl is "1d"/],
      [[init({ bootstrapTokens: [{ expires: '2040-01-01T00:00:00Z' }] })], /expires excludes ttl/],
      [
        [init({ bootstrapTokens: [{ ttl: '1h', expires: '2040-01-01T00:00:00Z' }] })],
        /expires excludes ttl/,
      ],
      [[init({ bootstrapTokens: [{ usages: ['signing'] }] })], /lacks authentication/],
      [[init({ bootstrapTokens: [{ groups: ['system:masters'] }] })], /groups\[0\]/],
      [[discovery({ caCertHashes: [] })], /no caCertHashes/],
      [[discovery({ apiServerEndpoint: 'https://api.example.com:6443' })], /apiServerEndpoint/],
      [[discovery({ token: '' })], /token is missing/],
      [[join({ discovery: { file: { kubeConfigPath: '/a' } } })], /bootstrapToken and file/],
      [[join({ discovery: null })], /discovery is missing/],
      [[cluster({ controlPlaneEndpoint: 'https://api.example.com' })], /controlPlaneEndpoint/],
      [[cluster({ apiServer: { certSANs: ['api.example.com:6443'] } })], /certSANs\[0\]/],
      [[cluster({ imageRepository: 'https://registry.example.com' })], /imageRepository/],
      [[cluster({ networking: { dnsDomain: 'cluster.local.' } })], /dnsDomain/],
      [[cluster({ certificatesDir: 'pki' })], /certificatesDir/],
      [[cluster({ encryptionAlgorithm: 'rsa2048' })], /Did you mean RSA-2048/],
      [[external({ endpoints: [] })], /endpoints is missing/],
      [[external({ certFile: '/a.crt' })], /certFile is set without keyFile/, /without caFile/],
      [
        [external({ endpoints: ['http://10.0.0.21:2379'], caFile: '/ca.crt' })],
        /https/,
        'etcd-endpoints',
      ],
    ],
    passes: [
      [
        init({
          certificateKey: SECRET.certificateKey,
          nodeRegistration: { criSocket: '/run/crio/crio.sock' },
        }),
        cluster(),
      ],
      [
        init({ nodeRegistration: { name: 'CP-ONE' } }),
        cluster({ apiServer: { certSANs: ['A.b'] } }),
      ],
      [discovery({ token: SECRET.bootstrapToken, caCertHashes: [SECRET.caCertHash] })],
      [discovery({ caCertHashes: [], unsafeSkipCAVerification: true })],
      [
        cluster({
          imageRepository: 'Registry.example.com:5000/k8s',
          apiServer: { certSANs: ['*.example.com', 'fd00::1'] },
        }),
      ],
    ],
  },
  'invalid-value': {
    fails: [
      [
        [apiServer({ 'event-ttl': '1d' })],
        /error .*extraArgs\[event-ttl\]: --event-ttl has "1d", so kube-apiserver exits.*unit/,
      ],
      [
        [kubelet({ evictionHard: { 'memory.availible': '1Gi' } })],
        /Did you mean memory.available/,
        'partial-eviction',
      ],
      [scheduler({ parallelism: 0 }), /parallelism is "0"/],
    ],
    passes: [
      [apiServer({ 'event-ttl': SECRET.value('ttl') })],
      [worker({ 'node-ip': '192.0.2.20' })],
    ],
  },
  'conflicting-settings': {
    fails: [
      [
        [etcd({ 'heartbeat-interval': '500' })],
        /error .*election-timeout \(1000 by default\).*heartbeat-interval \(500\)/,
      ],
      [
        withFile('authorization-config', undefined, { 'authorization-mode': 'Node,RBAC' }),
        /--authorization-config and --authorization-mode/,
      ],
      [withFile(AUTHENTICATION, undefined, { 'oidc-client-id': 'k' }), /--oidc-client-id exclude/],
      [
        [
          init(),
          cluster(),
          kubelet({ imageGCLowThresholdPercent: 75 }),
          worker({ 'image-gc-high-threshold': '70' }),
        ],
        /error .*\(75\)/,
      ],
      // The cluster's KubeletConfiguration, which may reserve CPU, is not in the input.
      [[worker({ 'cpu-manager-policy': 'static' })], /^warning .*no CPU is reserved/],
      [
        scheduler({ clientConnection: { kubeconfig: '' } }),
        /clientConnection.kubeconfig is missing/,
      ],
    ],
    passes: [
      [etcd({ 'heartbeat-interval': '500', 'election-timeout': '5000' })],
      [
        apiServer({
          'oidc-issuer-url': 'https://id.example.com',
          'oidc-client-id': SECRET.value('id'),
        }),
      ],
      [apiServer({ 'oidc-issuer-url': 'https://id.example.com', 'oidc-client-id': '0' })],
      [
        init({ nodeRegistration: { kubeletExtraArgs: args({ 'reserved-cpus': '0' }) } }),
        cluster(),
        kubelet({ cpuManagerPolicy: 'static' }),
      ],
    ],
  },
  'invalid-config-file': {
    fails: [
      [withFile(AUDIT, (file) => (file.rules = [])), /rules is missing/],
      [withFile(AUDIT, (file) => (file.apiVersion += 'beta1')), /apiVersion/],
      [withFile(AUDIT, (file) => (file.rules[0].level = 'metadata')), /Did you mean Metadata/],
      [withFile(AUDIT, (file) => (file.rules[1].verbs = 'get')), /verbs has the wrong type/],
      [
        withFile(AUDIT, (file) => (file.rules[0].user = ['system:kube-proxy'])),
        /^warning.*rules\[0\].user is not a known field.*Did you mean users/,
      ],
      [
        withFile(AUDIT, (file) => (file.rules[1].resources[0].resourceName = ['a'])),
        /^warning.*Did you mean resourceNames/,
      ],
      [
        withFile(AUDIT, (file) => Object.assign(file, { metadata: { name: 'a' }, omitStage: [] })),
        /^warning.*Did you mean omitStages/,
      ],
      [
        withFile(AUDIT, (file) => (file.rules[1].nonResourceURLs = ['/a'])),
        /nonResourceURLs and namespaces/,
        /nonResourceURLs and resources/,
      ],
      [
        [
          apiServer({ [AUDIT]: `${FOLDER}/a.yaml` }),
          { ...apiServerFiles()[AUDIT], omitStages: ['Received'] },
        ],
        /omitStages\[0\]/,
      ],
      [
        withFile(ENCRYPTION, (file) => (keyOf(file).secret = 'c2hvcnQ=')),
        /secret is not valid.*32 random bytes/,
      ],
      [withFile(ENCRYPTION, (file) => file.resources[0].resources.push('*.*')), /\*\.\* beside/],
      [
        withFile(ENCRYPTION, (file) => (file.resources[0].providers[0].identity = {})),
        /secretbox and identity/,
      ],
      [
        withFile(ENCRYPTION, (file) =>
          file.resources[0].providers.push({ kms: { name: 'a', endpoint: 'unix:///a' } }),
        ),
        /KMSv1/,
        'file-not-mounted',
      ],
      [
        withFile(ENCRYPTION, (file) => {
          const kms = { apiVersion: 'v2', name: 'a', endpoint: 'unix:///a' };
          file.resources[0].providers.push({ kms });
          file.resources.push({ resources: ['pods'], providers: [{ kms }] });
        }),
        /^error.*repeats the name of another KMS provider/,
        'file-not-mounted',
        'file-not-mounted',
      ],
      [
        withFile('authorization-config', (file) => file.authorizers.shift()),
        /^warning.*lacks Node/,
      ],
      [withFile(AUTHENTICATION, (file) => (file.jwt[0].issuer.url = 'http://a')), /issuer.url/],
      [
        withFile(AUTHENTICATION, (file) => delete file.jwt[0].claimMappings.username.prefix),
        /no prefix/,
      ],
      [withFile(AUTHENTICATION, (file) => (file.jwts = [])), /jwts is not a known field/],
      [
        withFile(AUTHENTICATION, anonymous(), { 'anonymous-auth': 'true' }),
        /--anonymous-auth is given too/,
      ],
      [
        withFile('authorization-config', (file) =>
          file.authorizers.push({ type: 'Webhook', name: 'a' }),
        ),
        /webhook section/,
      ],
      [withFile('authorization-config', (file) => (file.authorizers[0].name = 'a')), /name is "a"/],
      [
        withFile(ADMISSION, (file) => (file.plugins[0].configuration.defaults.enforce = 'strict')),
        /enforce is "strict"/,
      ],
      [
        withFile(ADMISSION, (file) => file.plugins.pop(), RATE_LIMIT),
        /no configuration for EventRateLimit/,
      ],
      [
        withFile(ADMISSION, (file) => (file.plugins[0].paths = '/a'), RATE_LIMIT),
        /paths is not a known field/,
      ],
      [scheduler({ profiles: [{ schedulerName: 'a' }, { schedulerName: 'a' }] }), /repeats "a"/],
    ],
    passes: [
      ...Object.keys(apiServerFiles()).map((flag) =>
        withFile(flag, undefined, flag === ADMISSION ? RATE_LIMIT : {}),
      ),
      withFile(ENCRYPTION, (file) => (keyOf(file).secret = SECRET.encryptionKey('key2'))),
      scheduler({}),
    ],
  },
  'unusable-value': {
    fails: [
      [[{ ...etcd({ proxy: 'on' }), kubernetesVersion: 'v1.33.4' }], /^warning.*as a v2 proxy/],
      [[discovery({ caCertHashes: ['sha256:abc'] })], /caCertHashes\[0\].*cannot join/],
      [
        [cluster({ controllerManager: { extraArgs: args({ controllers: '*' }) } }), join()],
        /^error .*lacks bootstrapsigner/,
      ],
      [[init({ nodeRegistration: { criSocket: 'tcp://127.0.0.1:1' } })], /finds no runtime/],
      [
        [
          {
            apiVersion: 'kubeadm.k8s.io/v1beta4',
            kind: 'ResetConfiguration',
            criSocket: 'tcp://127.0.0.1:1',
          },
        ],
        /finds no runtime/,
      ],
      [[init({ skipPhases: ['etcd/all'] })], /skipPhases/],
      [
        [
          join({ skipPhases: ['control-plane-join/etcd'] }),
          cluster({ kubernetesVersion: 'v1.36.3' }),
        ],
        /skipPhases/,
      ],
      [[init({ skipPhases: ['addons/kube-proxy'] })], /Did you mean addon\/kube-proxy/],
      [[init({ nodeRegistration: { taints: [{ key: 'a', effect: 'NoScheduling' }] } })], /effect/],
      [[init({ nodeRegistration: { ignorePreflightErrors: ['all', 'Mem'] } })], /"all" beside/],
      [
        [
          cluster({
            apiServer: { extraVolumes: [{ name: 'Audit_Log', hostPath: '/a', mountPath: '/a' }] },
          }),
        ],
        /name.*refuses the static pod/,
      ],
      [
        [cluster({ scheduler: { extraVolumes: [{ name: 'a', hostPath: 'a', mountPath: '/a' }] } })],
        /hostPath/,
      ],
      [
        [
          cluster({
            scheduler: {
              extraVolumes: [{ name: 'a', hostPath: '/a', mountPath: '/a', pathType: 'Dir' }],
            },
          }),
        ],
        /pathType/,
      ],
    ],
    passes: [
      [
        init({
          skipPhases: ['addon/kube-proxy'],
          nodeRegistration: { taints: [{ key: 'a', effect: 'NoSchedule' }] },
        }),
      ],
    ],
  },
  'failing-probe': {
    fails: [
      [[apiServer({ 'anonymous-auth': 'false' })], /--anonymous-auth is false/],
      [[apiServer({ 'authorization-mode': 'Node,RBAC,AlwaysAllow' })], /has AlwaysAllow/],
      [withFile(AUTHENTICATION, anonymous('/livez')), /lacks \/readyz/],
      [
        withFile(AUTHENTICATION, (file) => (file.anonymous = { enabled: false })),
        /anonymous.enabled/,
      ],
      [[init(), apiServer({ 'secure-port': '8443' })], /--secure-port is not 6443/],
      [[init(), apiServer({ 'bind-address': '127.0.0.1' })], /--bind-address/],
      [[cluster({ scheduler: { extraArgs: args({ 'secure-port': '0' }) } })], /not 10259/],
      [[etcd({ 'listen-metrics-urls': 'https://127.0.0.1:2381' })], /client certificate/],
    ],
    passes: [
      withFile(AUTHENTICATION, anonymous('/livez', '/readyz')),
      [
        init({ localAPIEndpoint: { bindPort: 8443 } }),
        apiServer({ 'secure-port': '8443', 'bind-address': '0.0.0.0' }),
      ],
      {
        'kubeadm.yaml': [
          init({ patches: { directory: '/patches' } }),
          apiServer({ 'anonymous-auth': 'false' }),
        ],
        'patches/kube-apiserver+strategic.yaml': [
          { spec: { containers: [{ name: 'kube-apiserver', livenessProbe: null }] } },
        ],
      },
    ],
  },
  'node-label': {
    fails: [
      [
        [worker({ 'node-labels': 'a=b,node-role.kubernetes.io/worker=' })],
        /node-role.kubernetes.io\/worker/,
      ],
      [[worker({ 'node-labels': 'gpu' })], /a=1,b=2/],
      [[worker({ 'node-labels': 'owner=a@example.com' })], /owner in --node-labels/],
    ],
    passes: [
      [
        worker({
          'node-labels': 'node.kubernetes.io/pool=a,topology.kubernetes.io/zone=b,example.com/c=',
        }),
      ],
    ],
  },
  'kubelet-serving-certificate': {
    fails: [
      [[init(), apiServer(KUBELET_CA)], /^error .*kubelet of cp-1/],
      [[apiServer(KUBELET_CA)], /^warning /],
    ],
    passes: [
      [init(), apiServer(KUBELET_CA), kubelet({ serverTLSBootstrap: true }), join()],
      {
        'kubeadm.yaml': [init(), apiServer(KUBELET_CA), kubelet({ serverTLSBootstrap: true })],
        'etcd-1/etc/kubernetes/standalone.yaml': [kubelet()],
      },
    ],
  },
  'cgroup-driver': {
    fails: [
      [[kubelet({ cgroupDriver: 'cgroupfs' })], /^warning .*cgroupDriver/],
      [[worker({ 'cgroup-driver': 'cgroupfs' })], /--cgroup-driver/],
    ],
    passes: [[kubelet({ cgroupDriver: 'systemd' })]],
  },
  'partial-eviction': {
    fails: [
      [
        [kubelet({ evictionHard: { 'memory.available': '200Mi' } })],
        /^warning .*leaves out nodefs.available/,
      ],
      [[worker({ 'eviction-hard': 'nodefs.available<5%' })], /leaves out memory.available/],
    ],
    passes: [
      [
        cluster(),
        kubelet({
          evictionHard: { 'memory.available': '200Mi' },
          mergeDefaultEvictionSettings: true,
        }),
      ],
      [kubelet({ evictionHard: {} })],
    ],
  },
  'provider-id': {
    fails: [[[worker({ 'provider-id': '1234567' })], /^warning .*--provider-id has "1234567"/]],
    passes: [
      [worker({ 'provider-id': 'hcloud://1234567' })],
      [worker({ 'provider-id': 'aws:///a/i-1' })],
    ],
  },
});

test('a secret in the wrong place is not repeated', () => {
  const found = findingsOf([
    discovery({ token: `${TOKEN}x`, caCertHashes: [TOKEN] }),
    apiServer({ 'oidc-issuer-url': 'https://me:hunter2@id.example.com', 'oidc-client-id': 'k' }),
  ]).filter(({ rule }) => rule.endsWith('-value'));
  expect(found).toHaveLength(3);
  expect(found.map(summary).join()).not.toMatch(/hunter2|0123456789abcdef/);
});

test.each<[string, Input, string[]]>([
  [
    'an unmounted encryption file',
    [apiServer({ [ENCRYPTION]: '/etc/keys.yaml' })],
    ['file-not-mounted'],
  ],
  [
    'an unread cloud config',
    [cluster({ controllerManager: { extraArgs: args({ 'cloud-config': '/a' }) } })],
    [],
  ],
  [
    "etcd's default member list",
    [init(), etcd({ 'initial-cluster': 'default=http://localhost:2380' })],
    [],
  ],
])('%s is judged as the real program judges it', (_, input, rules) => {
  expect(
    findingsOf(input)
      .filter(({ severity }) => severity === 'error')
      .map(({ rule }) => rule),
  ).toEqual(rules);
});

test('each node with a conflict is reported, and a shared config once', () => {
  const named = (name: string) =>
    merge(worker({ 'system-cgroups': '/system.slice' }), { nodeRegistration: { name } } as Data);
  const found = findingsOf([init(), cluster(), kubelet({ maxPods: -1 }), named('a'), named('b')]);
  expect(found.map(({ rule }) => rule).filter((rule) => /-(value|settings)$/.test(rule))).toEqual([
    'invalid-value',
    'conflicting-settings',
    'conflicting-settings',
  ]);
});
