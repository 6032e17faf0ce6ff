import * as path from 'node:path';
import { condaBin, unpackedDebian } from '../../projenrc/programs/install';
import { runIsolated } from '../../projenrc/programs/isolated';
import { terminalIo } from '../../src/cli/command';
import { openSecrets } from '../../src/operations/render/source';
import { sharedKeysOf } from '../../src/operations/secrets/shared-keys';
import { cli, Project } from '../support/project';

jest.setTimeout(600_000);

let project: Project;
let sops: string;
let keygen: string;

function run(program: string, ...args: string[]): string {
  const env = { SOPS_AGE_KEY_FILE: project.path('age.key'), HOME: project.root };
  const result = runIsolated(program, args, { cwd: project.root, env });
  expect(result).toMatchObject({ status: 0 });
  return result.stdout;
}

function encrypt(): void {
  const recipient = run(keygen, '-y', 'age.key').trim();
  run(sops, '--encrypt', '--age', recipient, '--in-place', 'secrets.yaml');
  expect(project.read('secrets.yaml')).not.toContain('PRIVATE KEY');
}

beforeEach(async () => {
  sops = path.join(condaBin('go-sops=3.13.1'), 'sops');
  keygen = path.join(unpackedDebian(['age']), 'usr/bin/age-keygen');
  project = new Project();
  run(keygen, '-o', 'age.key');
  project.synth();
  await project.secrets();
  project.write('secrets.yaml', project.read('secrets.yaml').replace('Token: ""', "Token: '007'"));
});
afterEach(() => {
  jest.restoreAllMocks();
  project.remove();
});

test('SOPS encrypts the secrets file, and what it decrypts renders the same bytes', async () => {
  expect((await project.render()).code).toBe(0);

  encrypt();
  expect((await project.render()).output).toContain('still encrypted with SOPS');
  const args = [
    'render',
    project.path('dist/prod'),
    '--secrets',
    '-',
    '--out',
    project.path('out'),
  ];
  const piped = await cli(args, run(sops, '--decrypt', 'secrets.yaml'));
  expect(piped.output).toContain(': 0 files changed');

  run(sops, '--decrypt', '--in-place', 'secrets.yaml');
  expect((await project.secrets('--add-encryption-key', 'key2')).code).toBe(0);
  expect((await project.render()).output).toContain(': 0 files changed');
});

describe('a command that decrypts', () => {
  const open = async (source: string) =>
    (await openSecrets(project.path(source), terminalIo(), { decrypts: true }))('prod');

  beforeEach(() => {
    jest.replaceProperty(process, 'env', {
      PATH: path.dirname(sops),
      HOME: project.root,
      SOPS_AGE_KEY_FILE: project.path('age.key'),
    });
  });

  test('reads the same secrets, under any name or from a folder, and writes nothing', async () => {
    const plain = await open('secrets.yaml');
    encrypt();
    project.write('prod.enc', project.read('secrets.yaml'));
    project.write('all/prod.yaml', project.read('secrets.yaml'));
    const before = project.tree();
    for (const source of ['secrets.yaml', 'prod.enc', 'all']) {
      const secrets = await open(source);
      expect(sharedKeysOf(secrets)).toEqual(sharedKeysOf(plain));
      expect(secrets.values.get('cloudToken')).toBe('007');
      expect(secrets.certificateSeed).toEqual(plain.certificateSeed);
    }
    expect(project.tree()).toEqual(before);
  });

  test('says that the key is wrong', async () => {
    encrypt();
    project.remove('age.key');
    run(keygen, '-o', 'age.key');
    await expect(open('secrets.yaml')).rejects.toThrow('none of your keys opens it');
  });

  test('says that the file was edited', async () => {
    encrypt();
    project.write('secrets.yaml', project.read('secrets.yaml').replace(/^certificateKey.*\n/m, ''));
    await expect(open('secrets.yaml')).rejects.toThrow('changed after it was encrypted');
  });

  test('needs sops only for an encrypted file', async () => {
    process.env.PATH = project.path('none');
    await open('secrets.yaml');
    encrypt();
    await expect(open('secrets.yaml')).rejects.toThrow('sops is not on the PATH');
  });
});
