import { spawn } from 'node:child_process';
import { createPrivateKey, X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { requireClusters } from '../../../src/model/load/cluster-folder';
import { filesOnDisk } from '../../../src/model/load/file-set';
import { folderId } from '../../../src/model/load/folder-id';
import { SECRET } from '../../../src/model/placeholder';
import { cli, Customize, Project, Ran } from '../../support/project';

jest.setTimeout(60_000);
const DAY = 24 * 60 * 60 * 1000;

let project: Project;
beforeEach(() => {
  project = new Project();
  project.synth();
  project.useSecrets();
});
afterEach(() => {
  project.remove();
  jest.restoreAllMocks();
});

async function expectRefusal(run: () => Promise<Ran>, message: string | RegExp, code = 1) {
  const before = project.tree();
  const ran = await run();
  expect(ran.output).toMatch(message);
  expect(ran.code).toBe(code);
  expect(project.tree()).toStrictEqual(before);
}

function render(dist: string, secrets: string, out: string, ...args: string[]): Promise<Ran> {
  const where = ['--secrets', project.path(secrets), '--out', project.path(out)];
  return cli(['render', project.path(dist), ...where, ...args]);
}

function userDataFiles(host: string): Record<string, string> {
  const entries = project.yaml(`out/cloud-init/${host}.yaml`).write_files;
  return Object.fromEntries(
    entries.map(({ path, content, encoding }: any) => [
      path.slice(1),
      encoding ? gunzipSync(Buffer.from(content, 'base64')).toString() : content,
    ]),
  );
}

describe('filling', () => {
  test('replaces placeholders, and gives each host only what it names', async () => {
    const { output } = await project.render();
    const {
      bootstrapToken: token,
      certificateKey,
      encryptionKeys,
      ca,
      certificates,
    } = project.yaml('secrets.yaml');
    expect(loadAll(project.read('out/hosts/cp/etc/init.yaml'))).toEqual([
      { token, certificateKey },
      { key: encryptionKeys.key1 },
    ]);
    expect(project.yaml('out/hosts/pool/etc/join.yaml')).toEqual({
      token,
      hashes: [expect.stringMatching(/^sha256:[\da-f]{64}$/)],
      note: `not ${token}`,
    });
    const holders = (secret: string) =>
      ['cp', 'etcd', 'pool'].filter((host) =>
        JSON.stringify([project.tree(`out/hosts/${host}`), userDataFiles(host)]).includes(secret),
      );
    const [clusterKey, etcdKey] = [ca.cluster, ca.etcd].map(({ key }) => key.split('\n')[8]);
    const secrets = [
      token,
      certificateKey,
      clusterKey,
      etcdKey,
      certificates.seed,
      'the-cloud-token',
    ];
    expect(secrets.map(holders)).toEqual([['cp', 'pool'], ['cp'], ['cp'], [], [], ['cp']]);
    expect(output).toBe(
      `Rendered 3 hosts of "prod" into ${project.path('out')}: 17 files changed.\n`,
    );
  });

  test.each([0o000, 0o077])('sets the modes whatever the umask (%d)', async (umask) => {
    const earlier = process.umask(umask);
    await project.render().finally(() => process.umask(earlier));
    const modes = {
      '': '700',
      hosts: '700',
      'cloud-init': '700',
      'cloud-init/cp.yaml': '600',
      'hosts/cp/etc': '755',
      'hosts/cp/pki/ca.key': '600',
      'hosts/cp/pki/ca.crt': '644',
      'hosts/cp/usr/local/sbin/bootstrap-node.sh': '755',
    };
    expect(Object.keys(modes).map((file) => project.mode(`out/${file}`))).toEqual(
      Object.values(modes),
    );
  });

  test('carries any text into files, YAML and user data', async () => {
    const unit = fc.constantFrom(...'\n\r\t\0 "\'\\#:-$%|é😀\u0085\u2028\ufeffa0', '...', '---');
    const property = fc.asyncProperty(fc.string({ unit, minLength: 1 }), async (value) => {
      project.useSecrets((secrets) => (secrets.values.cloudToken = value));
      expect((await project.render('--host', 'cp')).code).toBe(0);
      expect(project.read('out/hosts/cp/etc/token')).toBe(value);
      expect(project.yaml('out/hosts/cp/etc/secret.yaml').stringData.token).toBe(value);
      expect(userDataFiles('cp')).toEqual(project.tree('out/hosts/cp'));
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test("keeps a user's CRLF, but not that of a checkout", async () => {
    project.synth((add) => add('pool', '/dos.txt', '\ufeffa\r\n'));
    await project.render();
    expect(project.read('out/hosts/pool/dos.txt')).toBe('\ufeffa\r\n');

    project.synth();
    await project.render();
    for (const [file, text] of Object.entries(project.tree('dist'))) {
      if (text !== undefined) {
        project.write(`dist/${file}`, text.replaceAll('\n', '\r\n'));
      }
    }
    expect((await project.render()).output).toContain(': 0 files changed');
  });

  test('reads standard input, and gives the same bytes again', async () => {
    await project.render();
    const args = [
      'render',
      project.path('dist/prod'),
      '--secrets',
      '-',
      '--out',
      project.path('b'),
    ];
    await cli(args, project.read('secrets.yaml'));
    expect(project.tree('b')).toEqual(project.tree('out'));
  });

  test('gives the same bytes after another tool has rewritten its input', async () => {
    const issuedAt = (time: string) => (secrets: any) =>
      Object.assign(secrets.certificates, { issuedAt: time, validDays: 99_999 });
    project.useSecrets(issuedAt('2026-12-25T04:00:00Z'));
    await project.render();
    project.useSecrets(issuedAt('2026-12-25 05:00:00+0100'));
    const record = project.yaml('dist/prod/cluster.json');
    record.hosts.cp.files = Object.fromEntries(Object.entries(record.hosts.cp.files).reverse());
    project.write('dist/prod/cluster.json', JSON.stringify(record));
    expect((await project.render()).output).toContain(': 0 files changed');
  });

  test('names everything that is missing, for the hosts that need it', async () => {
    project.useSecrets((secrets) => {
      secrets.values.cloudToken = null;
      delete secrets.ca.cluster.key;
    });
    const both =
      /values.cloudToken is missing.*The token of the cloud.\n.*ca.cluster.key is missing/;
    await expectRefusal(() => project.render(), both);
    expect((await project.render('--host', 'pool')).code).toBe(0);
  });

  test.each<[string, number, Customize]>([
    ['only a control plane', 1, (add) => add('pool', '/k', SECRET.authority('cluster', 'key'))],
    [
      'only a control plane',
      1,
      (add) => add('etcd', '/k', [{ k: SECRET.authority('etcd', 'key') }]),
    ],
    ['only a control plane', 1, (add) => add('roleless', '/k', SECRET.certificateKey)],
    [
      '"constructor", which is not listed',
      2,
      (add) => add('cp', '/k', SECRET.certificate('constructor', 'key')),
    ],
    ['values.constructor is missing', 1, (add) => add('cp', '/k', SECRET.value('constructor'))],
  ])('refuses: %s', async (message, code, customize) => {
    project.synth(customize);
    await expectRefusal(() => project.render(), message, code);
  });

  test('refuses a damaged dist and an unknown host', async () => {
    await expectRefusal(() => project.render('--host', 'x'), 'Use one of: cp, pool, etcd.', 2);
    project.write('dist/prod/hosts/pool/etc/join.yaml', 'a: b');
    await expectRefusal(() => project.render(), 'lost its placeholders', 2);
    project.remove('dist/prod/hosts/cp/pki/ca.key');
    await expectRefusal(() => project.render(), 'ca.key: this file is missing', 2);
  });
});

describe('user data', () => {
  test('is written only where dist has it', async () => {
    project.remove('dist/prod/cloud-init/cp.yaml');
    await project.render();
    expect(Object.keys(project.tree('out/cloud-init'))).toEqual(['etcd.yaml', 'pool.yaml']);
  });

  test('is compressed to fit the limit, or refused', async () => {
    project.synth((_, assembly) => assembly.addFacts({ userDataLimit: 16_000 }));
    project.useSecrets((secrets) => (secrets.values.cloudToken = 'x'.repeat(20_000)));
    await project.render();
    expect(project.read('out/cloud-init/cp.yaml').length).toBeLessThanOrEqual(16_000);
    expect(userDataFiles('cp')).toEqual(project.tree('out/hosts/cp'));

    const noise = Array.from({ length: 2000 }, (_, index) => Math.sin(index)).join('');
    project.useSecrets((secrets) => (secrets.values.cloudToken = noise));
    await expectRefusal(() => project.render(), /cp.yaml: with its secrets.*limit is 16000/);
  });
});

describe('certificates', () => {
  const member = () =>
    ['crt', 'key'].map((part) => project.read(`out/hosts/etcd/pki/member.${part}`));

  test('change on renewal and at no other edit', async () => {
    await project.render();
    const first = member();
    await project.secrets('--renew-token', '--add-encryption-key', 'key2');
    project.synth((_, { hosts }) =>
      hosts
        .get('etcd')!
        .derive(({ certificates }) => delete (certificates.client as any).organizations),
    );
    await project.render();
    expect(member()).toEqual(first);

    jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 100 * DAY);
    await project.secrets('--renew-certificates');
    await project.render();
    const [before, after] = [first, member()].map(([crt]) => new X509Certificate(crt));
    expect(Math.round((Date.parse(after.validTo) - Date.parse(before.validTo)) / DAY)).toBe(100);
    expect(after.checkPrivateKey(createPrivateKey(member()[1]))).toBe(true);
    expect(after.checkPrivateKey(createPrivateKey(first[1]))).toBe(false);
    expect(after.serialNumber).not.toBe(before.serialNumber);
  });

  test('get one warning near their end, and are refused after it', async () => {
    const now = Date.now();
    const clock = jest.spyOn(Date, 'now').mockReturnValue(now + 310 * DAY);
    const { code, output } = await project.render();
    expect([code, output.match(/^warning: .*expires on.*--renew-certificates/gm)?.length]).toEqual([
      0, 1,
    ]);
    clock.mockReturnValue(now + 366 * DAY);
    await expectRefusal(() => project.render(), /expired on.*--renew-certificates/);
  });

  test('do not outlast their CA', async () => {
    project.useSecrets((secrets) => (secrets.certificates.validDays = 99_999));
    await project.render();
    const ca = new X509Certificate(project.read('out/hosts/etcd/pki/ca.crt'));
    expect(new X509Certificate(member()[0]).validTo).toBe(ca.validTo);
  });
});

describe('the output folder', () => {
  test("loses stale files and keeps the user's", async () => {
    project.synth((add) => ['/a/b', '/c', '/d/e/f'].forEach((file) => add('old', file, 'x')));
    await project.render();
    project.write('out/hosts/old/d/mine', 'mine');
    project.synth((add) => ['/a', '/c/d'].forEach((file) => add('old', file, 'y')));
    await project.render();
    expect(project.tree('out/hosts/old')).toStrictEqual({
      a: 'y',
      c: undefined,
      'c/d': 'y',
      d: undefined,
      'd/mine': 'mine',
    });

    project.remove('out/hosts/old/d');
    project.synth();
    await project.render('--host', 'pool');
    await render('dist/prod', 'secrets.yaml', 'fresh');
    expect(project.tree('out')).toStrictEqual(project.tree('fresh'));
  });

  test('gets only the chosen hosts, and is mended where it differs', async () => {
    await project.render('--host', 'pool', '--host', 'etcd');
    expect(fs.readdirSync(project.path('out/hosts'))).toEqual(['etcd', 'pool']);
    fs.chmodSync(project.path('out/hosts/pool/etc/join.yaml'), 0o644);
    expect((await project.render('--host', 'pool')).output).toContain(': 1 file changed');
    expect(project.mode('out/hosts/pool/etc/join.yaml')).toBe('600');
  });

  test.each(['out', 'out/hosts', 'out/hosts/pool/etc/join.yaml', 'out/cloud-init/cp.yaml/x'])(
    "is refused where the user's %s is in the way",
    async (file) => {
      project.write(file, 'mine');
      await expectRefusal(() => project.render(), /in the way|not a folder/);
    },
  );

  test('is refused inside dist, also through a link', async () => {
    project.link('link', 'dist');
    for (const out of ['dist', 'dist/new/x', 'dist/prod', 'link/x']) {
      await expectRefusal(() => render('dist/prod', 'secrets.yaml', out), 'lies inside');
    }
    project.link('alias', 'dist/prod');
    await expectRefusal(() => render('alias', 'secrets.yaml', 'dist/x'), 'lies inside');
    await project.render();
    project.remove('out/hosts/cp');
    project.link('out/hosts/cp', 'dist/prod/hosts/cp');
    await expectRefusal(() => project.render(), 'hosts/cp is in the way');
  });

  test("is refused when it is another cluster's, or its list is damaged", async () => {
    await project.render();
    project.synth(undefined, 'other');
    project.useSecrets((secrets) => (secrets.cluster = 'other'), 'other.yaml');
    await expectRefusal(() => render('dist/other', 'other.yaml', 'out'), 'files of "prod"');
    project.write('out/.rendered.json', '{"cluster":"prod","files":["hosts/../../secrets.yaml"]}');
    await expectRefusal(() => project.render(), 'damaged', 2);
  });

  test('is shared with another run in turn, and cleared of an interrupted one', async () => {
    const other = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
    project.write('out/.rendering/pid', `${other.pid}`);
    project.write('out/.rendering/0', 'half written');
    let seenWhileWaiting: string[] = [];
    const kill = process.kill.bind(process);
    jest.spyOn(process, 'kill').mockImplementation((pid, signal) => {
      seenWhileWaiting = fs.readdirSync(project.path('out'));
      other.stdin.end();
      return kill(pid, signal);
    });
    expect((await project.render()).code).toBe(0);
    expect([other.exitCode, seenWhileWaiting]).toEqual([0, ['.rendering']]);
    expect(fs.readdirSync(project.path('out'))).toEqual([
      '.gitignore',
      '.rendered.json',
      'cloud-init',
      'hosts',
    ]);
  });

  test('stays as it was when the disk fills up', async () => {
    await project.render();
    await project.secrets('--renew-token');
    const write = fs.writeFileSync;
    for (const out of ['out', 'new/out']) {
      const full = Object.assign(new Error('ENOSPC'), { syscall: 'write' });
      const spy = jest
        .spyOn(fs, 'writeFileSync')
        .mockImplementationOnce(write)
        .mockImplementation(() => {
          throw full;
        });
      await expectRefusal(() => render('dist/prod', 'secrets.yaml', out), 'ENOSPC', 2);
      spy.mockRestore();
    }
  });
});

describe('a fleet', () => {
  const tokenOf = (cluster: string) => project.read(`out/${cluster}/hosts/cp/etc/token`);
  beforeEach(() => {
    project.synth(undefined, 'edge');
    for (const cluster of ['prod', 'edge']) {
      const own = { cluster, values: { cloudToken: `of ${cluster}` } };
      project.useSecrets((secrets) => Object.assign(secrets, own), `keys/${cluster}.yaml`);
    }
  });

  test('takes a folder of secrets files, and forgets a cluster that is gone', async () => {
    expect((await render('dist', 'keys', 'out')).output).toContain('6 hosts of 2 clusters');
    expect(['prod', 'edge'].map(tokenOf)).toEqual(['of prod', 'of edge']);
    fs.cpSync(project.path('out/edge'), project.path('out/copy'), { recursive: true });
    project.remove('dist/edge');
    await render('dist', 'keys', 'out');
    expect(fs.readdirSync(project.path('out'))).toEqual(['.gitignore', 'copy', 'prod']);
    expect(tokenOf('copy')).toBe('of edge');
  });

  test('takes one document for each cluster on standard input', async () => {
    const input = ['prod', 'edge'].map((name) => `---\n${project.read(`keys/${name}.yaml`)}`);
    await cli(
      ['render', project.path('dist'), '--secrets', '-', '--out', project.path('out')],
      input.join(''),
    );
    expect(['prod', 'edge'].map(tokenOf)).toEqual(['of prod', 'of edge']);
  });

  test('does not share a folder with a single cluster', async () => {
    await render('dist', 'keys', 'fleet');
    await render('dist/prod', 'keys', 'single');
    await expectRefusal(() => render('dist/prod', 'keys', 'fleet'), 'holds a fleet');
    await expectRefusal(() => render('dist', 'keys', 'single'), 'holds one cluster');
  });

  test('is written whole or not at all', async () => {
    project.write('keys/prod.yaml', project.read('keys/edge.yaml'));
    await expectRefusal(() => render('dist', 'keys', 'out'), 'of "edge", not of "prod"');
    project.remove('keys/prod.yaml');
    await expectRefusal(() => render('dist', 'keys', 'out'), 'file of "prod" is missing', 2);
  });
});

describe('--expect', () => {
  const currentId = () => folderId(requireClusters(filesOnDisk(project.path('dist/prod')))[0]);

  test('renders the folder that was planned, and no other', async () => {
    const id = currentId();
    project.synth();
    expect((await project.render('--expect', id)).code).toBe(0);
    project.synth((add) => add('cp', '/etc/new', 'text'));
    await expectRefusal(() => project.render('--expect', id), /no longer the folder.*Plan again/);
  });

  test('takes one cluster and a whole id', async () => {
    await expectRefusal(() => project.render('--expect', ''), 'the id cannot be ""', 2);
    project.synth(undefined, 'other');
    const fleet = () => render('dist', 'secrets.yaml', 'out', '--expect', currentId());
    await expectRefusal(fleet, '--expect is for one cluster', 2);
  });
});
