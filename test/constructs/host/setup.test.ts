import { toToml } from '../../../src/constructs/host/toml';
import { clusterWith, machines, outputOf } from '../../support/synth';

const CONTAINERD = '/etc/containerd/config.toml';
const SYSCTLS = '/etc/sysctl.d/99-zz-kubernetes.conf';
const MODULES = '/etc/modules-load.d/kubernetes.conf';
const INSTALL = '/usr/local/sbin/install-kubernetes.sh';

test("containerd follows each kubelet's cgroup driver, the pause image and the mirror", () => {
  const cluster = clusterWith({
    imageMirror: 'registry.example.com',
    kubelet: { config: { cgroupDriver: 'cgroupfs' } },
    etcd: { members: machines('etcd', 1, 21) },
    hosts: { registryMirrors: { 'docker.io': 'https://cache.example.com' } },
  });
  cluster.addNodePool('pool', { kubelet: { config: { cgroupDriver: 'systemd' } } });
  const output = outputOf(cluster);
  const usesSystemd = (host: string) =>
    /SystemdCgroup = (\w+)/.exec(output.hostText(host, CONTAINERD))?.[1];
  expect(['cp-1', 'etcd-1', 'pool'].map(usesSystemd)).toEqual(['false', 'false', 'true']);
  expect(output.hostText('cp-1', CONTAINERD)).toContain(
    'sandbox_image = "registry.example.com/pause:3.10.1"',
  );
  expect(output.hostText('pool', '/etc/containerd/certs.d/docker.io/hosts.toml')).toContain(
    '[host."https://cache.example.com"]',
  );
});

test('the kernel gets what the families, the proxy mode and the kubelet need', () => {
  const output = outputOf(
    clusterWith({
      podCidrs: ['10.244.0.0/16', 'fd00::/56'],
      kubeProxy: { mode: 'ipvs' },
      kubelet: { config: { protectKernelDefaults: true } },
      etcd: { members: machines('etcd', 1, 21) },
      hosts: { sysctls: { 'vm.max_map_count': '262144' } },
    }),
  );
  expect(output.hostText('worker-1', MODULES).split('\n')).toEqual(
    expect.arrayContaining(['br_netfilter', 'ip_vs']),
  );
  expect(output.hostText('worker-1', SYSCTLS).split('\n')).toEqual(
    expect.arrayContaining([
      'net.ipv6.conf.all.forwarding = 1',
      'kernel.panic = 10',
      'vm.max_map_count = 262144',
    ]),
  );
  expect(output.hostText('etcd-1', SYSCTLS)).toBe('vm.max_map_count = 262144\n');
});

test('swap is left on where the kubelet accepts it', () => {
  expect(outputOf(clusterWith()).script('cp-1')).toContain('swapoff');
  expect(
    outputOf(clusterWith({ kubelet: { config: { failSwapOn: false } } })).script('cp-1'),
  ).not.toContain('swapoff');
});

test('packages come pinned from the repository of the minor, or from yours', () => {
  expect(outputOf(clusterWith()).hostText('cp-1', INSTALL)).toMatch(
    /stable:\/v1\.34\/deb\/ \/[^]*=1\.34\.3-\*/,
  );
  const own = outputOf(clusterWith({ hosts: { aptRepository: 'https://apt.example.com/k8s' } }));
  expect(own.hostText('cp-1', INSTALL)).toContain('https://apt.example.com/k8s/Release.key');
});

test('each part can be turned off', () => {
  const hosts = {
    installPackages: false,
    configureKernel: false,
    configureContainerd: false,
    cloudInit: false,
  };
  const { record, files } = outputOf(clusterWith({ hosts }));
  expect(Object.keys(record.hosts['worker-1'].files)).toEqual([
    '/etc/kubernetes/kubeadm.yaml',
    '/usr/local/sbin/bootstrap-node.sh',
  ]);
  expect(Object.keys(files).filter((path) => path.startsWith('cloud-init'))).toEqual([]);
});

test('your own commands run around kubeadm', () => {
  const output = outputOf(
    clusterWith({ hosts: { beforeKubeadm: ['echo 1'], afterKubeadm: ['echo 2'] } }),
  );
  expect(output.script('worker-1')).toContain(
    '\nrun_before_kubeadm\njoin_cluster\nrun_after_kubeadm\n',
  );
  expect(output.hostText('worker-1', '/usr/local/sbin/after-kubeadm.sh')).toMatch(/\necho 2\n$/);
});

test('TOML keeps text as text', () => {
  const data = { a: 'x"\n\u007f', 'b.c': { list: [1, { d: true }], empty: {} } };
  expect(toToml('here', data).split('\n').slice(1)).toEqual([
    'a = "x\\"\\n\\u007f"',
    '',
    '["b.c"]',
    'list = [1, { d = true }]',
    '',
    '["b.c".empty]',
    '',
  ]);
});

test('credentials in a URL are refused without being shown', () => {
  const make = () =>
    clusterWith({ hosts: { aptRepository: 'https://me:hunter2@apt.example.com' } });
  expect(make).toThrow('prod: hosts.aptRepository holds credentials');
  expect(make).not.toThrow('hunter2');
});
