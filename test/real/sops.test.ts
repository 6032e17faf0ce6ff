import * as path from 'node:path';
import { condaBin, unpackedDebian } from '../../projenrc/programs/install';
import { runIsolated } from '../../projenrc/programs/isolated';
import { cli, Project } from '../support/project';

test('SOPS encrypts the secrets file, and what it decrypts renders the same bytes', async () => {
  const project = new Project();
  const run = (program: string, ...args: string[]): string => {
    const env = { SOPS_AGE_KEY_FILE: project.path('age.key'), HOME: project.root };
    const result = runIsolated(program, args, { cwd: project.root, env });
    expect(result).toMatchObject({ status: 0 });
    return result.stdout;
  };
  try {
    const sops = path.join(condaBin('go-sops=3.13.1'), 'sops');
    const keygen = path.join(unpackedDebian(['age']), 'usr/bin/age-keygen');
    run(keygen, '-o', 'age.key');
    const recipient = run(keygen, '-y', 'age.key').trim();
    project.synth();
    await project.secrets();
    project.write(
      'secrets.yaml',
      project.read('secrets.yaml').replace('Token: ""', "Token: '007'"),
    );
    expect((await project.render()).code).toBe(0);

    run(sops, '--encrypt', '--age', recipient, '--in-place', 'secrets.yaml');
    expect(project.read('secrets.yaml')).not.toContain('PRIVATE KEY');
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
  } finally {
    project.remove();
  }
}, 600_000);
