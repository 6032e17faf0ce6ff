// Within each group, a test takes the host as the one before has left it.
import { installDebian, unpackedDebian } from '../../../projenrc/programs/install';
import { runIsolated } from '../../../projenrc/programs/isolated';
import { shellWord } from '../../../src/core/shell';
import { hasNoContainerdBelow } from '../../../src/model/runtime';
import { PrivateRoot } from '../../support/private-root';
import { clusterWith, outputOf } from '../../support/synth';
import { BOOTSTRAP, INSTALL, OUR_CONFIG, PackageHost, SERVER } from './package-host';

jest.setTimeout(600_000);

const DOCKER = { containerdRepository: `${SERVER}/docker` };
const UPDATES = "echo 'deb [trusted=yes] file:/srv/updates /' >>/etc/apt/sources.list";
const CONTROLLERS = '/sys/fs/cgroup/cgroup.controllers';

beforeAll(() => installDebian(['dpkg-dev', 'gpg', 'gpg-agent', 'gpgv', 'python3', 'shellcheck']));

function newHost() {
  const host = new PackageHost('debian');
  beforeAll(() => host.create());
  afterAll(() => host.remove());
  /** Each as `name version state`, where `ii` is installed and `hi` is also held. */
  const packages = async (pattern: RegExp): Promise<string[]> => {
    const format = '${Package} ${Version} ${db:Status-Abbrev}\\n';
    const lines = await host.root.sh(`dpkg-query --show --showformat '${format}'`);
    return lines
      .split('\n')
      .map((line) => line.replace(/[-~]\S* /g, (end) => (/^-[a-z]/.test(end) ? end : ' ')).trim())
      .filter((line) => pattern.test(line) && !/ (rc|[a-z]n)$/.test(line));
  };
  return { host, packages };
}

const KUBERNETES = /^kube(adm|ctl|let) /;
const RUNTIME = /^(containerd|runc)/;
const heldAt = (version: string) =>
  ['kubeadm', 'kubectl', 'kubelet'].map((name) => `${name} ${version} hi`);

