import { Chart } from 'cdk8s';
import fc from 'fast-check';
import {
  CloudControllerManager,
  Cluster,
  EtcdCluster,
  HetznerCloud,
  HostFile,
  KubeadmInit,
  KubeadmJoin,
  KubeletCloudDropIn,
  KubeProxy,
  KubeProxyService,
  SystemdUnit,
} from '../../src';
import { SEEDED } from '../support/arbitraries';
import { clusterWith, FACTS, machines, outputOf, ownChart } from '../support/synth';

const proxy = { ...FACTS, podCidrs: ['10.244.0.0/16'] };

function outputInOrder<T extends Chart>(chart: T, parts: ((chart: T) => unknown)[]) {
  parts.forEach((add) => add(chart));
  const { files, record } = outputOf(chart);
  return { files: { ...files, 'cluster.json': record }, objects: chart.toJson() };
}

test.each([undefined, ['w', 'pool']])(
  'constructs used alone give the same in any order (hosts: %j)',
  (hosts) => {
    const parts = [
      (chart: Chart) =>
        new KubeadmInit(chart, 'init', { ...FACTS, node: { name: 'cp', address: '10.0.0.11' } }),
      (chart: Chart) => new KubeadmJoin(chart, 'join', { ...FACTS, node: { name: 'w' } }),
      (chart: Chart) => new KubeadmJoin(chart, 'pool', FACTS),
      (chart: Chart) => new KubeProxyService(chart, 'proxy', { ...proxy, hosts }),
      (chart: Chart) => new HostFile(chart, 'file', { path: '/etc/own', content: 'text' }),
      (chart: Chart) =>
        new CloudControllerManager(chart, 'cloud', { ...FACTS, cloud: new HetznerCloud() }),
    ];
    const expected = outputInOrder(ownChart(), parts);
    expect(Object.keys(expected.files['cluster.json'].hosts)).toEqual(['cp', 'w', 'pool']);
    fc.assert(
      fc.property(fc.shuffledSubarray(parts, { minLength: parts.length }), (shuffled) => {
        expect(outputInOrder(ownChart(), shuffled)).toEqual(expected);
      }),
      { ...SEEDED, numRuns: 25 },
    );
  },
);

test('etcd, kube-proxy and a unit may come before or after the nodes', () => {
  const members = machines('etcd', 1, 21);
  const parts = [
    (chart: Chart) =>
      new EtcdCluster(chart, 'etcd', { kubernetesVersion: FACTS.kubernetesVersion, members }),
    (chart: Chart) => new KubeProxy(chart, 'proxy', proxy),
    (chart: Chart) => new SystemdUnit(chart, 'unit', { name: 'own', content: '[Install]\n' }),
    (chart: Chart) => new KubeadmInit(chart, 'init', { ...FACTS, node: { name: 'cp-1' } }),
    (chart: Chart) =>
      new KubeadmJoin(chart, 'join', { ...FACTS, node: { name: 'cp-2' }, controlPlane: true }),
  ];
  const expected = outputInOrder(ownChart(), parts);
  expect(outputInOrder(ownChart(), parts.reverse())).toEqual(expected);
});

test('a drop-in may name a pool before it is added', () => {
  const parts = [
    (cluster: Cluster) => cluster.addNodePool('pool'),
    (cluster: Cluster) => new KubeletCloudDropIn(cluster, 'drop-in', { hosts: ['pool'] }),
  ];
  const expected = outputInOrder(clusterWith(), parts);
  expect(outputInOrder(clusterWith(), parts.reverse())).toEqual(expected);
});
