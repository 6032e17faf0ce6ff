// apply, status and restore, as far as they get without a host.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { Connections } from '../../../src/operations/remote/connections';
import { cli, FIXTURES, Project } from '../../support/project';
import { filesOf, worker } from '../plan/support';

const mockProject = new Project();
const project = mockProject;

// Children do not see changes to Jest's copy of process.env, so each is given its PATH here.
jest.mock('node:child_process', () => {
  const real = jest.requireActual('node:child_process');
  const confined = (start: any) => (program: string, args: string[], options: object) =>
    start(program, args, { ...options, env: { PATH: mockProject.path('bin') } });
  return { ...real, spawn: confined(real.spawn), spawnSync: confined(real.spawnSync) };
});

function sshSays(errors: string): void {
  const script = `[ "$1" != -V ] || exit 0\n: >${project.path('connected')}\necho '${errors}' >&2\nexit 255`;
  project.write('bin/ssh', `#!/bin/sh\n${script}\n`);
  fs.chmodSync(project.path('bin/ssh'), 0o755);
}

const hasConnected = () => fs.existsSync(project.path('connected'));

const PATHS: Record<string, string> = {
  PROD: project.path('dist/prod'),
  FLEET: path.join(FIXTURES, 'dist'),
  PARTS: path.join(FIXTURES, 'dist/alone'),
  SECRETS: project.path('secrets.yaml'),
  OTHERS: project.path('others.yaml'),
  ABSENT: project.path('absent'),
};
const run = (line: string) => cli(line.split(' ').map((word) => PATHS[word] ?? word));

beforeAll(async () => {
  // With no stand-in yet, there must be no ssh at all.
  await expect(Connections.during(async () => {})).rejects.toThrow('there is no ssh on PATH');
  const files = filesOf({ initialized: false, workers: [worker(1)] });
  Object.entries(files).forEach(([file, text]) => project.write(`dist/prod/${file}`, text));
  project.useSecrets();
  project.useSecrets((secrets) => (secrets.cluster = 'other'), 'others.yaml');
});
beforeEach(() => {
  project.remove('connected');
  sshSays('Connection timed out');
});
afterAll(() => project.remove());

const APPLY = 'apply PROD --secrets SECRETS';
const RESTORE = 'restore PROD --secrets SECRETS';

test.each<[string, number, string]>([
  ...['apply', 'restore', 'status'].flatMap((command): [string, number, string][] => [
    [`${command} FLEET --secrets SECRETS`, 2, 'several clusters'],
    [`${command} PARTS --secrets SECRETS`, 2, 'no Cluster'],
    [`${command} ABSENT --secrets SECRETS`, 2, PATHS.ABSENT],
  ]),
  ['apply PROD --yes', 2, '--secrets'],
  ['apply PROD --yes --secrets ABSENT', 2, 'no such file'],
  ['apply PROD --yes --secrets OTHERS', 1, 'not of "prod"'],
  [APPLY, 2, 'no terminal to ask on'],
  [`${APPLY} --yes --replace w-9`, 2, '--replace cannot be "w-9"'],
  [`${APPLY} --parallel 0`, 2, 'from 1 to 99999'],
  [`${APPLY} --timeout 1.5`, 2, 'from 1 to 99999'],
  [`${APPLY} --settle -1`, 2, 'whole number of seconds'],
  [`${APPLY} --drain-timeout 5m`, 2, 'from 1 to 99999'],
  [`${APPLY} --rollback --reboot`, 2, "cannot be used with option '--reboot'"],
  [`${APPLY} --rollback --replace w-1`, 2, "cannot be used with option '--replace"],
  [`${RESTORE} --snapshot SECRETS`, 2, 'no terminal to ask on'],
  [`${RESTORE} --yes`, 2, '--snapshot must name a snapshot'],
  [`${RESTORE} --yes --snapshot SECRETS`, 2, 'is no snapshot of etcd'],
  [`${RESTORE} --parallel many`, 2, 'from 1 to 99999'],
  ['status PROD --format yaml', 2, 'text, json'],
  ['status PROD --secrets OTHERS', 1, 'not of "prod"'],
])('%s ends with %d before any connection', async (line, code, text) => {
  const ran = await run(line);
  expect(ran).toEqual({ code, output: expect.stringContaining(text) });
  expect(ran.output).not.toMatch(/internal error|^\s+at /m);
  expect(hasConnected()).toBe(false);
});

test.each([
  ['Connection timed out', /cp-1 \(10\.0\.0\.11\) does not answer.*only while every host answers/s],
  ['Permission denied (publickey).', /w-1 \(10\.0\.1\.1\): it does not let root log in/],
])('apply creates nothing when ssh says %j', async (errors, expected) => {
  sshSays(errors);
  expect(await run(`${APPLY} --yes`)).toEqual({ code: 2, output: expect.stringMatching(expected) });
  expect(hasConnected()).toBe(true);
});

test('status reports each host that does not answer', async () => {
  const { code, output } = await run('status PROD --format json');
  const { ok, problems } = JSON.parse(output);
  expect([code, ok]).toEqual([1, false]);
  expect(problems.map(({ host }: any) => host)).toEqual(
    expect.arrayContaining(['cp-1', 'cp-2', 'cp-3', 'w-1']),
  );
});
