// Real processes that are killed or run out of disk, and what real git then would commit.
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { buildSync } from 'esbuild';
import { runIsolated, scratchFolder } from '../../projenrc/programs/isolated';
import { codeBlocks, ROOT } from '../support/docs';
import { treeOf } from '../support/tree';

const APP = `const { App, Chart, ApiObject } = require('cdk8s');
const { Cluster } = require('${ROOT}/src');
const app = new App();
for (const name of ['prod', 'test']) {
  new Cluster(app, name, { kubernetesVersion: process.argv[2], controlPlane: [{ name: 'cp-1', address: '10.0.0.11' }] });
}
new ApiObject(new Chart(app, 'other'), 'a', { apiVersion: 'v1', kind: 'ConfigMap' });
try { app.synth(); } catch (error) { console.error(error.message); process.exitCode = 1; }`;
const [OLD, NEW] = ['1.36.6', '1.36.7'];

const scratch = scratchFolder();
const project = path.join(scratch, 'project');
const [app, cli] = ['app.js', 'src/cli/bin.js'].map((name) => path.join(scratch, name));
const inProject = (file: string) => path.join(project, file);
const git = (...args: string[]) => execFileSync('git', args, { cwd: project, encoding: 'utf8' });

/** Gives whether it ran to its end. */
function run(args: string[], killAt = 0): boolean {
  const { status, signal, stderr } = spawnSync(
    process.execPath,
    ['--require', `${ROOT}/test/support/kill-at.js`, ...args],
    { cwd: project, env: { ...process.env, KILL_AT: `${killAt}` }, encoding: 'utf8' },
  );
  expect(signal === 'SIGKILL' || status === 0 || stderr).toBe(true);
  return status === 0;
}

function stagedKeys(): string[] {
  const files = git('ls-files', '--others', '--exclude-standard').trim().split('\n');
  return files.filter((file) => fs.readFileSync(inProject(file), 'utf8').includes('PRIVATE KEY'));
}

beforeAll(() => {
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(scratch, 'node_modules'));
  const options = {
    bundle: true,
    platform: 'node',
    packages: 'external',
    logLevel: 'error',
  } as const;
  buildSync({ ...options, stdin: { contents: APP, resolveDir: ROOT }, outfile: app });
  buildSync({ ...options, entryPoints: [`${ROOT}/src/cli/bin.ts`], outfile: cli });
});

beforeEach(() => {
  fs.rmSync(project, { recursive: true, force: true });
  fs.mkdirSync(project);
  git('init', '--quiet');
  const ignore = /^printf .*\.gitignore$/m.exec(codeBlocks('docs/tutorial.md', 'sh').join(''))![0];
  execFileSync('sh', ['-c', ignore], { cwd: project });
  run([app, OLD]);
});

afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

test("a synthesis that is killed leaves no cluster's folder half written, and loses no file of the user's", () => {
  fs.writeFileSync(inProject('dist/prod/NOTES.md'), 'mine');
  const before = treeOf(inProject('dist/prod'));
  run([app, NEW]);
  const after = treeOf(inProject('dist/prod'));
  expect(after['NOTES.md']).toBe('mine');

  let killAt = 0;
  for (let hasEnded = false; !hasEnded;) {
    run([app, OLD]);
    expect(treeOf(inProject('dist/prod'))).toEqual(before);
    hasEnded = run([app, NEW], ++killAt);
    // Between two renames the folder is absent, and the next run brings it back.
    if (fs.existsSync(inProject('dist/prod'))) {
      expect([before, after]).toContainEqual(treeOf(inProject('dist/prod')));
    }
    expect(git('status', '--short', '--untracked-files=all')).not.toContain('.synthesizing');
  }
  expect(killAt).toBeGreaterThan(5);
}, 300_000);

test('a full disk leaves the old output as it was, and the message names the file', () => {
  const script = `mv dist old; mkdir dist
    mount -t tmpfs -o size=$(($(du -sk old | cut -f 1) + 40))k disk dist
    cp -a old/. dist
    ! ${process.execPath} ${app} ${NEW}
    diff -r old dist`;
  const { status, output } = runIsolated('unshare', ['--mount', 'sh', '-ec', script], {
    cwd: project,
  });

  expect(output).toMatch(
    /^dist\/(prod|test)\/\S+: this could not be written \(ENOSPC: no space left on device\)/,
  );
  expect(status).toBe(0);
});

test('wherever secrets and a first render are killed, git stages no key', () => {
  const secrets = ['secrets/prod.secrets.yaml', 'secrets/test.secrets.yaml'];
  for (const file of secrets) {
    const create = [cli, 'secrets', `dist/${path.basename(file, '.secrets.yaml')}`, '--out', file];
    for (let killAt = 1; !fs.existsSync(inProject(file)); killAt++) {
      run(create, killAt);
      expect(stagedKeys()).toEqual([]);
    }
  }
  expect(JSON.stringify(treeOf(inProject('secrets')))).toContain('.draft-');

  for (const killAt of [1, 2, 20, 0]) {
    fs.rmSync(inProject('out'), { recursive: true, force: true });
    expect(run([cli, 'render', 'dist', '--secrets', 'secrets', '--out', 'out'], killAt)).toBe(
      killAt === 0,
    );
    expect(JSON.stringify(treeOf(inProject('out')))).toContain('PRIVATE KEY');
    expect(stagedKeys()).toEqual([]);
  }
}, 300_000);

test('secrets says when git would stage its file, and an encrypted file is not ignored', () => {
  const create = (file: string) =>
    execFileSync(process.execPath, [cli, 'secrets', 'dist/prod', '--out', file], {
      cwd: project,
    }).toString();
  expect(create('secrets/prod.yaml')).toContain('git does not ignore secrets/prod.yaml');
  expect(create('prod.secrets.yaml')).not.toContain('git does not ignore');

  const [, encrypted] = /sops --encrypt .*--output (\S+)/.exec(
    codeBlocks('docs/guides/secrets.md', 'sh').join(''),
  )!;
  expect(spawnSync('git', ['check-ignore', encrypted], { cwd: project }).status).toBe(1);
}, 60_000);
