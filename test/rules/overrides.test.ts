import { Data } from '../../src/core/data';
import { args, cluster, init, join, kubelet, record, testRules, warnedBy } from './support';

type Flags = Record<string, string>;
const api = (flags: Flags) => [init(), cluster({ apiServer: { extraArgs: args(flags) } })];
const etcd = (flags: Flags, local: Data = {}) => [
  init(),
  cluster({ etcd: { local: { extraArgs: args(flags), ...local } } }),
];
const NAMED = { 'advertise-client-urls': 'https://etcd.example.com:2379' };
const runtime = (criSocket: string) => [
  init({ nodeRegistration: { criSocket } }),
  kubelet({ containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock' }),
];

const dnsService = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'kube-dns', namespace: 'kube-system' },
};
const withManifest = (changes: Data) => ({
  'cluster.json': record(),
  'hosts/cp-1/etc/kubernetes/kubeadm.yaml': [init(), cluster(changes)],
  'manifests/dns.k8s.yaml': [dnsService],
});

testRules({
  'kubeadm-owned-object': {
    fails: [[withManifest({}), /^warning.*Service kube-dns.*the dns option/]],
    passes: [
      withManifest({ dns: { disabled: true } }),
      warnedBy([init(), cluster(), dnsService], 'foreign-document'),
    ],
  },
  'stacked-etcd-arguments': {
    fails: [
      [
        etcd({ 'listen-client-urls': 'https://192.0.2.10:2379' }),
        /^error.*where the API server dials/,
      ],
      [etcd({ 'listen-client-urls': 'https://127.0.0.1:2379' }), /^warning.*join and upgrade/],
      [etcd({ 'listen-peer-urls': 'https://192.0.2.99:2380' }), /^warning.*listen-peer-urls/],
      [etcd({ 'initial-cluster-state': 'existing' }), /creates no cluster/],
      [
        etcd({ 'initial-cluster': 'cp-1=https://192.0.2.10:2380,b=https://192.0.2.11:2380' }),
        /2 members/,
      ],
      [etcd(NAMED), /^error.*serverCertSANs/],
      [api({ 'etcd-servers': 'https://127.0.0.1:2380' }), /for peers/],
    ],
    passes: [
      etcd({
        'listen-client-urls': 'https://0.0.0.0:2379',
        'listen-peer-urls': 'https://0.0.0.0:2380',
      }),
      etcd(NAMED, { serverCertSANs: ['etcd.example.com'] }),
    ],
  },
  'overridden-default': {
    fails: [
      [[init(), kubelet({ staticPodPath: '/etc/kubelet.d' })], /^error.*staticPodPath/],
      [runtime('unix:///var/run/crio/crio.sock'), /^warning.*criSocket/],
      [api({ 'enable-admission-plugins': 'PodSecurity' }), /^warning.*NodeRestriction/],
      [[...api({ 'enable-bootstrap-token-auth': 'false' }), join()], /^error.*joins with a token/],
    ],
    passes: [
      [init(), kubelet({ staticPodPath: '/etc/kubernetes/manifests/' })],
      runtime('unix:///var/run/containerd/containerd.sock'),
      api({ 'enable-admission-plugins': 'NodeRestriction,PodSecurity' }),
    ],
  },
});
