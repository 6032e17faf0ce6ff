import { KubeadmJoin } from '../../../src';
import { clusterWith, FACTS, outputOf, ownChart } from '../../support/synth';

const SYSCTLS = '/etc/sysctl.d/99-zz-kubernetes.conf';

function mixedCluster() {
  const cluster = clusterWith({
    hosts: { sysctls: { 'vm.max_map_count': '1' }, extraPackages: ['jq'] },
    controlPlane: [{ name: 'cp-1', address: '10.0.0.11', host: { cloudInit: false } }],
    etcd: { members: [{ name: 'etcd-1', address: '10.0.0.21', host: { installPackages: false } }] },
  });
  cluster.addNodePool('gpu', {
    host: { sysctls: { 'vm.swappiness': '2' }, extraPackages: ['nvtop'], userDataLimit: 30_000 },
  });
  cluster.addNodePool('plain');
  return outputOf(cluster);
}

test("a host's options are merged over the cluster's, and reach no other host", () => {
  const { hostText, record } = mixedCluster();
  expect(hostText('gpu', SYSCTLS)).toContain('vm.max_map_count = 1\nvm.swappiness = 2\n');
  expect(hostText('plain', SYSCTLS)).toBe(hostText('worker-1', SYSCTLS));
  expect(hostText('plain', SYSCTLS)).not.toContain('swappiness');
  const lastPackage = (host: string) => record.hosts[host].packages?.at(-1);
  expect(['gpu', 'plain', 'etcd-1'].map(lastPackage)).toEqual(['nvtop', 'jq', undefined]);
});

test('user data and its limit are per host', () => {
  const { files, record } = mixedCluster();
  expect(['cp-1', 'gpu'].map((host) => `cloud-init/${host}.yaml` in files)).toEqual([false, true]);
  expect([record.userDataLimit, record.hosts.gpu.userDataLimit]).toEqual([undefined, 30_000]);
  const tight = clusterWith();
  tight.addNodePool('tight', { host: { userDataLimit: 1000 } });
  expect(() => outputOf(tight)).toThrow(/user data of "tight".* the limit is 1000/);
});

test('a bad value names its host', () => {
  expect(() => clusterWith().addNodePool('gpu', { host: { extraPackages: ['A b'] } })).toThrow(
    'prod, with the host options of gpu: a package cannot be "A b"',
  );
});

test('they are refused where nothing prepares the host', () => {
  expect(() => new KubeadmJoin(ownChart(), 'gpu', { ...FACTS, pool: { host: {} } })).toThrow(
    'only a Cluster prepares its hosts',
  );
});
