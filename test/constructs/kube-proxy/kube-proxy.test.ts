import { Chart, JsonPatch, Testing } from 'cdk8s';
import { KubeProxy, KubeProxyProps } from '../../../src';
import { errorsOf, FACTS, ownChart } from '../../support/synth';

function proxy(props: Partial<KubeProxyProps> = {}, chart = ownChart()) {
  return new KubeProxy(chart, 'proxy', { ...FACTS, podCidrs: ['10.244.0.0/16'], ...props });
}
const templateOf = (construct: KubeProxy) => construct.daemonSet!.toJson().spec.template;
const checksumOf = (construct: KubeProxy) =>
  templateOf(construct).metadata.annotations['cdk8s-kubeadm/config-checksum'];

test('defaults', () => {
  const construct = proxy();
  expect(Testing.synth(Chart.of(construct))).toMatchSnapshot();
  expect(errorsOf(construct)).toEqual([]);
});

test('any change of the config rolls the pods, a patch too', () => {
  const [patchedConfig, patchedMap] = [proxy(), proxy()];
  patchedConfig.configuration.addJsonPatch(JsonPatch.add('/oomScoreAdj', -900));
  patchedMap.configMap!.addJsonPatch(JsonPatch.add('/data/extra', 'x'));
  const variants = [
    proxy(),
    proxy({ mode: 'nftables' }),
    proxy({ controlPlaneEndpoint: 'b.example' }),
    patchedConfig,
    patchedMap,
  ];
  expect(new Set(variants.map(checksumOf)).size).toBe(variants.length);
  expect(checksumOf(proxy({ labels: { a: 'b' } }))).toBe(checksumOf(proxy()));
});

test('off writes nothing', () => {
  expect(Testing.synth(Chart.of(proxy({ mode: 'off' })))).toEqual([]);
});

test.each([
  ['1.30.3', { NFTablesProxyMode: true }],
  ['1.31.4', undefined],
])('nftables on %s gets the gates %j', (version, gates) => {
  const construct = proxy({ kubernetesVersion: '1.31.4', version, mode: 'nftables' });
  expect(construct.configuration.toJson().featureGates).toEqual(gates);
  expect(templateOf(construct).spec.containers[0].image).toBe(
    `registry.k8s.io/kube-proxy:v${version}`,
  );
});

test('IPv6 first binds to IPv6', () => {
  expect(proxy({ podCidrs: ['fd00::/56', '10.244.0.0/16'] }).configuration.toJson()).toMatchObject({
    bindAddress: '::',
    clusterCIDR: 'fd00::/56,10.244.0.0/16',
  });
});

test("every object is guarded against Argo CD, and ignores the chart's namespace", () => {
  const chart = new Chart(Testing.app(), 'mine', { namespace: 'apps' });
  proxy({}, chart);
  const guard = { 'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false' };
  expect(
    Testing.synth(chart).map(({ kind, metadata }) => [
      kind,
      metadata.namespace,
      metadata.annotations,
    ]),
  ).toEqual([
    ['ServiceAccount', 'kube-system', guard],
    ['ClusterRoleBinding', undefined, guard],
    ['ConfigMap', 'kube-system', guard],
    ['DaemonSet', 'kube-system', guard],
  ]);
});

test.each<[any, string]>([
  [{ mode: 'userspace' }, 'mode cannot be "userspace". Use one of: iptables, ipvs, nftables, off.'],
  [{ selector: {} }, 'selector cannot be {}'],
  [{ podLabels: { team: 'a b' } }, 'podLabels.team cannot be "a b"'],
  [{ requests: { cpu: 'a lot' } }, 'requests.cpu cannot be "a lot"'],
  [{ extraVolumes: [{ name: 'My_Certs', hostPath: '/a' }] }, 'extraVolumes[0].name cannot be'],
  [{ podCidrs: undefined }, 'podCidrs is missing'],
  [{ maxUnavailable: '0' }, 'maxUnavailable cannot be "0"'],
  [{ maxUnavailable: '2', updateStrategy: 'OnDelete' }, 'maxUnavailable cannot be "2"'],
])('%j is refused', (props, message) => {
  expect(() => proxy(props)).toThrow(`mine/proxy: ${message}`);
});
