import { JsonPatch } from 'cdk8s';
import { KubeadmInit, KubeadmInitProps, KubeProxy } from '../../../src';
import { errorsOf, FACTS, flagMap, outputOf, ownChart } from '../../support/synth';

const KUBEADM = '/etc/kubernetes/kubeadm.yaml';

function init(props: Partial<KubeadmInitProps> = {}) {
  return new KubeadmInit(ownChart(), 'init', {
    ...FACTS,
    node: { name: 'cp-1', address: '10.0.0.11' },
    ...props,
  });
}

const CUSTOM: Partial<KubeadmInitProps> = {
  podCidrs: ['10.32.0.0/16', 'fd00:32::/56'],
  dnsDomain: 'k8s.example',
  imageMirror: 'registry.example.com/mirror',
  externalCloudProvider: true,
  apiServer: {
    certSans: ['k8s.example.com'],
    extraArgs: { 'request-timeout': '90s' },
    extraVolumes: [{ name: 'extra', hostPath: '/etc/extra', readOnly: true }],
  },
  kubelet: { config: { maxPods: 80 }, extraArgs: { v: '2' } },
  kubeadm: {
    tokenTtl: '2h',
    skipInitPhases: ['addon/coredns'],
    initConfig: { timeouts: { controlPlaneComponentHealthCheck: '6m' } },
  },
};

test('defaults', () => {
  const construct = init();
  expect(outputOf(construct).hostText('cp-1', KUBEADM)).toMatchSnapshot();
  expect(errorsOf(construct)).toEqual([]);
});

test.each(['1.30.3', '1.31.4'])('the same props for %s', (kubernetesVersion) => {
  const construct = init({ ...CUSTOM, kubernetesVersion });
  expect(outputOf(construct).hostText('cp-1', KUBEADM)).toMatchSnapshot();
  expect(errorsOf(construct)).toEqual([]);
});

test('v1beta3 gets maps of flags, and its own place for the timeout', () => {
  const { Init, Cluster } = outputOf(init({ ...CUSTOM, kubernetesVersion: '1.30.3' })).kubeadm(
    'cp-1',
  );
  expect(Cluster.apiVersion).toBe('kubeadm.k8s.io/v1beta3');
  expect(Cluster.apiServer).toMatchObject({
    extraArgs: { 'request-timeout': '90s' },
    timeoutForControlPlane: '6m',
  });
  expect(Cluster.dns).toEqual({ imageRepository: 'registry.example.com/mirror/coredns' });
  expect(Init.timeouts).toBeUndefined();
});

test('kubeadm keeps off kube-proxy once the chart has its own', () => {
  const construct = init();
  expect(outputOf(construct).kubeadm('cp-1').Init.skipPhases).toBeUndefined();
  new KubeProxy(construct.node.scope!, 'proxy', { ...FACTS, podCidrs: ['10.244.0.0/16'] });
  const { Init, Cluster } = outputOf(construct).kubeadm('cp-1');
  expect(Init.skipPhases).toEqual(['addon/kube-proxy']);
  expect(Cluster.proxy).toEqual({ disabled: true });
});

test('typed config adds to the flags of other options, and may repeat a flag', () => {
  const issuers = ['https://a.example', 'https://b.example'].map((value) => ({
    name: 'service-account-issuer',
    value,
  }));
  const construct = init({ ...CUSTOM, clusterConfig: { apiServer: { extraArgs: issuers } } });
  expect(construct.clusterConfiguration.toJson().apiServer.extraArgs).toEqual([
    { name: 'request-timeout', value: '90s' },
    ...issuers,
  ]);
});

test('a flag is not expanded by the kubelet', () => {
  const construct = init({ scheduler: { extraArgs: { 'leader-elect-resource-name': '$(A)' } } });
  expect(flagMap(construct.clusterConfiguration.toJson().scheduler.extraArgs)).toEqual({
    'leader-elect-resource-name': '$$(A)',
  });
});

test('each document can be patched, and a patch that does not fit is named', () => {
  const construct = init();
  construct.kubeletConfiguration.addJsonPatch(JsonPatch.add('/maxPods', 20));
  expect(outputOf(construct).kubeadm('cp-1').Kubelet.maxPods).toBe(20);
  construct.initConfiguration.addJsonPatch(JsonPatch.add('/no/such', 1));
  expect(() => outputOf(construct)).toThrow(
    'mine/init: the patch "add /no/such" does not fit the InitConfiguration',
  );
});

test.each([
  [{ node: { name: 'a', address: 'fd00::11' } }, 'fd00:10:244::/56', 'fd00:10:96::/112'],
  [
    { node: { name: 'a', address: 'fd00::11', secondaryAddress: '10.0.0.11' } },
    'fd00:10:244::/56,10.244.0.0/16',
    'fd00:10:96::/112,10.96.0.0/12',
  ],
  [{ serviceCidrs: ['fd00:1::/112'] }, 'fd00:10:244::/56', 'fd00:1::/112'],
  [{ podCidrs: [] }, undefined, '10.96.0.0/12'],
])('the default ranges follow %j', (props, podSubnet, serviceSubnet) => {
  expect(init(props).clusterConfiguration.toJson().networking).toEqual({
    podSubnet,
    serviceSubnet,
    dnsDomain: 'cluster.local',
  });
});

test("kubeProxyConfig goes beside the other documents, for kubeadm's own kube-proxy", () => {
  const documents = outputOf(init({ kubeProxyConfig: { mode: 'ipvs' } })).kubeadm('cp-1');
  expect(documents.KubeProxy).toEqual({
    apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
    kind: 'KubeProxyConfiguration',
    mode: 'ipvs',
  });
  expect(documents.Init.skipPhases).toBeUndefined();
});

test('an empty criSocket leaves the runtime for kubeadm to find', () => {
  const { nodeRegistration } = init({ kubeadm: { criSocket: '' } }).initConfiguration.toJson();
  expect(nodeRegistration).not.toHaveProperty('criSocket');
});
