import { GenericCloud } from '../../src';
import { clusterWith, errorsOf, flagMap, outputOf } from '../support/synth';

const CA_HASH = `sha256:${'ab'.repeat(32)}`;
const taints = [
  'node.cloudprovider.kubernetes.io/uninitialized',
  'node.cilium.io/agent-not-ready',
].map((key) => ({
  key,
  value: 'true',
  effect: 'PreferNoSchedule' as const,
}));

/** The Init and Join files of the bootstrapper, with each of its setters used. */
const cluster = clusterWith({
  controlPlaneEndpoint: '10.0.0.10:6443',
  controlPlane: [
    { name: 'cp-1', address: '10.0.0.11', providerId: 'gce://project/zone/cp-1' },
    {
      name: 'cp-2',
      address: '10.0.0.12',
      kubeadm: { skipJoinPhases: ['control-plane-prepare/download-certs'] },
    },
  ],
  workers: [{ name: 'worker-1', address: '10.0.0.31', providerId: 'gce://project/zone/worker-1' }],
  podCidrs: ['10.10.0.0/16'],
  serviceCidrs: ['10.245.0.0/24'],
  dnsDomain: 'k8s.example',
  cloud: new GenericCloud({ name: 'gce', image: 'registry.example.com/ccm:v1.34.0' }),
  security: { audit: {}, kubeletServingCertificates: true },
  apiServer: { certSans: ['127.0.0.1'] },
  controllerManager: {
    extraArgs: { 'terminated-pod-gc-threshold': '1000', 'configure-cloud-routes': 'false' },
  },
  kubelet: { config: { protectKernelDefaults: true, registerWithTaints: taints } },
  kubeadm: { caCertHashes: [CA_HASH] },
});
const output = outputOf(cluster);
const { Init, Cluster, Kubelet } = output.kubeadm('cp-1');

test('it passes the rules', () => {
  expect(errorsOf(cluster)).toEqual([]);
});

test('the InitConfiguration', () => {
  expect(Init.localAPIEndpoint).toEqual({ advertiseAddress: '10.0.0.11', bindPort: 6443 });
  expect(Init.nodeRegistration).toMatchObject({
    name: 'cp-1',
    criSocket: 'unix:///run/containerd/containerd.sock',
  });
  expect(flagMap(Init.nodeRegistration.kubeletExtraArgs)).toEqual({
    'cloud-provider': 'external',
    'node-ip': '10.0.0.11',
    'provider-id': 'gce://project/zone/cp-1',
  });
});

test('the ClusterConfiguration', () => {
  expect(Cluster).toMatchObject({
    kubernetesVersion: 'v1.34.3',
    controlPlaneEndpoint: '10.0.0.10:6443',
    networking: {
      podSubnet: '10.10.0.0/16',
      serviceSubnet: '10.245.0.0/24',
      dnsDomain: 'k8s.example',
    },
    apiServer: { certSANs: ['127.0.0.1'] },
  });
  expect(flagMap(Cluster.controllerManager.extraArgs)).toMatchObject({
    profiling: 'false',
    'terminated-pod-gc-threshold': '1000',
    'configure-cloud-routes': 'false',
  });
  expect(flagMap(Cluster.scheduler.extraArgs).profiling).toBe('false');
});

test("the API server's hardening and audit mounts", () => {
  expect(flagMap(Cluster.apiServer.extraArgs)).toEqual({
    'audit-policy-file': '/etc/kubernetes/audit/policy.yaml',
    'audit-log-path': '/var/log/kubernetes/audit/audit.log',
    'audit-log-maxage': '30',
    'audit-log-maxbackup': '10',
    'audit-log-maxsize': '100',
    profiling: 'false',
    'kubelet-certificate-authority': '/etc/kubernetes/pki/ca.crt',
    'tls-cipher-suites': expect.not.stringMatching(/3DES|CBC|TLS_RSA_/),
  });
  expect(Cluster.apiServer.extraVolumes).toMatchObject([
    { name: 'audit', hostPath: '/etc/kubernetes/audit', readOnly: true },
    { name: 'audit-log', hostPath: '/var/log/kubernetes/audit', pathType: 'DirectoryOrCreate' },
  ]);
});

test('the KubeletConfiguration', () => {
  expect(Kubelet).toMatchObject({
    protectKernelDefaults: true,
    registerWithTaints: taints,
    serverTLSBootstrap: true,
  });
  expect(Kubelet.tlsCipherSuites).toHaveLength(6);
});

test("a worker's JoinConfiguration", () => {
  const { Join } = output.kubeadm('worker-1');
  expect(Join.discovery.bootstrapToken).toEqual({
    apiServerEndpoint: '10.0.0.10:6443',
    token: '<secret:bootstrapToken>',
    caCertHashes: [CA_HASH],
  });
  expect(Join.nodeRegistration.name).toBe('worker-1');
  expect(flagMap(Join.nodeRegistration.kubeletExtraArgs)).toEqual({
    'cloud-provider': 'external',
    'node-ip': '10.0.0.31',
    'provider-id': 'gce://project/zone/worker-1',
  });
});

test("a control plane's JoinConfiguration", () => {
  expect(output.kubeadm('cp-2').Join).toMatchObject({
    controlPlane: { localAPIEndpoint: { advertiseAddress: '10.0.0.12', bindPort: 6443 } },
    skipPhases: ['control-plane-prepare/download-certs'],
  });
});
