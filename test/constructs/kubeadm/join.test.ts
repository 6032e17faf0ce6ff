import { KubeadmJoin, KubeadmJoinProps } from '../../../src';
import { errorsOf, FACTS, flagMap, outputOf, ownChart } from '../../support/synth';

const PATCHES = '/etc/kubernetes/patches';

function join(props: Partial<KubeadmJoinProps> = {}) {
  return new KubeadmJoin(ownChart(), 'pool', { ...FACTS, ...props });
}

test('defaults: a pool under the id of the construct', () => {
  const construct = join();
  expect(outputOf(construct).files).toMatchSnapshot();
  expect(errorsOf(construct)).toEqual([]);
});

test.each(['1.30.3', '1.34.3'])('a control plane on %s', (kubernetesVersion) => {
  const construct = join({
    kubernetesVersion,
    controlPlane: true,
    externalCloudProvider: true,
    node: {
      name: 'cp-2',
      address: '10.0.0.12',
      providerId: 'hcloud://2',
      labels: { 'example.com/rack': 'a' },
      taints: [],
      kubeadm: { joinConfig: { timeouts: { discovery: '10m' } } },
    },
  });
  expect(outputOf(construct).hostText('cp-2', '/etc/kubernetes/kubeadm.yaml')).toMatchSnapshot();
  expect(errorsOf(construct)).toEqual([]);
});

test("a pool's kubelet settings are a patch, since join ignores a KubeletConfiguration", () => {
  const output = outputOf(join({ pool: { kubelet: { config: { maxPods: 30 } } } }));
  expect(Object.keys(output.kubeadm('pool'))).toEqual(['Join']);
  expect(output.kubeadm('pool').Join.patches).toEqual({ directory: PATCHES });
  expect(output.hostYaml('pool', `${PATCHES}/kubeletconfiguration+merge.yaml`)).toEqual({
    maxPods: 30,
  });
});

test("patches keep their order, and a worker gets only its kubelet's", () => {
  const patches = [
    { target: 'kube-apiserver', patch: { metadata: { labels: { a: 'b' } } } },
    { target: 'kubeletconfiguration', type: 'merge', patch: { maxPods: 1 } },
    {
      target: 'kubeletconfiguration',
      type: 'json',
      patch: [{ op: 'add', path: '/maxPods', value: 2 }],
    },
  ] as const;
  const { files } = outputOf(join({ pool: { kubeadm: { patches: [...patches] } } }));
  expect(Object.keys(files).filter((path) => path.includes(PATCHES))).toEqual([
    `hosts/pool${PATCHES}/kubeletconfiguration00+merge.yaml`,
    `hosts/pool${PATCHES}/kubeletconfiguration01+json.yaml`,
  ]);
});

test('labels add to a node-labels flag', () => {
  const pool = { labels: { a: '1' }, kubelet: { extraArgs: { 'node-labels': 'b=2' } } };
  const { nodeRegistration } = join({ pool }).joinConfiguration.toJson();
  expect(flagMap(nodeRegistration.kubeletExtraArgs)['node-labels']).toBe('b=2,a=1');
});

test('discovery by file takes the place of discovery by token', () => {
  const file = { kubeConfigPath: '/etc/kubernetes/discovery.conf' };
  const { discovery } = join({
    pool: { kubeadm: { joinConfig: { discovery: { file } } } },
  }).joinConfiguration.toJson();
  expect(discovery).toEqual({ file, tlsBootstrapToken: '<secret:bootstrapToken>' });
});
