// Each test takes the host as the one before has left it.
import { installDebian } from '../../../projenrc/programs/install';
import { HostOptions } from '../../../src';
import { BOOTSTRAP, INSTALL, OUR_CONFIG, PackageHost, SERVER } from './package-host';

jest.setTimeout(600_000);

const DOCKER = { containerdRepository: `${SERVER}/docker` };
const OPTIONS: HostOptions = { ...DOCKER, extraPackages: ['socat=1'] };
const host = new PackageHost('rhel');

beforeAll(async () => {
  installDebian(['createrepo-c', 'dnf', 'gpg', 'gpg-agent', 'python3', 'rpm']);
  await host.create();
});
afterAll(() => host.remove());

async function packages(pattern: RegExp): Promise<string[]> {
  const lines = await host.root.sh("rpm -qa --queryformat '%{NAME} %{VERSION}\\n' | sort");
  return lines.split('\n').filter((line) => pattern.test(line));
}

const KUBERNETES = /^kube(adm|ctl|let) /;
const at = (version: string) =>
  ['kubeadm', 'kubectl', 'kubelet'].map((name) => `${name} ${version}`);

test("a wrong key for containerd's repository installs nothing, and leaves no source of it", async () => {
  await host.describe('1.36.4', { ...DOCKER, containerdKeyUrl: `${SERVER}/Other.key` }, {}, false);
  expect(await host.fails(BOOTSTRAP)).toMatch(/GPG check FAILED[^]*hosts.containerdKeyUrl/);
  expect(await packages(/^(containerd|kube)/)).toEqual([]);
  expect(await host.root.sh('ls /etc/yum.repos.d')).not.toContain('containerd');
});

test("a wrong key for Kubernetes' repository installs none of its packages", async () => {
  await host.describe('1.36.4', { ...DOCKER, rpmKeyUrl: `${SERVER}/Other.key` }, {}, false);
  expect(await host.fails(BOOTSTRAP)).toMatch(/GPG check FAILED[^]*set hosts.rpmKeyUrl/);
  expect(await packages(/^kube/)).toEqual([]);
});

test("containerd's package has not turned CRI off, though we wrote no config", async () => {
  expect(await packages(/^containerd/)).toEqual(['containerd.io 2.3.6']);
  expect(await host.config()).toBe('');
});

test('after dnf is killed, the next run installs the pinned versions and upgrades nothing', async () => {
  await host.describe('1.36.4', OPTIONS);
  await host.root.sh(`
    install -D <(echo SELINUX=enforcing) /etc/selinux/config
    install -D /dev/null /usr/lib/systemd/system/firewalld.service`);
  await host.fails(`touch /tmp/cut-kubelet; ${BOOTSTRAP}`);
  expect(await packages(KUBERNETES)).not.toEqual(at('1.36.4'));
  await host.succeeds(BOOTSTRAP);
  expect(await packages(KUBERNETES)).toEqual(at('1.36.4'));
  expect(await packages(/^(cri-tools|curl|kernel|nftables|socat)/)).toEqual([
    'cri-tools 1.36.0',
    'curl-minimal 1',
    'kernel-modules-extra 6.12.0',
    'nftables 1',
    'socat 1',
  ]);
});

test('SELinux is set to permissive, and systemd is told to turn firewalld off', async () => {
  expect(await host.root.sh('cat /etc/selinux/config')).toBe('SELINUX=permissive\n');
  expect(await host.root.sh('cat /var/log/systemctl')).toContain('disable --now firewalld');
});

test('"dnf upgrade" moves neither Kubernetes nor containerd', async () => {
  await host.succeeds('dnf upgrade -y');
  expect(await packages(/^(containerd|kube(adm|ctl|let)|nftables)/)).toEqual([
    'containerd.io 2.3.6',
    ...at('1.36.4'),
    'nftables 2',
  ]);
});

test('an upgrade moves only the package that it names, and can go back', async () => {
  await host.describe('1.36.40', OPTIONS);
  await host.succeeds(`${INSTALL} kubeadm`);
  expect(await packages(KUBERNETES)).toEqual(['kubeadm 1.36.40', ...at('1.36.4').slice(1)]);
  await host.describe('1.36.4', OPTIONS);
  await host.succeeds(`${INSTALL} kubeadm`);
  expect(await packages(KUBERNETES)).toEqual(at('1.36.4'));
});

test("the plan's upgrade, killed between the new kubelet and the old, leaves one of each", async () => {
  const plan = await host.plan('1.37.0', OPTIONS);
  await host.fails(`touch /tmp/cut-kubelet\n${plan}`);
  expect(await packages(/^kubelet/)).toEqual(['kubelet 1.36.4', 'kubelet 1.37.0']);
  await host.succeeds(plan);
  expect(await packages(KUBERNETES)).toEqual(at('1.37.0'));
  expect(await host.root.sh('kubelet')).toBe('1.37.0\n');
});

test('a plan moves containerd to a named version inside a drain, and our config stays', async () => {
  const plan = await host.plan('1.37.0', { ...OPTIONS, containerdVersion: '2.4.0' });
  expect(await host.fails(`touch /tmp/cut-containerd.io\n${plan}`)).toMatch(
    /drain worker-1[^]*Upgrading/,
  );
  await host.succeeds(plan);
  expect(await packages(/^containerd/)).toEqual(['containerd.io 2.4.0']);
  expect(await host.config()).toBe(OUR_CONFIG);
});
