import { App, Chart } from 'cdk8s';
import { ClusterOutput, EtcdCluster, HostFile, KubeadmInit, KubeadmJoin } from '../../../src';
import { commandsOn, cp, member, outline, planFiles, planOf, worker } from './support';

function planChart<T>(before: T, after: T, add: (chart: Chart, value: T) => unknown) {
  const [old, wanted] = [before, after].map((value) => {
    const chart = new Chart(new App(), 'own');
    add(chart, value);
    return ClusterOutput.of(chart).files();
  });
  return planFiles(old, wanted);
}

const FACTS = { kubernetesVersion: '1.33.4', controlPlaneEndpoint: 'api.example.com:6443' };

test('a KubeadmInit alone is upgraded with kubeadm itself, and none of our scripts', () => {
  const plan = planChart(
    '1.33.4',
    '1.33.5',
    (chart, kubernetesVersion) =>
      new KubeadmInit(chart, 'init', { ...FACTS, kubernetesVersion, node: cp(1) }),
  );
  expect(commandsOn(plan, 'cp-1')).toContain('kubeadm init phase upload-config all --config');
  expect(commandsOn(plan, 'cp-1')).not.toContain('/usr/local/sbin');
  expect(plan.notes.join()).toContain('Take a snapshot');
});

test("a KubeadmJoin alone joins with kubeadm, and the operator's own kubectl", () => {
  const plan = planChart([1], [1, 2], (chart, numbers) =>
    numbers.map((n) => new KubeadmJoin(chart, `join-${n}`, { ...FACTS, node: worker(n) })),
  );
  expect(outline(plan)).toEqual(['w-2: Join the new worker']);
  expect(commandsOn(plan, 'w-2')).toContain('kubeadm join --config');
  expect(commandsOn(plan, 'w-2') + commandsOn(plan, null)).not.toMatch(/kubectl\(\)|--renew-token/);
});

test('an EtcdCluster alone gets a member', () => {
  const plan = planChart(
    [1, 2],
    [1, 2, 3],
    (chart, numbers) =>
      new EtcdCluster(chart, 'etcd', { kubernetesVersion: '1.33.4', members: numbers.map(member) }),
  );
  expect(outline(plan)).toEqual([
    'etcd-1: Take a snapshot of etcd',
    'etcd-3: Add the etcd member as a learner, and promote it',
  ]);
});

test('a kubelet flag that holds a secret stays off the command line, and is not dropped', () => {
  const extraArgs = { 'image-service-endpoint': '<secret:value.endpoint>' };
  const plan = planOf(
    {},
    {
      workers: [{ ...worker(1), kubelet: { extraArgs } }, worker(2)],
      extend: (cluster) => HostFile.placeholder(cluster, 'endpoint', 'Where images come from'),
    },
  );
  expect(commandsOn(plan, 'w-1')).not.toContain('image-service-endpoint');
  expect(plan.notUnderstood).toMatchObject([{ hosts: ['w-1'] }]);
});
