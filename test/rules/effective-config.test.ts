import { Data } from '../../src/core/data';
import { dist, KUBEADM_FILE, object, staticPod } from './manifests';
import { BROKEN_PATCHES, SOUND_PATCHES } from './patch-cases';
import { toYaml } from '../../src/core/yaml';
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
} from './support';

const PATCHES = { patches: { directory: '/etc/kubernetes/patches' } };
const patchedBy = (name: string, patch: object, config: Data = {}): Input => ({
  'kubeadm.yaml': [init(PATCHES), cluster(config)],
  [`patches/${name}`]: [patch],
});
const failing = (rule: string): [Input, RegExp][] =>
  BROKEN_PATCHES.filter((each) => each.rule === rule).map(({ name, patch, finding }) => [
    patchedBy(name, patch),
    finding,
  ]);
const SOUND = SOUND_PATCHES.map(({ name, patch }) => patchedBy(name, patch));
const append = (value: string) => [{ op: 'add', path: '/spec/containers/0/command/-', value }];

const scheduler = (flags: string[], container: Data = {}, pod: Data = {}) =>
  staticPod(
    'kube-scheduler',
    {
      image: 'registry.k8s.io/kube-scheduler:v1.34.3',
      command: ['kube-scheduler', '--leader-elect=true', ...flags],
      ...container,
    },
    pod,
  );
const stored = (flags: Record<string, string>, pod: Data, more: object = {}): Input => ({
  'dump.yaml': [
    object('ConfigMap', 'kubeadm-config', {
      data: { ClusterConfiguration: toYaml(cluster({ scheduler: { extraArgs: args(flags) } })) },
    }),
  ],
  'kube-scheduler.yaml': [pod],
  ...more,
});
const MANIFESTS = 'etc/kubernetes/manifests';
const flagged = (section: string, flags: Record<string, string>, more: Data = {}) =>
  cluster({ [section]: { extraArgs: args(flags) }, ...more });
const kubeletFlags = (flags: Record<string, string>, more: Data = {}) => [
  init({ nodeRegistration: { kubeletExtraArgs: args(flags), ...more } }),
  cluster(),
];
const SOCKET = 'unix:///run/crio/crio.sock';
const skippingDns = (dns: object) =>
  dist({
    [`hosts/cp-1/${KUBEADM_FILE}`]: [init({ skipPhases: ['addon/coredns'] }), cluster({ dns })],
  });
const IGNORES_SWAP = init({ nodeRegistration: { ignorePreflightErrors: ['swap'] } });
const MIRROR = 'mirror.example.com/registry.k8s.io';

testRules({
  'invalid-patch': { fails: failing('invalid-patch'), passes: SOUND },
  'patch-breaks-pod': { fails: failing('patch-breaks-pod'), passes: SOUND.slice(0, 1) },
  'static-pod-differs': {
    fails: [
      [stored({}, scheduler(['--v=2'])), /has --v, which the configuration lacks/],
      [stored({ v: '2' }, scheduler([])), /extraArgs\[v\].* runs without it/],
      [stored({ v: '2' }, scheduler(['--v=3'])), /another --v/],
      [stored({}, scheduler(['--bind-address=0.0.0.0'])), /another --bind-address/],
      [stored({}, scheduler([], { image: 'kube-scheduler:v1.33.4' })), /runs 1.33.4/],
      [
        stored(
          {},
          scheduler(
            [],
            { volumeMounts: [{ name: 'a', mountPath: '/a' }] },
            { volumes: [{ name: 'a', hostPath: { path: '/a' } }] },
          ),
        ),
        /mounts \/a/,
      ],
    ],
    passes: [
      stored({ v: '2' }, scheduler(['--v=2', '--bind-address=127.0.0.1'])),
      stored({}, scheduler(['--v=2']), { 'patches/kube-scheduler+json.yaml': [append('--v=2')] }),
    ],
  },
  'duplicate-static-pod': {
    fails: [
      [
        { [`${MANIFESTS}/a.yaml`]: [scheduler([])], [`${MANIFESTS}/a.yaml.bak`]: [scheduler([])] },
        /also in a.yaml/,
      ],
    ],
    passes: [
      { [`a/${MANIFESTS}/a.yaml`]: [scheduler([])], [`b/${MANIFESTS}/a.yaml`]: [scheduler([])] },
    ],
  },
  'flag-instead-of-field': {
    fails: [
      [[flagged('apiServer', { 'advertise-address': '192.0.2.9' })], /advertiseAddress/],
      [[flagged('apiServer', { 'secure-port': '8443' })], /bindPort/],
      [
        [init(), flagged('apiServer', { 'etcd-servers': 'https://192.0.2.21:2379' })],
        /etcd.external/,
      ],
      [
        [
          flagged(
            'controllerManager',
            { 'cluster-cidr': '10.244.0.0/16' },
            { networking: { podSubnet: '' } },
          ),
        ],
        /podSubnet/,
      ],
      [kubeletFlags({ 'hostname-override': 'a' }, { name: '' }), /nodeRegistration.name/],
      [kubeletFlags({ 'container-runtime-endpoint': SOCKET }), /criSocket/],
    ],
    passes: [
      [init(), flagged('apiServer', { 'advertise-address': '192.0.2.9' })],
      [init(), flagged('apiServer', { 'etcd-servers': 'https://192.0.2.10:2379' })],
      kubeletFlags({ 'hostname-override': 'cp-1' }),
    ],
  },
  'skipped-check': {
    fails: [
      [[IGNORES_SWAP, cluster()], /failSwapOn/],
      [[init({ skipPhases: ['upload-config'] }), cluster(), join()], /worker-1 cannot join/],
      [skippingDns({}), /dns.disabled is not set/],
    ],
    passes: [
      [IGNORES_SWAP, cluster(), kubelet({ failSwapOn: false })],
      [join({ nodeRegistration: { ignorePreflightErrors: ['Swap'] } })],
      [init({ skipPhases: ['bootstrap-token'] }), cluster()],
      skippingDns({ disabled: true }),
    ],
  },
  'mirror-path': {
    fails: [[[cluster({ imageRepository: MIRROR })], /dns.imageRepository to \S+\/coredns/]],
    passes: [
      [cluster({ imageRepository: MIRROR, dns: { imageRepository: `${MIRROR}/coredns` } })],
      [cluster({ imageRepository: 'registry.example.com/flat' })],
    ],
  },
});

