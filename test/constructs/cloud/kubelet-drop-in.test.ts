import { App, Chart } from 'cdk8s';
import { ClusterOutput, KubeletCloudDropIn } from '../../../src';
import { assemblyOf } from '../../../src/synth/assemblies';
import { clusterChart, UNINITIALIZED } from './support';

const DROP_IN = 'etc/systemd/system/kubelet.service.d/20-cloud-provider.conf';

test('the flag comes last on the command line, where no variable can replace it', () => {
  const chart = new Chart(new App(), 'prod');
  new KubeletCloudDropIn(chart, 'cloud', { hosts: ['a', 'a'], kubeletPath: '/opt/bin/kubelet' });
  const text = ClusterOutput.of(chart).files()[`hosts/a/${DROP_IN}`];
  expect(text).toMatchSnapshot();
  expect(text).toMatch(
    /^ExecStart=\/opt\/bin\/kubelet .* \$KUBELET_EXTRA_ARGS --cloud-provider=external$/m,
  );
});

test.each([
  [['cp-1'], 'cp-1'],
  [['cp-1', 'general'], '--all'],
])('the README says to taint %j', (nodes, which) => {
  const chart = clusterChart();
  assemblyOf(chart).declareHost(chart, 'general', 'pool', []);
  new KubeletCloudDropIn(chart, 'cloud', { hosts: nodes });
  expect(assemblyOf(chart).instructions[0].commands).toEqual([
    `kubectl taint nodes ${which} ${UNINITIALIZED}=true:NoSchedule --overwrite`,
  ]);
});

test.each<[object, string]>([
  [{ hosts: [] }, 'hosts cannot be []'],
  [{ hosts: ['../a'] }, 'name cannot be "../a"'],
  [{ hosts: ['cp-9'] }, 'the host cannot be "cp-9". Use one of: cp-1.'],
  [{ hosts: ['cp-1'], kubeletPath: '/bin/kubelet %h' }, 'kubeletPath cannot be'],
])('refuses %j', (props, message) => {
  const chart = clusterChart();
  expect(() =>
    ClusterOutput.of(new KubeletCloudDropIn(chart, 'cloud', props as any)).files(),
  ).toThrow(`prod/cloud: ${message}`);
});
