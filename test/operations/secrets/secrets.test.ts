import { generateKeyPairSync } from 'node:crypto';
import { load } from 'js-yaml';
import { toYaml } from '../../../src/core/yaml';
import { SECRET } from '../../../src/model/placeholder';
import { cli, Project } from '../../support/project';

jest.setTimeout(60_000);

let project: Project;
beforeEach(() => {
  project = new Project();
  project.synth();
});
afterEach(() => {
  project.remove();
  jest.restoreAllMocks();
});

describe('a new file', () => {
  test('is private, holds all that the cluster names, and is never replaced', async () => {
    project.synth((add, assembly) => {
      assembly.values.cloudToken = 'Two\nlines: of text';
      add('cp', '/more', [{ key: SECRET.encryptionKey('key.2'), own: SECRET.value('true') }]);
    });
    const { code, output } = await project.secrets();
    const secrets = project.yaml('secrets.yaml');
    const pair = {
      crt: expect.stringMatching(/^-----BEGIN CERT/),
      key: expect.stringMatching(/^-----BEGIN PRIV/),
    };
    const aesKey = expect.stringMatching(/^[\w+/]{43}=$/);
    expect([code, project.mode('secrets.yaml')]).toEqual([0, '600']);
    expect(secrets).toEqual({
      formatVersion: 1,
      cluster: 'prod',
      values: { cloudToken: '', true: '' },
      bootstrapToken: expect.stringMatching(/^[a-z0-9]{6}\.[a-z0-9]{16}$/),
      certificateKey: expect.stringMatching(/^[\da-f]{64}$/),
      encryptionKeys: { key1: aesKey, 'key.2': aesKey },
      serviceAccountKey: pair.key,
      ca: { cluster: pair, etcd: pair, frontProxy: pair },
      certificates: { seed: expect.any(String), issuedAt: expect.any(String), validDays: 365 },
    });
    expect(secrets.ca.cluster.key).not.toBe(secrets.ca.etcd.key);
    expect(output.replace(project.root, '')).toBe(
      'Created /secrets.yaml. Keep a copy, and never commit it unencrypted.\nBefore render, fill in under "values": cloudToken, true.\n',
    );

    expect(await project.secrets()).toMatchObject({
      code: 1,
      output: expect.stringContaining('exists'),
    });
    expect((await project.secrets('--renew-token', '--ca-cert', 'ca.crt')).code).toBe(1);
    expect(project.yaml('secrets.yaml')).toEqual(secrets);
  });

  test.each(['dist/s.yaml', 'dist/prod/new/s.yaml', 'link/s.yaml', 'dangling'])(
    'is refused at %s, inside dist',
    async (out) => {
      project.link('link', 'dist/prod/hosts');
      project.link('dangling', 'dist/s.yaml');
      const before = project.tree('dist');
      const ran = await cli(['secrets', project.path('dist/prod'), '--out', project.path(out)]);
      expect(ran).toMatchObject({ code: 1, output: expect.stringContaining('lies inside') });
      expect(project.tree('dist')).toEqual(before);
    },
  );

  test('is for one cluster, and is not made by an edit', async () => {
    project.synth(undefined, 'other');
    const fleet = await cli(['secrets', project.path('dist'), '--out', project.path('s.yaml')]);
    expect(fleet).toMatchObject({ code: 2, output: expect.stringContaining('Name one') });
    expect((await project.secrets('--renew-token')).output).toContain('no such file to change');
  });
});

