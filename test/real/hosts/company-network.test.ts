// Real apt, dnf, curl and containerd, behind a proxy with a login and in front of private CAs.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { installDebian, unpackedDebian } from '../../../projenrc/programs/install';
import { scratchFolder } from '../../../projenrc/programs/isolated';
import { Cluster, HostOptions } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { HOSTILE_LINE } from '../../support/hostile-text';
import { standInImage } from '../../support/lab/machine';
import { PrivateRoot } from '../../support/private-root';
import { Workspace } from '../../support/workspace';
import { remove } from './sample';

jest.setTimeout(300_000);

const SUITES = ['bookworm', 'trixie', 'sid'];
/** bcrypt reads 72 bytes. */
const VALUES = { proxy: `${HOSTILE_LINE} @/:%41+`, registry: `a'b"c $(id) \\n %n ü\n:@` };
const PROXY = { url: 'http://ada:<secret:value.proxy>@127.0.0.1:3128' };

const root = new PrivateRoot(unpackedDebian(['containerd', 'runc', 'docker-registry']));
const workspace = new Workspace(scratchFolder(), 'company');
const read = (file: string): string => fs.readFileSync(root.path(file), 'utf8');
const own = (file: string): string => fs.readFileSync(path.join(__dirname, file), 'utf8');

beforeAll(async () => {
  installDebian(['dpkg-dev', 'gpg', 'gpg-agent', 'gpgv', 'python3', 'systemd', 'libseccomp2']);
  installDebian(['ca-certificates', 'curl', 'openssl', 'dnf']);
  root.write('/srv/image.tar', fs.readFileSync(standInImage('pause', '').archive));
  root.write('/srv/registry-password', VALUES.registry);
  root.write('/srv/proxy-login', `ada:${VALUES.proxy}`);
  ['company-servers.py', 'systemd-environment.py'].forEach((name) =>
    root.write(`/srv/${name}`, own(name)),
  );
  for (const suite of SUITES) {
    const program = path.join(unpackedDebian(['containerd', 'runc'], suite), 'usr/bin/containerd');
    root.write(`/srv/${suite}/containerd`, fs.readFileSync(program), 0o755);
  }
  await root.sh(own('company-network.sh'));
  await root.sh(own('stand-ins.sh') + own('apt-repository.sh'));
});

afterAll(() => {
  root.remove();
  remove(workspace);
});

async function copyWorkerFiles(hosts: HostOptions, values = VALUES): Promise<void> {
  workspace.synth(
    (app) =>
      new Cluster(app, workspace.name, {
        kubernetesVersion: '1.33.4',
        controlPlane: [{ name: 'cp-1', address: '10.0.0.11' }],
        workers: [{ name: 'worker-1' }],
        hosts: { configureKernel: false, proxy: PROXY, ...hosts },
      }),
  );
  await workspace.render(values);
  await root.sh('rm -rf /etc/containerd');
  root.copyTree(workspace.tree('worker-1'));
}

function withServers(script: string): string {
  return `
    : >/tmp/proxy.log
    python3 /srv/company-servers.py &>/tmp/servers.log &
    docker-registry serve /srv/registry.yaml &>/tmp/registry.log &
    docker-registry serve /srv/public.yaml &>/dev/null &
    for port in 3128 5000 5002; do until (: </dev/tcp/127.0.0.1/$port) 2>/dev/null; do sleep 0.05; done; done
    ${script}`;
}

const fetch = (url: string): string => `curl -fsS -o /dev/null ${url}/v1.33/InRelease`;

