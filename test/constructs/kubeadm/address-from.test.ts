import { App, Chart } from 'cdk8s';
import { KubeadmJoin } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { commandsOn, planOf } from '../../operations/plan/support';
import { clusterWith, outputOf } from '../../support/synth';

const addressFrom = { cidr: '10.0.0.0/24' };

test('only the nodes that ask for it get the script, and none has an address on record', () => {
  const { record } = outputOf(
    clusterWith({
      controlPlaneEndpoint: 'api.test:6443',
      controlPlane: [1, 2].map((n) => ({ name: `cp-${n}`, addressFrom })),
    }),
  );
  const withScript = Object.entries<any>(record.hosts)
    .filter(([, { files }]) => files[HOST_PATH.nodeAddress])
    .map(([name, { addresses }]) => [name, addresses]);
  expect(withScript).toEqual([
    ['cp-1', undefined],
    ['cp-2', undefined],
  ]);
});

test.each<[any, string]>([
  [{ addressFrom: {} }, 'Give either { cidr'],
  [{ addressFrom: '10.0.0.0/24' }, 'Use an object with cidr'],
  [{ addressFrom: { ...addressFrom, interfaceName: 'eth0' } }, 'Give either { cidr'],
  [{ addressFrom: { cidr: '10.0.0.1' } }, 'workers[0].addressFrom.cidr'],
  [{ addressFrom: { cidr: "10.0.0.0/24'; id" } }, 'workers[0].addressFrom.cidr'],
  [{ addressFrom: { cidr: 'fd00::/64' } }, 'Use an IPv4 range'],
  [{ addressFrom: { cidr: '10.244.1.0/24' } }, 'It lies in 10.244.0.0/16'],
  [{ addressFrom: { interfaceName: 'eth 0' } }, 'Use the name of a network interface'],
  [{ addressFrom, address: '10.0.0.31' }, 'Keep one of the two'],
])('%j is refused', (options, message) => {
  expect(() => outputOf(clusterWith({ workers: [{ name: 'w-1', ...options }] }))).toThrow(message);
});

test('a Join file on its own, which no script fills in, refuses it', () => {
  const props = { kubernetesVersion: '1.34.3', controlPlaneEndpoint: 'api.test:6443' };
  expect(
    () => new KubeadmJoin(new Chart(new App(), 'own'), 'pool', { ...props, pool: { addressFrom } }),
  ).toThrow("Only a Cluster's bootstrap script");
});

test('before an API server restarts, each other one is asked on its own host', () => {
  const controlPlane = [1, 2, 3].map((n) => ({ name: `cp-${n}`, addressFrom }));
  const plan = planOf({ controlPlane }, { apiServer: { extraArgs: { v: '2' } } });
  expect(commandsOn(plan, 'cp-1').match(/(?<=\|\| ssh -n root@)\S+(?=.*readyz)/g)).toEqual([
    'cp-2',
    'cp-3',
  ]);
});

test('a node that gets addressFrom keeps its address', () => {
  const plan = planOf({}, { workers: [{ name: 'w-1', addressFrom: { cidr: '10.0.1.0/24' } }] });
  expect(commandsOn(plan, 'w-1')).toMatch(/own=\$\(\S+node-address\)[^]*--node-ip=\$own/);
});
