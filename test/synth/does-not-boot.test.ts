// Descriptions that are well-formed, and that a real program refuses or that cannot work.
import { Cluster, ClusterProps, HostFile } from '../../src';
import { clusterWith, findingsOf, machines } from '../support/synth';

const worker = (changes: object) => ({
  workers: [{ name: 'w', address: '10.0.0.31', ...changes }],
});
const TAINT = { key: 'a', effect: 'NoSchedule' };

function expectFindings(cluster: Cluster, patterns: RegExp[]): void {
  expect(
    findingsOf(cluster).map(
      ({ severity, rule, file, message }) => `${severity} ${rule} ${file}: ${message}`,
    ),
  ).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));
}

test.each<[Partial<ClusterProps>, RegExp[]]>([
  [
    { kubeProxy: { requests: { memory: '2Gi' }, limits: { memory: '1Gi' } } },
    [/^error invalid-object.*above its limit/],
  ],
  [{ kubeProxy: { podAnnotations: { 'a b': 'c' } } }, [/^error invalid-object.*"a b"/]],
  [
    { dns: { configMapName: 'a' }, kubeProxy: { configMapName: 'a' } },
    [/^warning invalid-object.*another ConfigMap a/],
  ],
  [
    { clusterConfig: { apiServer: { extraEnvs: [{ name: 'A=b', value: 'c' }] } } },
    [/^error.*"A=b", so the kubelet refuses/],
  ],
  [worker({ name: 'a'.repeat(63) }), []],
  [worker({ name: 'a'.repeat(64) }), [/^error unusable-value.*refuses the node/]],
  [worker({ address: '127.0.0.1' }), [/^error unusable-value.*127\.0\.0\.1/]],
  [worker({ address: '169.254.0.7' }), [/^error unusable-value.*169\.254\.0\.7/]],
  [worker({ taints: [TAINT, { ...TAINT, value: 'b' }] }), [/^error.*a:NoSchedule twice/]],
  [worker({ taints: [TAINT, { ...TAINT, effect: 'NoExecute' }] }), []],
  [
    worker({ kubelet: { extraArgs: { 'register-with-taints': 'a=b:NoSchedule,a:NoSchedule' } } }),
    [/^error.*a:NoSchedule twice/],
  ],
  [
    { initialized: true, kubeadm: { tokenTtl: '1d' } },
    [/^error kubeadm-value.*phases\/node.yaml.*"1d"/],
  ],
  [
    { initialized: true, kubeadm: { criSocket: 'http://containerd' } },
    [/cp-1.*kubeadm.yaml/, /worker-1.*kubeadm.yaml/],
  ],
  [
    { hosts: { sysctls: { 'net.ipv4.ip_forward': '0' } } },
    [/^error kernel-setting.*cp-1.*ip_forward/, /worker-1/],
  ],
  [
    { hosts: { containerdConfig: { disabled_plugins: ['io.containerd.grpc.v1.cri'] } } },
    [/^error containerd-config/],
  ],
  [
    { kubernetesVersion: '1.36.3', etcd: { version: '3.5.21', members: machines('e', 1, 21) } },
    [/^error external-etcd-version.*3\.5\.24/],
  ],
  [
    { kubernetesVersion: '1.36.3', kubeadm: { skipJoinPhases: ['control-plane-join/etcd'] } },
    [/^error.*control-plane-join\/etcd/],
  ],
  [
    {
      kubernetesVersion: '1.37.3',
      apiServer: { extraArgs: { 'feature-gates': 'HostnameOverride=false' } },
    },
    [/^error feature-gate-value.*HostnameOverride/],
  ],
  [
    { kubeadm: { criSocket: 'unix:///var/run/crio/crio.sock' } },
    [/^warning other-runtime.*containerd/, /other-runtime/],
  ],
])('%j', (props, patterns) => {
  expectFindings(clusterWith(props), patterns);
});

test.each<[string, string, RegExp[]]>([
  [
    '/etc/containerd/config.toml',
    'version = 2\n',
    [/^warning containerd-config.*bin_dir/, /^warning runtime-mismatch.*cgroupfs/],
  ],
  ['/etc/modules-load.d/kubernetes.conf', 'overlay\n', [/^warning kernel-setting.*br_netfilter/]],
  [
    '/etc/kubernetes/phases/node.yaml',
    'bootstrapToken: []\n',
    [/^error unknown-field.*node.yaml.*bootstrapToken/],
  ],
  ['/etc/kubernetes/phases/cluster.yaml', 'a: [\n', [/^error yaml-syntax.*cluster.yaml/]],
])('%s, replaced with %j', (path, content, patterns) => {
  const cluster = clusterWith({ initialized: true, workers: [] });
  new HostFile(cluster, 'own', { path, content, replace: true });
  expectFindings(cluster, patterns);
});