// Each test takes the host as the one before has left it.
describe('packages', () => {
  const options = (): HostOptions => ({
    aptRepository: 'https://files.test/v1.33',
    configureContainerd: false,
    caCertificates: [read('/srv/files.test-ca.crt')],
    beforePackages: [
      fetch('https://files.test'),
      'dpkg-query --show kubeadm >>/tmp/hook || echo none >>/tmp/hook',
    ],
  });
  const bootstrap = () => root.run(withServers(`BOOTSTRAP_TIMEOUT=0 ${HOST_PATH.bootstrapScript}`));

  beforeAll(() => root.sh('mv /usr/sbin/update-ca-certificates /srv'));

  test('without the CA, the repository is not trusted', async () => {
    await copyWorkerFiles({ ...options(), caCertificates: [], beforePackages: [] });
    const { status, output } = await bootstrap();
    expect([status, output]).toEqual([1, expect.stringMatching(/certificate issuer is unknown/)]);
  });

  test('with it, the hook and then apt get through, before there is a ca-certificates', async () => {
    await root.sh('dpkg --purge ca-certificates');
    await copyWorkerFiles(options());
    const { status, output } = await bootstrap();
    // A public repository would need the package's CAs.
    const order = /Setting up ca-certificates[^]*Release.key[^]*Setting up kubeadm/;
    expect([status, output]).toEqual([0, expect.stringMatching(order)]);
    expect(read('/tmp/hook')).toBe('none\n');
    expect(read('/tmp/proxy.log')).toContain('CONNECT files.test:443');
    expect(output).not.toContain(HOSTILE_LINE);
  });

  test("the install script runs a changed hook first, and the bootstrap script doesn't again", async () => {
    await copyWorkerFiles({ ...options(), beforePackages: ['echo changed >/tmp/hook'] });
    await root.sh(withServers(HOST_PATH.installPackages));
    expect(read('/tmp/hook')).toBe('changed\n');
    root.write('/tmp/hook', 'untouched');
    expect(await bootstrap()).toMatchObject({ status: 0 });
    expect(read('/tmp/hook')).toBe('untouched');
  });

  test('a hook that was cut off inside dpkg finishes at the next run', async () => {
    await root.sh(
      'rm /var/lib/cdk8s-kubeadm/before-packages.sha256; touch /tmp/cut-configure-socat',
    );
    await copyWorkerFiles({ ...options(), beforePackages: ['apt-get install -y socat'] });
    expect(await bootstrap()).not.toMatchObject({ status: 0 });
    expect(await bootstrap()).toMatchObject({ status: 0 });
  });

  test.each(['http', 'https'])('apt alone finds the proxy for %s', async (scheme) => {
    const download = `/usr/lib/apt/apt-helper download-file ${scheme}://files.test/debian/InRelease`;
    await root.sh(withServers(`${download} /tmp/${scheme}`));
    expect(read(`/tmp/${scheme}`)).toBe(read('/srv/debian/InRelease'));
  });

  test('dnf follows the variables that the install script sets', async () => {
    const dnf = 'dnf --releasever 9 --repofrompath own,http://files.test/none makecache';
    await root.run(withServers(`with-proxy ${dnf}`));
    expect(read('/tmp/servers.log')).toContain('GET /none/repodata/repomd.xml');
  });

  test('noProxy is reached directly', async () => {
    await copyWorkerFiles({ ...options(), proxy: { ...PROXY, noProxy: ['files.test'] } });
    root.write('/etc/hosts', '127.0.0.1 files.test\n');
    await root.sh(
      withServers(`with-proxy ${fetch('https://files.test')}
        /usr/lib/apt/apt-helper download-file http://files.test/debian/InRelease /tmp/direct`),
    );
    expect(read('/tmp/proxy.log')).toBe('');
  });

  test('the real update-ca-certificates keeps the CA, until its removal has run', async () => {
    await root.sh('mv /srv/update-ca-certificates /usr/sbin');
    await root.sh(withServers(`trust-ca-certificates.sh; ${fetch('https://files.test')}`));

    const files = Object.entries(workspace.record.hosts['worker-1'].files);
    const [, { effects }] = files.find(([file]) => file.includes('/ca-certificates/'))!;
    await root.sh(effects!.onRemove!.join('\n'));
    const { output } = await root.run(withServers(fetch('https://files.test')));
    expect(output).toContain('unable to get local issuer certificate');
  });

  afterAll(() => root.sh('rm -f /etc/hosts'));
});

/** A field of a protobuf message that holds text or other fields, of less than 128 bytes. */
function field(number: number, ...parts: (string | Buffer)[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([number * 8 + 2, content.length]), content]);
}

