import { Data } from '../../src/core/data';
import { cloudController, dist, proxyDaemonSet, staticPod } from './manifests';
import { args, cluster, init, join, kubelet, proxy, testRules, warnedBy } from './support';

type Flags = Record<string, string>;
const on = (kubernetesVersion: string | null, changes: Data = {}) =>
  cluster({ kubernetesVersion, ...changes });
const old = (kubernetesVersion: string, changes: Data = {}) =>
  on(kubernetesVersion, { apiVersion: 'kubeadm.k8s.io/v1beta3', ...changes });
const api = (flags: Flags, version: string | null = '1.34.3') => [
  on(version, { apiServer: { extraArgs: args(flags) } }),
];
const etcd = (flags: Flags, version = '1.34.3') => [
  on(version, { etcd: { local: { extraArgs: args(flags) } } }),
];
const node = (flags: Flags, version = '1.34.3') => [
  init({ nodeRegistration: { kubeletExtraArgs: args(flags) } }),
  on(version),
];
const etcdTag = (imageTag: string, version: string) => [
  on(version, { etcd: { local: { imageTag } } }),
];
const proxyImage = (tag: string) => ({
  'a.yaml': [cluster()],
  'b.yaml': [proxyDaemonSet({ image: `kube-proxy:${tag}` })],
});
const aws = (tag: string) => ({
  'a.yaml': [cluster()],
  'b.yaml': [
    cloudController({
      image: `registry.k8s.io/provider-aws/cloud-controller-manager:${tag}`,
      args: [],
    }),
  ],
});

const ignoring = (...ignorePreflightErrors: string[]) => ({
  nodeRegistration: { ignorePreflightErrors },
});
const externalEtcd = (tag: string, version: string, first: Data = init()) => ({
  'a.yaml': [first, on(version, { etcd: { external: { endpoints: ['http://10.0.0.21:2379'] } } })],
  'b.yaml': [staticPod('etcd', { image: `registry.k8s.io/etcd:${tag}`, command: ['etcd'] })],
});
const patching = (target: string, config: Data, skipPhases: string[] = []) => ({
  'a.yaml': [
    init({ apiVersion: config.apiVersion, patches: { directory: '/patches' }, skipPhases }),
    config,
  ],
  [`patches/${target}.yaml`]: [{ metadata: { labels: { a: 'b' } } }],
});
const ALLOWS_V1 = kubelet({ failCgroupV1: false });

