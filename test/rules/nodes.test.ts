import { Data, merge } from '../../src/core/data';
import { cni, dist, env, KUBEADM_FILE } from './manifests';
import { args, cluster, init, join, kubelet, proxy, testRules, TOKEN, warnedBy } from './support';

type Flags = Record<string, string>;
const second = (controlPlane: Data = {}) =>
  join({
    nodeRegistration: { name: 'cp-2' },
    controlPlane: merge<Data>(
      { localAPIEndpoint: { advertiseAddress: '192.0.2.11' } },
      controlPlane,
    ),
  });
const worker = (flags: Flags) => join({ nodeRegistration: { kubeletExtraArgs: args(flags) } });
const dialing = (apiServerEndpoint: string) =>
  join({ discovery: { bootstrapToken: { apiServerEndpoint } } });
const withFlags = (section: string, flags: Flags) =>
  cluster({ [section]: { extraArgs: args(flags) } });
const withEtcd = (flags: Flags) => cluster({ etcd: { local: { extraArgs: args(flags) } } });
const withToken = (token: Data) => init({ bootstrapTokens: [{ token: TOKEN, ...token }] });
const withPod = (container: Data) => dist({ 'manifests/a.yaml': [cni(container)] });
const containerd = (...lines: string[]) =>
  dist({ 'hosts/cp-1/etc/containerd/config.toml': ['version = 2', ...lines].join('\n') });
const CRI = 'plugins."io.containerd.grpc.v1.cri".containerd';
const driver = (runtime: string, systemd: boolean) =>
  `[${CRI}.runtimes.${runtime}.options]\nSystemdCgroup = ${systemd}`;
const PATCH = { 'hosts/cp-1/etc/kubernetes/patches/kubeletconfiguration.yaml': [{ maxPods: 9 }] };