describe('an existing CA', () => {
  let ca: any;
  const flags = (text: string) =>
    text.split(' ').map((word) => (word.startsWith('--') ? word : project.path(word)));
  beforeEach(() => {
    project.useSecrets((secrets) => (ca = secrets.ca), 'source.yaml');
    project.write('both.pem', `${ca.cluster.key}${ca.cluster.crt}`.replaceAll('\n', '\r\n'));
    project.write('etcd.crt', ca.etcd.crt);
    project.write('etcd.key', ca.etcd.key);
  });

  test('is taken, and a key in the same file stays out of the certificate', async () => {
    await project.secrets(
      ...flags(
        '--ca-cert both.pem --ca-key both.pem --etcd-ca-cert etcd.crt --etcd-ca-key etcd.key',
      ),
    );
    expect(project.yaml('secrets.yaml').ca).toEqual({ ...ca, frontProxy: expect.anything() });
  });

  test.each([
    ['--ca-cert both.pem --ca-key etcd.key', 'not the key of'],
    ['--ca-cert etcd.key --ca-key etcd.key', 'not a certificate'],
    ['--ca-cert etcd.crt --ca-key etcd.crt', 'not a private key'],
    ['--ca-cert etcd.crt --ca-key locked.key', 'has a passphrase'],
    ['--ca-cert etcd.crt --ca-key ed25519.key', 'kind of key'],
    ['--ca-cert none --ca-key etcd.key', 'no such file'],
    ['--etcd-ca-cert etcd.crt', 'Add --etcd-ca-key'],
    ['--ca-key etcd.key', 'needs --ca-cert'],
  ])('is refused with %s', async (args, message) => {
    const { privateKey } = generateKeyPairSync('ed25519');
    const pem = { type: 'pkcs8', format: 'pem' } as const;
    project.write('ed25519.key', privateKey.export(pem));
    project.write(
      'locked.key',
      privateKey.export({ ...pem, cipher: 'aes-128-cbc', passphrase: 'x' }),
    );
    const ran = await project.secrets(...flags(args));
    expect(ran).toMatchObject({ code: 2, output: expect.stringContaining(message) });
    expect(project.tree()).not.toHaveProperty(['secrets.yaml']);
  });

  test('is all that a running cluster knows of the new file', async () => {
    project.synth((_, assembly) => assembly.addFacts({ initialized: true }));
    const { output } = await project.secrets(...flags('--ca-cert both.pem --ca-key both.pem'));
    expect(output).toContain('new in this file: the etcd CA, the encryption keys.');
    expect(output).toContain('run this again with --fetch-keys');
    expect(project.read('secrets.yaml')).not.toMatch(/serviceAccountKey|frontProxy/);
  });

  test('is refused once it has expired', async () => {
    jest.spyOn(Date, 'now').mockReturnValue(Date.parse('2200-01-01'));
    const ran = await project.secrets(...flags('--ca-cert etcd.crt --ca-key etcd.key'));
    expect(ran).toMatchObject({ code: 1, output: expect.stringContaining('expired on') });
  });
});

