import fc from 'fast-check';
import { HostOptions, KubeadmJoin } from '../../../src';
import { SEEDED } from '../../support/arbitraries';
import { CA_PEM, OTHER_CA_PEM } from '../../support/certificates';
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

const cri = (settings: object) => ({ plugins: { 'io.containerd.grpc.v1.cri': settings } });
const GPU = { containerd: { runtimes: { nvidia: { runtime_type: 'io.containerd.runc.v2' } } } };
const HARBOR = { mirror: 'https://a.example.com', username: 'a', password: '<secret:value.a>' };
const QUAY = { 'quay.io': { mirror: 'https://c.example.com' } };
const PROXY = { url: 'http://a.example.com:3128', noProxy: ['.example.com'] };

/** For each option: the cluster's value, a host's, and what the two come to. */
const CASES: { [Name in keyof HostOptions]-?: HostOptions[Name][] } = {
  installPackages: [true, false, false],
  configureContainerd: [false, true, true],
  configureKernel: [false, true, true],
  cloudInit: [false, true, true],
  cloudConfig: [{ locale: 'C' }, { timezone: 'Etc/UTC' }, { locale: 'C', timezone: 'Etc/UTC' }],
  userDataLimit: [60_000, 50_000, 50_000],
  kubeVipInterface: ['eth0', 'bond0', 'bond0'],
  os: ['debian', 'rhel', 'rhel'],
  keepSelinux: [true, false, false],
  keepFirewalld: [true, false, false],
  rpmRepository: ['https://a/', 'https://b/', 'https://b/'],
  rpmKeyUrl: ['https://a/key', 'https://b/key', 'https://b/key'],
  containerdVersion: ['2.2.1', '2.3.6', '2.3.6'],
  containerdRepository: ['https://a/', 'https://b/', 'https://b/'],
  containerdKeyUrl: ['https://a/key', 'https://b/key', 'https://b/key'],
  aptRepository: ['https://a/', 'https://b/', 'https://b/'],
  aptKeyUrl: ['https://a/key', 'https://b/key', 'https://b/key'],
  containerdPackage: ['containerd=1.7.24', 'containerd.io', 'containerd.io'],
  extraPackages: [['jq'], ['nvtop'], ['nvtop']],
  kernelModules: [['nfs'], ['nvidia'], ['nvidia']],
  caCertificates: [[CA_PEM], [OTHER_CA_PEM], [OTHER_CA_PEM]],
  beforePackages: [['a'], ['b'], ['b']],
  beforeKubeadm: [['a'], [], []],
  afterKubeadm: [['a'], ['a', 'b'], ['a', 'b']],
  sysctls: [{ 'vm.a': '1', 'vm.b': '1' }, { 'vm.b': '2' }, { 'vm.a': '1', 'vm.b': '2' }],
  ssh: [{ user: 'ada' }, { port: 2222 }, { user: 'ada', port: 2222 }],
  proxy: [PROXY, { url: 'http://b' }, { ...PROXY, url: 'http://b' }],
  containerdConfig: [cri({ enable_cdi: true }), cri(GPU), cri({ enable_cdi: true, ...GPU })],
  registryMirrors: [{ a: 'https://a' }, { b: 'https://b' }, { a: 'https://a', b: 'https://b' }],
  registries: [
    { 'docker.io': HARBOR, ...QUAY },
    { 'docker.io': { mirror: 'https://b.example.com' } },
    { 'docker.io': { mirror: 'https://b.example.com' }, ...QUAY },
  ],
};
type OptionName = keyof typeof CASES;
const NAMES = Object.keys(CASES) as OptionName[];
/** One list of options cannot have both sources of containerd. */
const COMPATIBLE = NAMES.filter((name) => name !== 'containerdPackage');

/** All that each host gets, when one of each kind has these options of its own. */
function hostsWith(hosts: HostOptions, host?: HostOptions): Record<string, unknown> {
  const cluster = clusterWith({
    hosts,
    kubeVip: { address: '10.0.0.10' },
    controlPlane: [{ name: 'cp-1', address: '10.0.0.11', host }],
    workers: [{ name: 'own', host }, { name: 'plain' }],
    etcd: { members: [{ name: 'etcd-1', address: '10.0.0.21', host }] },
  });
  cluster.addNodePool('pool', { host });
  const { files, record } = outputOf(cluster);
  return Object.fromEntries(
    Object.entries<object>(record.hosts).map(([name, facts]) => [
      name,
      {
        facts: { userDataLimit: record.userDataLimit, ...facts },
        files: Object.entries(files).filter(([path]) => path.split(/[/.]/)[1] === name),
      },
    ]),
  );
}

test("any options on a host give what the merged ones would give as the cluster's", () => {
  const optionsOf = (names: OptionName[], index: number): HostOptions =>
    Object.fromEntries(names.map((name) => [name, CASES[name][index]]));
  const property = fc.property(
    fc.subarray(COMPATIBLE),
    fc.subarray(COMPATIBLE),
    (onCluster, onHost) => {
      const [shared, own] = [optionsOf(onCluster, 0), optionsOf(onHost, 1)];
      const inBoth = onHost.filter((name) => onCluster.includes(name));
      const merged = { ...shared, ...own, ...optionsOf(inBoth, 2) };
      expect(hostsWith(shared, own)).toEqual({
        ...hostsWith(merged),
        plain: hostsWith(shared).plain,
      });
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 20, examples: [[COMPATIBLE, COMPATIBLE]] });
});

test.each(NAMES)('%s makes a difference on a host', (name) => {
  const os = /^(rpm|keep)/.test(name) ? 'rhel' : 'debian';
  const [shared, own] = CASES[name].map((value): HostOptions => ({ os, [name]: value }));
  expect(hostsWith(shared, own)['cp-1']).not.toEqual(hostsWith(shared)['cp-1']);
});

test("empty values take the cluster's away", () => {
  const shared = { proxy: PROXY, caCertificates: [CA_PEM], registries: { 'docker.io': HARBOR } };
  const none = { proxy: { url: '' }, caCertificates: [], registries: { 'docker.io': {} } };
  expect(hostsWith(shared, none).own).toEqual(hostsWith({}).own);
});

test("a host's source of containerd replaces the cluster's other one", () => {
  const [named, pinned] = [{ containerdPackage: 'own' }, { containerdVersion: '2.3.6' }];
  expect(hostsWith(named, pinned).own).toEqual(hostsWith(pinned).own);
  expect(hostsWith(pinned, named).own).toEqual(hostsWith(named).own);
});