testRules({
  'unsupported-version': {
    fails: [
      [[on('1.34.12')], /^warning.*1.34 is out of support.*1.35 or later/],
      [[old('1.23.0')], /^warning.*1.23 is out/],
    ],
    passes: [[on('1.35.0')], [on(null)]],
  },
  'external-etcd-version': {
    fails: [
      [externalEtcd('3.5.21-0', '1.36.3'), /^error.*3.5.21.*only on 3.5.24.*3.6.8-0/],
      [externalEtcd('3.5.21-0', '1.33.6'), /^error.*3.5.24/],
      [externalEtcd('3.5.21-0', '1.36.3', join()), /^warning/],
    ],
    passes: [
      externalEtcd('3.5.24-0', '1.36.3'),
      externalEtcd('3.5.21-0', '1.33.5'),
      externalEtcd('custom', '1.36.3'),
      externalEtcd('3.5.21-0', '1.36.3', init(ignoring('externaletcdversion'))),
    ],
  },
  'cgroup-v1': {
    fails: [
      [[init(), on('1.35.0'), ALLOWS_V1], /^warning.*cp-1 does not ignore/],
      [node({ 'fail-cgroupv1': 'false' }, '1.36.3'), /^warning.*kubeadm 1.36/],
      [
        {
          'a.yaml': [init(ignoring('SystemVerification')), on('1.36.3'), ALLOWS_V1],
          'b.yaml': [join()],
        },
        /^warning.*worker-1[^\n]*$/,
      ],
    ],
    passes: [
      [init(), on('1.34.3'), ALLOWS_V1],
      [init(), on('1.36.3'), kubelet({ failCgroupV1: true })],
      [init(ignoring('SystemVerification')), on('1.36.3'), ALLOWS_V1],
      [init(ignoring('all')), on('1.36.3'), ALLOWS_V1],
      [init({ skipPhases: ['preflight'] }), on('1.36.3'), ALLOWS_V1],
    ],
  },
  'ignored-patch': {
    fails: [
      [patching('kubeproxydaemonset', on('1.36.7')), /^warning.*1.36 ignores/],
      [patching('corednsdeployment', old('1.30.3')), /^warning.*1.30 ignores/],
      [patching('kubeproxydaemonset', on('1.37.3'), ['addon/kube-proxy']), /none to patch/],
    ],
    passes: [
      patching('kubeproxydaemonset', on('1.37.3')),
      patching('corednsdeployment', on('1.31.0')),
    ],
  },
  'kubernetes-version': {
    fails: [
      [[on('v1.34')], /^error/],
      [[on('newest')], /^error/],
    ],
    passes: ['1.34.3', 'stable-1.33', 'stable', 'ci/latest', 'v1.34.0-rc.1+abc', null].map((v) => [
      on(v),
    ]),
  },
  'newer-version': {
    fails: [
      [[on('1.39.0')], /^warning.*treated as 1.38[^\n]*$/],
      [[on('1.38.0')], /^warning.*pre-releases[^\n]*$/],
    ],
    passes: [[on('1.37.0')]],
  },
  'version-skew': {
    fails: [
      [proxyImage('v1.35.0'), /^error.*newer than/],
      [proxyImage('v1.30.3'), /^error.*4 minors older/],
      [aws('v1.35.2'), /^error.*newer/],
      [aws('v1.32.5'), /^warning.*2 minors older/],
    ],
    passes: [
      proxyImage('v1.31.0'),
      proxyImage('custom'),
      aws('v1.33.2'),
      { 'a.yaml': [cluster()], 'b.yaml': [cloudController()] },
    ],
  },
  'proxy-mode': {
    fails: [
      [[old('1.28.0'), proxy({ mode: 'nftables' })], /^error.*no mode "nftables"/],
      [[old('1.30.0'), proxy({ mode: 'nftables' })], /^error.*needs the gate/],
      [
        [on('1.31.0'), proxy({ mode: 'nftables', featureGates: { NFTablesProxyMode: false } })],
        /^error/,
      ],
      [[proxy({ mode: 'userspace' })], /^error/],
      [[proxy({ mode: 'IPVS' })], /Did you mean ipvs/],
      [[on('1.35.0'), proxy({ mode: 'ipvs' })], /^warning.*deprecated/],
    ],
    passes: [
      [old('1.30.0'), proxy({ mode: 'nftables', featureGates: { NFTablesProxyMode: true } })],
      [cluster(), proxy({ mode: 'ipvs' })],
      [proxy({ mode: 'nftables' })],
      [proxy({ mode: '' })],
    ],
  },
  'in-tree-cloud-provider': {
    fails: [
      [node({ 'cloud-provider': 'aws' }), /^error.*kubelet 1.34/],
      [
        [old('1.29.0', { controllerManager: { extraArgs: { 'cloud-provider': 'azure' } } })],
        /^error/,
      ],
    ],
    passes: [
      node({ 'cloud-provider': 'external' }),
      [old('1.28.0', { controllerManager: { extraArgs: { 'cloud-provider': 'gce' } } })],
    ],
  },
  'removed-runtime': {
    fails: [
      [
        [init({ nodeRegistration: { criSocket: '/var/run/dockershim.sock' } })],
        /^error.*criSocket/,
      ],
    ],
    passes: [[init({ nodeRegistration: { criSocket: 'unix:///var/run/cri-dockerd.sock' } })]],
  },
  'frozen-registry': {
    fails: [
      [
        [cluster({ dns: { imageRepository: 'k8s.gcr.io/coredns' } })],
        /^error.*dns.imageRepository/,
      ],
      [[proxyDaemonSet({ image: 'k8s.gcr.io/kube-proxy:v1.24.0' })], /^warning/],
    ],
    passes: [
      [cluster({ imageRepository: 'registry.k8s.io' })],
      [old('1.23.0', { imageRepository: 'k8s.gcr.io' })],
    ],
  },
  'etcd-version': {
    fails: [
      [etcdTag('3.5.9-0', '1.31.0'), /lacks the \/livez/],
      [etcdTag('3.5.24-0', '1.36.0'), /--feature-gates/],
      [etcdTag('3.7.0-0', '1.33.0'), /--experimental-initial-corrupt-check/],
    ],
    passes: [etcdTag('3.5.16-0', '1.34.3'), etcdTag('custom', '1.34.3')],
  },
  'unknown-flag': {
    fails: [
      [api({ 'cloud-provider': 'external' }), /^error.*removed in 1.33/],
      [api({ 'cloud-provider': 'external' }, null), /^warning.*No version is stated/],
      [api({ 'insecure-port': '0' }, '1.37.0'), /^error.*removed before 1.27/],
      [api({ 'audit-log-maxsiez': '1' }, null), /^error.*Did you mean audit-log-maxsize/],
      [api({ 'brand-new': '1' }, '1.37.0'), /^warning.*partial/],
      [api({ '--profiling': 'false' }), /without dashes/],
      [api({ 'max-pods': '1' }), /a flag of kubelet/],
      [[cluster({ apiServer: { extraArgs: [{ value: 'x' }] } })], /has no name/],
      [node({ 'pod-infra-container-image': 'pause' }, '1.35.0'), /removed in 1.35.*sandbox image/],
      [
        etcd({ 'corrupt-check-time': '1h' }, '1.33.4'),
        /etcd 3.5.21.*calls it experimental-corrupt/,
      ],
      [etcd({ 'enable-v2': 'false' }), /^error.*removed in 3.6/],
      [
        [staticPod('etcd', { image: 'etcd:3.7.0-0', command: ['etcd', '--proxy', 'off'] })],
        /^error.*--proxy/,
      ],
      [
        dist({
          'hosts/cp-1/etc/default/kubelet': 'KUBELET_EXTRA_ARGS="--v=2 --network-plugin=cni"\n',
        }),
        /--network-plugin/,
      ],
    ],
    passes: [
      api({ 'cloud-provider': 'external' }, '1.32.3'),
      warnedBy(api({ 'brand-new': '1' }, '1.39.0'), 'newer-version'),
      api({ request_timeout: '1m' }),
      [old('1.23.0', { apiServer: { extraArgs: { 'insecure-port': '0' } } })],
      etcd({ 'experimental-corrupt-check-time': '1h' }, '1.33.4'),
    ],
  },
  'unknown-feature-gate': {
    fails: [
      [[cluster(), proxy({ featureGates: { TTLAfterFinished: true } })], /^error.*kube-proxy 1.34/],
      [api({ 'feature-gates': 'RootlessControlPlane=true' }), /kubeadm's own gate/],
      [api({ 'feature-gates': 'NodeSwop=true' }), /Did you mean NodeSwap/],
      [[cluster({ featureGates: { NodeSwap: true } })], /a component's gate/],
      [[cluster({ featureGates: { EtcdLearnerMode: true } })], /removed in 1.33/],
      [etcd({ 'feature-gates': 'Nonsense=true' }), /etcd 3.6.5/],
    ],
    passes: [
      api({ 'feature-gates': 'kube:NodeSwap=true, AllAlpha=false' }),
      etcd({ 'feature-gates': 'CompactHashCheck=true' }),
    ],
  },
  'feature-gate-value': {
    fails: [
      [api({ 'feature-gates': 'NodeSwap' }), /needs "=true"/],
      [api({ 'feature-gates': 'NodeSwap=yes' }), /needs "=true"/],
      [
        [cluster(), kubelet({ featureGates: { SidecarContainers: false } })],
        /^error.*locked to true/,
      ],
    ],
    passes: [
      [
        cluster({ featureGates: { WaitForAllControlPlaneComponents: false } }),
        kubelet({ featureGates: { SidecarContainers: true } }),
      ],
    ],
  },
  'unknown-admission-plugin': {
    fails: [
      [api({ 'disable-admission-plugins': 'SecurityContextDeny' }), /^error.*removed in 1.30/],
      [
        api({ 'enable-admission-plugins': 'NodeRestrictions' }),
        /Did you mean NodeRestriction/,
        'overridden-default',
      ],
    ],
    passes: [api({ 'enable-admission-plugins': 'NodeRestriction,PodSecurity' })],
  },
});