describe('what a patch adds is judged where the patch has it', () => {
  const placesOf = (input: Input) =>
    findingsOf(input).map(({ rule, file, line }) => `${rule} ${file}:${line}`);

  test.each([
    ['--insecure-port=0', 'unknown-flag'],
    ['--anonymous-auth=false', 'failing-probe'],
    ['--event-ttl=1d', 'invalid-value'],
    ['--feature-gates=TTLAfterFinished=true', 'unknown-feature-gate'],
    ['--audit-policy-file=/etc/audit/policy.yaml', 'file-not-mounted'],
  ])('%s', (flag, rule) => {
    const name = 'kube-apiserver+json.yaml';
    expect(placesOf(patchedBy(name, append(flag)))).toEqual([`${rule} test/patches/${name}:3`]);
  });

  test('a volume serves a flag of extraArgs, and another volume does not', () => {
    const config = { apiServer: { extraArgs: args({ 'audit-policy-file': '/etc/audit/a.yaml' }) } };
    const mounting = (path: string) =>
      patchedBy(
        'kube-apiserver.yaml',
        {
          spec: {
            containers: [
              { name: 'kube-apiserver', volumeMounts: [{ name: 'a', mountPath: path }] },
            ],
            volumes: [{ name: 'a', hostPath: { path } }],
          },
        },
        config,
      );
    expect(placesOf(mounting('/etc/audit'))).toEqual([]);
    expect(placesOf(mounting('/etc/other'))).toEqual([expect.stringMatching(/^file-not-mounted/)]);
  });

  test('one that ends in .yml is never applied', () => {
    expect(placesOf(patchedBy('etcd.yml', { spec: {} }))).toEqual([
      'ignored-patch test/patches/etcd.yml:1',
    ]);
  });
});

test.each<[Data, RegExp]>([
  [flagged('apiServer', { 'disable-admission-plugins': 'ServiceAccount' }), /pods get no token/],
  [
    flagged('apiServer', { 'service-account-key-file': '/etc/kubernetes/pki/a.pub' }),
    /token is refused/,
  ],
  [
    flagged('controllerManager', { controllers: '*,bootstrapsigner,-csrsigning' }),
    /no certificate/,
  ],
  [flagged('controllerManager', { controllers: 'bootstrapsigner' }), /never approved/],
  [
    cluster({
      scheduler: {
        extraVolumes: [
          { name: 'a', hostPath: '/etc/localtime', mountPath: '/a', pathType: 'Directory' },
        ],
      },
    }),
    /is a file/,
  ],
  [
    cluster({
      etcd: {
        local: { extraArgs: args({ 'cipher-suites': '"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"' }) },
      },
    }),
    /without quotes/,
  ],
  [kubelet({ maxPods: 5 }), /no room/],
  [kubelet({ resolvConf: '/run/systemd/resolve/stub-resolv.conf' }), /CoreDNS forwards to itself/],
  [kubelet({ authentication: { webhook: { enabled: false } } }), /metrics-server/],
  [kubelet({ enableDebuggingHandlers: false }), /logs, exec/],
])('a setting that fails only later is found: %#', (document, pattern) => {
  const others = document.kind === 'ClusterConfiguration' ? [] : [cluster()];
  expect(findingsOf([init(), ...others, document]).map(summary)).toEqual([
    expect.stringMatching(pattern),
  ]);
});

test('without a version, a value that only newer minors refuse is a warning', () => {
  expect(findingsOf([kubelet({ runOnce: true })]).map(summary)).toEqual([
    expect.stringMatching(/^warning invalid-value .* from 1.32 on/),
  ]);
});
