import { ClusterProps, HostOptions } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { isBelow } from '../../../src/model/runtime';
import { clusterWith, machines, outputOf } from '../../support/synth';

const CRI_O = { kubeadm: { criSocket: 'unix:///var/run/crio/crio.sock' } };
const MIRROR = { aptRepository: 'https://apt.example.com/k8s' };

function outputAt(kubernetesVersion: string, props: Partial<ClusterProps> = {}) {
  return outputOf(clusterWith({ kubernetesVersion, ...props }));
}

test.each<[string, string, Partial<ClusterProps>, string | undefined]>([
  ['by default', '1.34.3', {}, undefined],
  ['by default', '1.35.6', {}, '2.3.6'],
  ['on rhel', '1.34.3', { hosts: { os: 'rhel' } }, '2.3.6'],
  ['with a named one', '1.30.3', { hosts: { containerdVersion: '1.7.28' } }, '1.7.28'],
  ['with a mirror of it', '1.34.3', { hosts: { containerdRepository: 'https://m.test' } }, '2.3.6'],
  ['with a mirror of Kubernetes alone', '1.36.3', { hosts: MIRROR }, undefined],
  ['with a mirror of Kubernetes alone', '1.38.0', { hosts: MIRROR }, '2.3.6'],
  ["with the distribution's", '1.38.0', { hosts: { containerdPackage: 'containerd' } }, undefined],
  ['with another runtime', '1.38.0', CRI_O, undefined],
])('%s, a new host of %s %j gets containerd.io %s', (_, version, props, pin) => {
  const script = outputAt(version, props).hostText('worker-1', HOST_PATH.installPackages);
  expect(/containerd\.io[=-](\d+\.\d+\.\d+)/.exec(script)?.[1]).toBe(pin);
});

test('a host with another runtime has no floor for containerd, and still gets one for etcd-care', () => {
  const output = outputAt('1.38.0', { ...CRI_O, hosts: { configureContainerd: false } });
  expect(output.hostText('worker-1', HOST_PATH.installPackages)).toContain(
    'apt_install containerd',
  );
  expect(output.script('worker-1')).not.toContain('containerd');
});

test('an etcd host is checked for cgroup v2 too, and gets no ipset', () => {
  const output = outputAt('1.36.3', {
    etcd: { members: machines('etcd', 1, 21) },
    kubeProxy: { mode: 'ipvs' },
  });
  expect(output.script('etcd-1')).toContain('cgroup.controllers');
  expect(output.record.hosts['etcd-1'].packages).not.toContain('ipset');
  expect(output.record.hosts['worker-1'].packages).toContain('ipset');
});

test('SELinux and firewalld can be left alone', () => {
  const script = (hosts: HostOptions) => outputAt('1.36.3', { hosts }).script('worker-1');
  expect(script({ os: 'rhel', installPackages: false })).toMatch(/setenforce[^]*firewalld/);
  expect(script({ os: 'rhel', keepSelinux: true, keepFirewalld: true })).not.toMatch(
    /selinux|firewalld/,
  );
});

test('no file of a rhel cluster speaks of apt', () => {
  const { files } = outputAt('1.36.3', { hosts: { os: 'rhel' } });
  const texts = Object.entries(files).filter(([, text]) => /\b(apt|dpkg)\b/.test(text));
  expect(texts.map(([path]) => path)).toEqual([]);
});

test.each<[object, string]>([
  [{ os: 'rocky' }, 'hosts.os cannot be "rocky". Use one of: debian, rhel.'],
  [{ containerdVersion: '2.3' }, 'hosts.containerdVersion cannot be "2.3". Use a full version'],
  [{ containerdVersion: '2.3.6', containerdPackage: 'containerd' }, 'cannot go with'],
  [{ containerdRepository: 'https://a:b@m.test' }, 'hosts.containerdRepository holds credentials'],
  [{ containerdKeyUrl: 'https://m.test/$(id)' }, 'hosts.containerdKeyUrl cannot be'],
  [{ os: 'rhel', rpmRepository: 'https://m.test/\ngpgcheck=0' }, 'hosts.rpmRepository cannot be'],
  [{ os: 'rhel', extraPackages: ['--nogpgcheck'] }, 'a package cannot be "--nogpgcheck"'],
  [{ extraPackages: 'jq' }, 'hosts.extraPackages cannot be "jq"'],
])('%j is refused', (hosts, message) => {
  expect(() => clusterWith({ hosts })).toThrow(message);
});

test.each([
  ['1.7.24', '2.0', true],
  ['1.7.9', '1.7.28', true],
  ['2.0.0', '2.0', false],
  ['2.10.1', '2.2', false],
  ['1.7', '1.7.28', false],
])('%s is below %s: %s', (version, floor, expected) => {
  expect(isBelow(version, floor)).toBe(expected);
});