describe("with the distribution's containerd", () => {
  const { host, packages } = newHost();

  test('a repository that the key did not sign installs nothing, and the wait is bounded', async () => {
    await host.describe('1.33.4', { aptKeyUrl: `${SERVER}/Other.key` });
    expect(await host.fails(BOOTSTRAP)).toMatch(
      /is not signed[^]*set hosts.aptKeyUrl[^]*could not install the packages within 0 s/,
    );
    expect(await packages(KUBERNETES)).toEqual([]);
  });

  test('dpkg is killed at one point after another, and each time the key is cut short', async () => {
    await host.describe('1.33.4', { extraPackages: ['socat=1'] });
    for (const [cut, state] of [
      ['unpack-kubernetes-cni', /^kubernetes-cni .*HR$/],
      ['unpack-kubelet', /^kubelet .*HR$/],
      ['configure-kubelet', /^kubelet .*F$/],
      ['unpack-containerd', /^containerd .*HR$/],
    ] as const) {
      await host.fails(`touch /tmp/cut-${cut}; ${BOOTSTRAP}`);
      expect(await packages(state)).toHaveLength(1);
      await host.root.sh('truncate --size 100 /etc/apt/keyrings/kubernetes.asc');
    }
  });

  test('the next run installs and holds the pinned version, and keeps our config', async () => {
    await host.succeeds(BOOTSTRAP);
    expect(await packages(KUBERNETES)).toEqual(heldAt('1.33.4'));
    expect(await packages(/^(containerd|cri-tools|socat)/)).toEqual([
      'containerd 1.7.24 ii',
      'cri-tools 1.33.0 ii',
      'socat 1 ii',
    ]);
    expect(await host.root.sh('dpkg --audit')).toBe('');
    expect(await host.config()).toBe(OUR_CONFIG);
  });

  test('a plan that adds ipset upgrades nothing else', async () => {
    const plan = await host.plan('1.33.4', {}, { kubeProxy: { mode: 'ipvs' } });
    expect(await host.succeeds(`${UPDATES}\n${plan}`)).not.toContain('drain');
    expect(await packages(/^(containerd|ipset|nftables)/)).toEqual([
      'containerd 1.7.24 ii',
      'ipset 1 ii',
      'nftables 1 ii',
    ]);
  });

  test('another run leaves the packages alone, even for a newer version', async () => {
    await host.describe('1.33.40');
    expect(await host.succeeds(BOOTSTRAP)).toBe('bootstrap: done\n');
    expect(await packages(KUBERNETES)).toEqual(heldAt('1.33.4'));
  });

  test('an upgrade that is killed and run again moves only the package that it names', async () => {
    await host.fails(`touch /tmp/cut-unpack-kubeadm; ${INSTALL} kubeadm`);
    await host.succeeds(`${INSTALL} kubeadm`);
    expect(await packages(KUBERNETES)).toEqual([
      'kubeadm 1.33.40 hi',
      ...heldAt('1.33.4').slice(1),
    ]);
  });

  test('a new minor checks for cgroup v2 before anything is installed, and each remedy works', async () => {
    await host.describe('1.34.3');
    const plan = await host.plan('1.35.0');
    expect(await host.fails(`rm ${CONTROLLERS}\n${plan}`)).toMatch(/^worker-1 has cgroup v1.*\n$/);
    const checks = (text: string) => text.slice(0, text.search(/^ssh .*install-kubernetes/m));
    await host.describe('1.34.3');
    const told = await host.plan(
      '1.35.0',
      {},
      {
        kubelet: { config: { failCgroupV1: false } },
        kubeadm: { ignorePreflightErrors: ['SystemVerification'] },
      },
    );
    await host.succeeds(checks(told));
    await host.succeeds(`touch ${CONTROLLERS}\n${checks(plan)}`);
  });

  test('a patch upgrade of 1.36 leaves containerd 1.7 in place', async () => {
    await host.describe('1.36.3', DOCKER);
    await host.succeeds(`${await host.plan('1.36.4', DOCKER)}\n${INSTALL}`);
    expect(await packages(KUBERNETES)).toEqual(heldAt('1.36.4'));
    expect(await packages(RUNTIME)).toEqual(['containerd 1.7.24 ii', 'runc 1 ii']);
  });

  test('the upgrade to 1.38 stops at a containerd that it may not or cannot replace', async () => {
    const own = { containerdPackage: 'containerd' };
    await host.describe('1.37.0', own);
    expect(await host.fails(await host.plan('1.38.0', own))).toMatch(
      /^worker-1 has a containerd below 2.0.*Set hosts.containerdVersion.*\n$/,
    );
    await host.describe('1.37.0', DOCKER);
    const plan = await host.plan('1.38.0', DOCKER);
    expect(await host.fails(`cp /usr/bin/containerd /usr/local/bin\n${plan}`)).toMatch(
      /^worker-1 .*not the one in \/usr\/bin.*\n$/,
    );
    await host.root.sh('rm /usr/local/bin/containerd');
  });

  test('a move that could not download is not made later, outside a drain', async () => {
    await host.describe('1.38.0', { ...DOCKER, containerdKeyUrl: `${SERVER}/Other.key` });
    expect(await host.fails(INSTALL)).toContain('check hosts.containerdRepository');
    await host.describe('1.37.0', DOCKER);
    await host.succeeds(INSTALL);
    expect(await packages(RUNTIME)).toEqual(['containerd 1.7.24 ii', 'runc 1 ii']);
  });

  test('the upgrade to 1.38 replaces containerd and runc inside the drain, though it is killed once', async () => {
    const plan = await host.plan('1.38.0', DOCKER);
    expect(await host.fails(`touch /tmp/cut-unpack-containerd.io\n${plan}`)).toMatch(
      /drain worker-1[^]*Removing containerd/,
    );
    expect(await packages(/^kubelet/)).toEqual(['kubelet 1.37.0 hi']);
    await host.succeeds(plan);
    expect(await packages(RUNTIME)).toEqual(['containerd.io 2.3.6 hi']);
    expect(await packages(KUBERNETES)).toEqual(heldAt('1.38.0'));
    expect(await host.root.sh('tail -n 1 /var/log/systemctl')).toBe('restart containerd.service\n');
    expect(await host.root.sh('ls /etc/apt/sources.list.d')).toBe('kubernetes.list\n');
  });

  test("our config outlives the move, and a purge of Debian's package", async () => {
    await host.succeeds('dpkg --purge containerd');
    expect(await host.config()).toBe(OUR_CONFIG);
  });
});