/** The command that makes a CRI call as the kubelet does. Debian has no crictl. */
function criCall(method: string, message: Buffer): string {
  const frame = Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]);
  return `echo ${frame.toString('base64')} | base64 -d | curl -sS --http2-prior-knowledge \\
    --unix-socket /run/containerd/containerd.sock -H content-type:application/grpc \\
    --data-binary @- -D - -o /dev/null http://localhost/runtime.v1.${method}`;
}

const pull = (image: string): string =>
  criCall('ImageService/PullImage', field(1, field(1, image)));
const HOST_NETWORK = field(8, field(2, field(1, Buffer.from([8, 2]))));
const METADATA = field(1, field(1, 'pod'), field(2, 'uid'), field(3, 'default'));
/** It gets no further than the pause image, since there is no cgroup here. */
const START_SANDBOX = criCall('RuntimeService/RunPodSandbox', field(1, METADATA, HOST_NETWORK));

describe.each(SUITES)("the containerd of Debian's %s", (suite) => {
  const harbor = () => ({
    username: 'robot$k8s',
    password: '<secret:value.registry>',
    caCertificate: read('/srv/harbor.test-ca.crt'),
  });
  const mirrored = () => ({ ...harbor(), mirror: 'https://harbor.test:5000', path: 'k8s' });

  /** What the calls answered, and then the images that containerd has. */
  function afterCalls(...calls: string[]): Promise<string> {
    const dropIn = '/etc/systemd/system/containerd.service.d/*proxy.conf';
    return root.sh(
      withServers(`
        rm -rf /run/containerd
        mount --mkdir -t tmpfs empty /var/lib/containerd
        python3 /srv/systemd-environment.py "$(sed -n s/^EnvironmentFile=//p ${dropIn})" -- \\
          /srv/${suite}/containerd &>/tmp/containerd.log &
        until ${criCall('RuntimeService/Version', Buffer.alloc(0))} 2>&1 | grep 'grpc-status: 0' >/dev/null; do
          ((SECONDS < 30)) || { tail /tmp/containerd.log; exit 1; }
          sleep 0.2
        done
        ${calls.join('\n')}
        ctr --namespace k8s.io images list --quiet | sed 's/^/has /'`),
    );
  }

  test('pulls the pause image and others through the proxy, with a login, a CA and a path', async () => {
    const registries = { 'registry.k8s.io': mirrored(), 'harbor.test:5000': harbor() };
    await copyWorkerFiles({ registries });
    const calls = [
      START_SANDBOX,
      pull('registry.k8s.io/app:1'),
      pull('harbor.test:5000/k8s/app:1'),
    ];
    const output = await afterCalls(...calls);
    expect(output).toContain('has registry.k8s.io/pause:3.10\n');
    expect(output).toContain('has registry.k8s.io/app:1\n');
    expect(output).toContain('has harbor.test:5000/k8s/app:1\n');
    expect(new Set(read('/tmp/proxy.log').trim().split('\n'))).toEqual(
      new Set(['CONNECT harbor.test:5000']),
    );
  });

  // containerd 2 pulls in another way when its config has no login.
  test('pulls from a mirror that has no login', async () => {
    const { caCertificate, path: project } = mirrored();
    const open = { mirror: 'https://harbor.test:5002', path: project, caCertificate };
    await copyWorkerFiles({ registries: { 'registry.k8s.io': open } });
    expect(await afterCalls(START_SANDBOX)).toContain('has registry.k8s.io/pause:3.10\n');
  });

  test.each([
    ['another password', {}, { registry: 'wrong' }, /401 Unauthorized/],
    ["another proxy's password", {}, { proxy: 'wrong' }, /Proxy Authentication Required/],
    ['no CA', { caCertificate: undefined }, {}, /unknown authority/],
  ])('fails with %s', async (_, change, values, message) => {
    const registries = { 'harbor.test:5000': { ...harbor(), ...change } };
    await copyWorkerFiles({ registries }, { ...VALUES, ...values });
    const output = await afterCalls(pull('harbor.test:5000/k8s/app:1'));
    expect(output).toMatch(message);
    expect(output).not.toMatch(/^has /m);
  });
});
