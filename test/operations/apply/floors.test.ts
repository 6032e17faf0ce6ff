import * as fs from 'node:fs';
import { converge } from '../../../src/operations/apply/converge';
import { ApplyOptions } from '../../../src/operations/apply/options';
import { Session } from '../../../src/operations/apply/session';
import { RenderedHosts } from '../../../src/operations/remote/rendered';
import { Project } from '../../support/project';
import { folderOf, SECRETS, surveyOf } from '../remote/support';

const mockProject = new Project();
const project = mockProject;

// The only ssh that the commands can find is the stand-in.
jest.mock('node:child_process', () => {
  const real = jest.requireActual('node:child_process');
  const spawn = (program: string, args: string[], options: object) =>
    real.spawn(program, args, { ...options, env: { PATH: mockProject.path('bin') } });
  return { ...real, spawn };
});

beforeAll(() => {
  // It runs the command here, with a folder for each host as its /sys/fs/cgroup.
  const command = `\${4//\\/sys\\/fs\\/cgroup/${project.path('hosts')}/$3}`;
  project.write('bin/ssh', `#!/bin/bash\nexec /bin/sh -c "${command}"\n`);
  fs.chmodSync(project.path('bin/ssh'), 0o755);
  fs.symlinkSync('/bin/bash', project.path('bin/bash'));
  for (const address of ['10.0.0.11', '10.0.0.12', '10.0.0.13', '10.0.1.1']) {
    project.write(`hosts/root@${address}/cgroup.controllers`, '');
  }
});
afterAll(() => project.remove());

async function applyUpgrade(confirm: () => Promise<boolean>): Promise<void> {
  const [old, wanted] = ['1.34.3', '1.35.6'].map((kubernetesVersion) =>
    folderOf({ kubernetesVersion }),
  );
  const options: ApplyOptions = { secrets: '', parallel: 1, timeout: 10, settle: 0 };
  const session = {
    secrets: SECRETS,
    options,
    connections: { options: [] },
    locks: { renew: async () => {} },
    log: { path: 'log', write: () => {}, masked: String },
    say: () => {},
    confirm,
  };
  const rendered = await RenderedHosts.of(wanted, SECRETS);
  await converge(session as unknown as Session, await surveyOf(wanted, [old]), rendered, options);
}

test('apply stops at a host on cgroup v1 before it asks, and goes on once that is mended', async () => {
  const confirm = jest.fn(async () => false);
  await expect(applyUpgrade(confirm)).rejects.toThrow(/w-2 has cgroup v1[^]*run apply again/);
  expect(confirm).not.toHaveBeenCalled();

  project.write('hosts/root@10.0.1.2/cgroup.controllers', '');
  await applyUpgrade(confirm);
  expect(confirm).toHaveBeenCalled();
});