describe('with containerd 2', () => {
  const { host, packages } = newHost();

  test('a new host on cgroup v1 stops with the remedy', async () => {
    await host.describe('1.36.3', { installPackages: false }, {}, false);
    expect(await host.fails(`rm ${CONTROLLERS}; ${BOOTSTRAP}`)).toMatch(
      /^bootstrap: this host needs cgroup v2\. Boot it with/,
    );
    await host.root.sh(`touch ${CONTROLLERS}`);
  });

  test('a host with no runtime gets the pinned one, though dpkg is killed, and CRI is not turned off', async () => {
    await host.describe('1.36.3', DOCKER, {}, false);
    await host.fails(`touch /tmp/cut-configure-containerd.io; ${BOOTSTRAP}`);
    await host.succeeds(BOOTSTRAP);
    expect(await packages(RUNTIME)).toEqual(['containerd.io 2.3.6 hi']);
    expect(await host.root.sh('grep -rs disabled_plugins /etc/containerd || true')).toBe('');
  });

  test('a mirror without cri-tools does no harm', async () => {
    expect(await packages(/^(cri-tools|kubelet)/)).toEqual(['kubelet 1.36.3 hi']);
  });

  test.each(['2.4.0', '2.2.1'])(
    'a plan moves it to the named %s, inside a drain',
    async (version) => {
      const plan = await host.plan('1.36.3', { ...DOCKER, containerdVersion: version });
      expect(await host.succeeds(plan)).toMatch(/drain worker-1[^]*Unpacking containerd.io/);
      expect(await packages(RUNTIME)).toEqual([`containerd.io ${version} hi`]);
      expect(await host.config()).toBe(OUR_CONFIG);
    },
  );

  test("it comes from the host's own source for that repository, where there is one", async () => {
    const list = '/etc/apt/sources.list.d/docker.list';
    await host.root.sh(`. /etc/os-release; cp /srv/docker/$ID/gpg /etc/apt/docker.asc
      echo "deb [signed-by=/etc/apt/docker.asc] ${SERVER}/docker/$ID $VERSION_CODENAME stable" >${list}`);
    await host.succeeds(await host.plan('1.36.3', { ...DOCKER, containerdVersion: '2.3.6' }));
    expect(await packages(RUNTIME)).toEqual(['containerd.io 2.3.6 hi']);
  });

  test("the rollback to Debian's package works", async () => {
    await host.succeeds(
      await host.plan('1.36.3', { containerdPackage: 'containerd=1.7.24~ds1-6' }),
    );
    expect(await packages(RUNTIME)).toEqual(['containerd 1.7.24 ii', 'runc 1 ii']);
    expect(await host.config()).toBe(OUR_CONFIG);
  });

  test('a new host of 1.38 whose own containerd is too old stops with the remedy', async () => {
    await host.describe('1.38.0', { installPackages: false });
    expect(await host.fails(`rm -f /etc/kubernetes/kubelet.conf; ${BOOTSTRAP}`)).toMatch(
      /^bootstrap: this host needs containerd 2.0 or later/,
    );
  });
});

describe('with a key that has expired', () => {
  const { host, packages } = newHost();

  test('the failure names the option, when the newest minor has no better one', async () => {
    await host.describe('1.32.3');
    const output = await host.fails(`mv /srv/v1.37 /srv/away; ${BOOTSTRAP}`);
    expect(output).toMatch(/EXPKEYSIG[^]*set hosts.aptKeyUrl/);
  });

  test("the newest minor's key takes its place", async () => {
    expect(await host.succeeds(`mv /srv/away /srv/v1.37; ${BOOTSTRAP}`)).toContain('EXPKEYSIG');
    expect(await packages(KUBERNETES)).toEqual(heldAt('1.32.3'));
  });

  test('it does so too on a host that has an index from before', async () => {
    await host.describe('1.32.4');
    await host.succeeds(
      `${INSTALL} kubelet; cmp /etc/apt/keyrings/kubernetes.asc /srv/v1.37/Release.key`,
    );
    expect(await packages(/^kubelet/)).toEqual(['kubelet 1.32.4 hi']);
  });
});

test("the checks read the version of Debian's real containerd, in sh", async () => {
  const root = new PrivateRoot(unpackedDebian(['containerd'], 'trixie'));
  const meets = async (floor: string) =>
    (await root.run(`sh -c ${shellWord(hasNoContainerdBelow(floor))}`)).status === 0;
  try {
    expect([await meets('1.7'), await meets('1.10'), await meets('2.0')]).toEqual([
      true,
      false,
      false,
    ]);
  } finally {
    root.remove();
  }
});

test.each(['debian', 'rhel'] as const)('shellcheck passes on the scripts of 1.38 for %s', (os) => {
  const output = outputOf(clusterWith({ kubernetesVersion: '1.38.0', hosts: { os } }));
  for (const script of [BOOTSTRAP, INSTALL]) {
    const input = output.hostText('worker-1', script);
    expect(runIsolated('shellcheck', ['-'], { input })).toMatchObject({ status: 0, output: '' });
  }
});