testRules({
  'duplicate-node': {
    fails: [
      [
        [init(), join({ nodeRegistration: { name: 'cp-1' } })],
        /node name cp-1 is also that of the node in test\/a.yaml:1/,
      ],
      [[init(), worker({ 'node-ip': '192.0.2.10' })], /address 192.0.2.10/],
      [
        {
          'a.yaml': [worker({ 'provider-id': 'hcloud://1' })],
          'b.yaml': [worker({ 'provider-id': 'hcloud://1' })],
        },
        /node name worker-1/,
        /provider-id/,
      ],
      [
        dist(
          { [`hosts/p/${KUBEADM_FILE}`]: [join()] },
          { hosts: { p: { role: 'pool', files: {} } } },
        ),
        /pool p/,
      ],
    ],
    passes: [
      [
        init({ nodeRegistration: { kubeletExtraArgs: args({ 'node-ip': '192.0.2.10' }) } }),
        second(),
      ],
    ],
  },
  'hostname-override': {
    fails: [[[worker({ 'hostname-override': 'other' })], /^error/]],
    passes: [[worker({ 'hostname-override': 'worker-1' })]],
  },
  'second-init': {
    fails: [
      [
        dist({ [`hosts/cp-2/${KUBEADM_FILE}`]: [init({ nodeRegistration: { name: 'cp-2' } })] }),
        /Both cp-1 and cp-2/,
        'etcd-quorum',
        'duplicate-node',
      ],
    ],
    passes: [warnedBy(dist({ [`hosts/cp-2/${KUBEADM_FILE}`]: [second()] }), 'etcd-quorum')],
  },
  'node-value-in-shared-config': {
    fails: [
      [
        [init(), withFlags('apiServer', { 'advertise-address': '192.0.2.10' }), second()],
        /advertise-address/,
      ],
      [
        [init(), withFlags('scheduler', { 'bind-address': '192.0.2.10' }), second()],
        /bind-address/,
      ],
      [[init(), withEtcd({ name: 'cp-1' }), second()], /name of etcd/],
      [[init(), cluster(), kubelet({ providerID: 'hcloud://1' }), join()], /providerID/],
      [
        [init(), cluster(), proxy({ metricsBindAddress: '192.0.2.10:10249' }), join()],
        /metricsBindAddress/,
      ],
    ],
    passes: [
      [
        init(),
        withEtcd({ 'listen-metrics-urls': 'http://0.0.0.0:2381' }),
        proxy({ metricsBindAddress: '0.0.0.0:10249' }),
        second(),
      ],
      [
        init(),
        withEtcd({ 'listen-client-urls': 'https://127.0.0.1:2379,https://192.0.2.10:2379' }),
        join(),
      ],
    ],
  },
  'join-credentials': {
    fails: [
      [
        [init({ certificateKey: 'a'.repeat(64) }), second({ certificateKey: 'b'.repeat(64) })],
        /^error.*certificateKey/,
      ],
      [
        [withToken({ token: 'zzzzzz.0123456789abcdef' }), join()],
        /^warning.*none of the bootstrapTokens/,
      ],
      [[withToken({ usages: ['authentication'] }), join()], /^error.*lack signing/],
      [[withToken({ groups: ['system:bootstrappers:other'] }), join()], /^warning.*groups/],
    ],
    passes: [
      [withToken({}), join()],
      [init(), join()],
      [withToken({ token: '<secret:bootstrapToken>' }), join()],
    ],
  },
  'join-advertise-address': {
    fails: [[[init(), join({ controlPlane: {} })], /^warning/]],
    passes: [[init(), second()], [join({ controlPlane: {} })]],
  },
  'ignored-config': {
    fails: [
      [[init({ skipPhases: ['addon'] }), proxy()], /ignores this KubeProxyConfiguration/],
      [[join(), kubelet()], /ignores this KubeletConfiguration/],
      [dist(PATCH), /no patches.directory/],
    ],
    passes: [
      [init(), kubelet(), join()],
      dist({
        ...PATCH,
        [`hosts/cp-1/${KUBEADM_FILE}`]: [
          init({ patches: { directory: '/etc/kubernetes/patches' } }),
        ],
      }),
    ],
  },
  'cluster-config-differs': {
    fails: [
      [
        {
          'a.yaml': [init(), cluster()],
          'b.yaml': [second(), cluster({ networking: { dnsDomain: 'x' } })],
        },
        /networking.dnsDomain differs/,
      ],
    ],
    passes: [{ 'a.yaml': [init(), cluster()], 'b.yaml': [second(), cluster()] }],
  },
  'runtime-mismatch': {
    fails: [
      [containerd(driver('runc', false)), /^error.*cgroupDriver is systemd/],
      [containerd(), /^warning.*runc.options.SystemdCgroup to true/],
      [
        containerd(
          `[${CRI}]`,
          'default_runtime_name = "gpu"',
          'runtimes.gpu = {}',
          driver('runc', true),
        ),
        /^warning.*gpu.options/,
      ],
    ],
    passes: [
      containerd(driver('other', false), driver('runc', true)),
      containerd('imports = ["conf.d/*.toml"]'),
    ],
  },
  'control-plane-endpoint': {
    fails: [
      [
        [init(), cluster({ controlPlaneEndpoint: 'localhost:6443' }), join()],
        /^warning.*loopback/,
        'api-certificate-name',
      ],
      [
        [init(), cluster({ controlPlaneEndpoint: '' }), second()],
        /^error.*cp-2 cannot join/,
        'api-certificate-name',
      ],
      [
        [init(), cluster({ controlPlaneEndpoint: '192.0.2.10' }), second()],
        /^warning.*address of cp-1/,
        'api-certificate-name',
      ],
    ],
    passes: [
      [init(), cluster(), second()],
      [init(), cluster({ controlPlaneEndpoint: '' }), dialing('192.0.2.10:6443')],
    ],
  },
  'api-certificate-name': {
    fails: [
      [[init(), cluster(), dialing('lb.example.com:6443')], /^error.*lb.example.com/],
      [
        withPod({
          env: env({ KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '6443' }),
        }),
        /127.0.0.1/,
      ],
    ],
    passes: [
      [
        init(),
        cluster({ apiServer: { certSANs: ['*.example.com'] } }),
        dialing('lb.example.com:6443'),
      ],
      [init(), cluster(), dialing('cp-1:6443')],
      [cluster(), dialing('192.0.2.99:6443')],
    ],
  },
  'api-port': {
    fails: [
      [[init(), cluster(), dialing('api.example.com:443')], /^error.*has port 443.*port 6443/],
      [[init(), cluster(), dialing('192.0.2.10:8443')], /^error/],
      [withPod({ env: env({ KUBERNETES_SERVICE_HOST: 'api.example.com' }) }), /has port 443/],
      [[init(), cluster({ controlPlaneEndpoint: '192.0.2.10:443' })], /^warning/],
    ],
    passes: [
      [
        init(),
        cluster({ controlPlaneEndpoint: 'api.example.com:443' }),
        dialing('192.0.2.10:6443'),
      ],
    ],
  },
  'port-conflict': {
    fails: [
      [[init({ localAPIEndpoint: { bindPort: 2379 } }), cluster()], /bindPort.*Port 2379/],
      [
        [withFlags('scheduler', { 'secure-port': '10257' })],
        /kube-scheduler and secure-port of kube-controller-manager/,
        'failing-probe',
      ],
      [[withEtcd({ 'listen-metrics-urls': 'http://0.0.0.0:2379' })], /listen-metrics-urls/],
      [
        [withEtcd({ 'listen-metrics-urls': 'http://127.0.0.1:2381,http://0.0.0.0:2381' })],
        /Port 2381/,
      ],
      [[kubelet({ healthzPort: 10250 })], /healthzPort of kubelet/],
      [[proxy({ metricsBindAddress: '0.0.0.0:10256' })], /Port 10256/],
      [withPod({ ports: [{ containerPort: 10250 }] }), /DaemonSet cni/],
    ],
    passes: [
      [init(), withEtcd({ 'listen-metrics-urls': 'http://127.0.0.1:2381,http://192.0.2.10:2381' })],
      [cluster(), worker({ 'healthz-port': '6443' })],
    ],
  },
  'node-port-range': {
    fails: [
      [[withFlags('apiServer', { 'service-node-port-range': '10000+1000' })], /port 10250/],
      [[init({ localAPIEndpoint: { bindPort: 30443 } }), cluster()], /bindPort: .*port 30443/],
    ],
    passes: [[withFlags('apiServer', { 'service-node-port-range': '20000-32767' })]],
  },
});