describe('an edit', () => {
  const ALL = ['--renew-token', '--add-encryption-key', 'key2', '--renew-certificates'];
  beforeEach(() => project.useSecrets((secrets) => (secrets.certificates.validDays = 90)));

  test.each([2, 4])('keeps every other line, indented by %d', async (width) => {
    const before = `---\n${project.read('secrets.yaml')}\n# mine\nextra: [007, 1e3] # too\n`
      .replace(/^bootstrapToken.*/m, '$& # why')
      .replace(/^ +/gm, (indent) => ' '.repeat((indent.length * width) / 2));
    project.write('secrets.yaml', before);
    expect((await project.secrets(...ALL)).code).toBe(0);
    const after = project.read('secrets.yaml');
    const onlyIn = (a: string, b: string) =>
      a
        .split('\n')
        .flatMap((line) => (b.split('\n').includes(line) ? [] : line.trim().split(':')[0]));
    expect(onlyIn(before, after)).toEqual(['bootstrapToken', 'seed', 'issuedAt']);
    expect(onlyIn(after, before)).toEqual(['bootstrapToken', 'key2', 'seed', 'issuedAt']);
    expect(after).toMatch(/^bootstrapToken: \S+ # why$/m);
    expect(project.mode('secrets.yaml')).toBe('600');
  });

  test('keeps the data of a file in another layout', async () => {
    const { values, ca, encryptionKeys } = project.yaml('secrets.yaml');
    project.write('secrets.yaml', JSON.stringify(project.yaml('secrets.yaml')));
    await project.secrets(...ALL);
    expect(project.yaml('secrets.yaml')).toMatchObject({
      values,
      ca,
      encryptionKeys: { ...encryptionKeys, key2: expect.any(String) },
    });
    expect((await project.render()).code).toBe(0);
  });

  test('adds the parts that a file lacks', async () => {
    const { formatVersion, cluster, ca, values, certificateKey } = project.yaml('secrets.yaml');
    project.write('secrets.yaml', toYaml({ formatVersion, cluster, ca, values, certificateKey }));
    expect((await project.render()).output).toMatch(/--renew-token[^]*-key key1[^]*--issue-cert/);
    await project.secrets('--renew-token', '--add-encryption-key', 'key1', '--issue-certificates');
    expect((await project.render()).code).toBe(0);
  });

  test.each([
    [['--renew-token', '--add-encryption-key', 'key1'], 1, 'already has'],
    [['--renew-token', '--add-encryption-key', 'a b'], 2, 'cannot be "a b"'],
    [['--issue-certificates'], 0, 'No certificate is missing'],
  ])('changes nothing with %j', async (args, code, message) => {
    const before = project.tree();
    expect(await project.secrets(...args)).toEqual({
      code,
      output: expect.stringContaining(message),
    });
    expect(project.tree()).toEqual(before);
  });
});

describe('a bad file', () => {
  const HEAD = 'formatVersion: 1\ncluster: prod\n';

  test.each<[string | Buffer, number, string]>([
    ['# nothing\n', 2, 'this is empty'],
    ['hunter2', 2, 'not a secrets file'],
    ['formatVersion: 2', 2, 'Upgrade cdk8s-kubeadm'],
    ['formatVersion: 1\ncluster: staging', 1, 'of "staging", not of "prod"'],
    [`${HEAD}---\n${HEAD}`, 2, 'here twice'],
    ['formatVersion: ENC[AES256_GCM,data:x]\nsops: {mac: x}', 2, 'still encrypted'],
    [`${HEAD}values:\n  a: ENC[AES256_GCM,data:hunter2]`, 2, 'values.a is still encrypted'],
    [`${HEAD}values:\n  a: hunter2: x`, 2, 'secrets.yaml:4: this is not plain YAML'],
    ...['*hunter2', '!hunter2 x', '&hunter2 x', '"hunter2\\q"', '@hunter2'].map(
      (value): [string, number, string] => [`${HEAD}values:\n  a: ${value}`, 2, ':4: this is not'],
    ),
    [`${HEAD}values:\n  a: hunter2\n  a: x`, 2, ':5: this key is there twice'],
    [`${HEAD}values:\n  a: {hunter2}`, 2, 'values.a must be text'],
    [`${HEAD}values:\n  a: "\\ud800hunter2"`, 2, 'values.a must be text'],
    [`${HEAD}values:\n  a:hunter2`, 2, 'values must be a mapping'],
    [`${HEAD}bootstrapToken: hunter2`, 2, 'bootstrapToken must be'],
    [`${HEAD}certificateKey: hunter2`, 2, 'certificateKey must be'],
    [`${HEAD}encryptionKeys: {a: hunter2}`, 2, 'encryptionKeys.a must be'],
    [`${HEAD}ca: {etcd: {crt: hunter2}}`, 2, '(ca.etcd.crt): this is not a certificate'],
    [`${HEAD}ca: {frontProxy: {key: hunter2}}`, 2, 'ca.frontProxy.crt is missing'],
    [`${HEAD}serviceAccountKey: hunter2`, 2, '(serviceAccountKey): this is not a private key'],
    [`${HEAD}certificates: {validDays: 1}`, 2, 'certificates.seed is missing'],
    [Buffer.from(`${HEAD}values: {a: hunter2é}`, 'latin1'), 2, 'not UTF-8'],
  ])('is explained without its content: %j', async (text, code, message) => {
    project.write('secrets.yaml', text);
    const before = project.tree();
    for (const ran of [await project.render(), await project.secrets('--renew-token')]) {
      expect(ran).toEqual({ code, output: expect.stringContaining(message) });
      expect(ran.output).not.toContain('hunter2');
    }
    expect(project.tree()).toEqual(before);
  });
});

test.each([
  ['007', '007'],
  ['1e3', '1e3'],
  ['12345678901234567890.10', '12345678901234567890.10'],
  ['no', 'no'],
  ['2030-01-01', '2030-01-01'],
  [`'it''s "$(x)" %s $& # é😀'`, `it's "$(x)" %s $& # é😀`],
  ['|\n    one\n\n     # two', 'one\n\n # two\n'],
  ['<secret:ca.cluster.key>', '<secret:ca.cluster.key>'],
])('the value typed as %j arrives intact, also after an edit', async (typed, value) => {
  project.useSecrets();
  project.write(
    'secrets.yaml',
    project.read('secrets.yaml').replace('the-cloud-token', () => typed),
  );
  await project.secrets('--renew-token');
  await project.render();
  expect(project.read('out/hosts/cp/etc/token')).toBe(value);
  expect(load(project.read('out/hosts/cp/etc/secret.yaml'))).toEqual({
    stringData: { token: value },
  });
});
