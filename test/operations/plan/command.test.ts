import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { App } from 'cdk8s';
import { folderId } from '../../../src/model/load/folder-id';
import { openCluster } from '../../../src/operations/remote/cluster';
import { cli } from '../../support/project';
import { addCluster, Description } from './support';

const DIST = path.join(__dirname, '../../../dist');
const FLAG = { apiServer: { extraArgs: { 'request-timeout': '90s' } } };

let root: string;
beforeEach(() => (root = fs.mkdtempSync(path.join(os.tmpdir(), 'plan é '))));
afterEach(() => fs.rmSync(root, { recursive: true }));

function synth(folder: string, clusters: Record<string, Description>): string {
  const outdir = path.join(root, folder);
  fs.rmSync(outdir, { recursive: true, force: true });
  const app = new App({ outdir });
  Object.entries(clusters).forEach(([name, description]) => addCluster(app, name, description));
  app.synth();
  return outdir;
}

function commit(): void {
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, stdio: 'ignore' });
  git('init');
  git('add', '--all');
  git(
    '-c',
    'user.name=t',
    '-c',
    'user.email=t@example.com',
    '-c',
    'commit.gpgsign=false',
    'commit',
    '--allow-empty',
    '-m',
    'x',
  );
}

async function json(...args: string[]): Promise<any> {
  const { code, output } = await cli(['plan', ...args, '--format', 'json']);
  return { code, ...JSON.parse(output) };
}

test('a tree planned against itself gives no step', async () => {
  expect(await json(DIST, DIST)).toMatchObject({ code: 0, steps: [], refusals: [], changes: [] });
  expect(await cli(['plan', `${DIST}/hetzner`, `${DIST}/hetzner`])).toEqual({
    code: 0,
    output: 'No changes.\n',
  });
});

test('a fleet has added, removed, changed and refused clusters, and other files', async () => {
  const before = synth('old', { a: {}, b: {}, c: {}, gone: {} });
  const after = synth('new', { a: {}, b: FLAG, c: { dnsDomain: 'x.local' }, fresh: {} });
  fs.writeFileSync(path.join(after, 'stray.txt'), 'x');
  const plan = await json(before, after, '--secrets', 'my secrets');
  expect(plan.code).toBe(1);
  expect(plan.clusters.map(({ status }: any) => status)).toEqual([
    'unchanged',
    'changed',
    'changed',
    'added',
    'removed',
  ]);
  expect(plan.refusals).toMatchObject([{ cluster: 'c', id: 'dns-domain' }]);
  expect(new Set(plan.steps.map(({ cluster }: any) => cluster))).toEqual(new Set(['b']));
  const id = folderId(openCluster(`${after}/b`));
  expect(plan.steps[0].commands[0]).toBe(
    `npx cdk8s-kubeadm render '${after}/b' --secrets 'my secrets/b.yaml' --out rendered/b --expect ${id}`,
  );
  expect(plan.notUnderstood).toMatchObject([{ cluster: null, subject: 'stray.txt' }]);
  expect((await json(before, `${after}/b`)).clusters).toEqual([{ name: 'b', status: 'changed' }]);
});

test('OLD may be a git revision, with or without a path', async () => {
  commit();
  const dist = synth('infra/dist', { prod: {} });
  expect((await json('HEAD', dist)).clusters).toEqual([{ name: 'prod', status: 'added' }]);
  commit();
  expect((await json('HEAD', dist)).changes).toEqual([]);

  const copy = synth('copy', { prod: {} });
  synth('infra/dist', { prod: FLAG });
  const { steps } = await json(copy, dist);
  expect(steps).toHaveLength(5);
  expect((await json('HEAD', dist)).steps).toEqual(steps);
  expect((await json('HEAD', `${dist}/prod`)).steps).toEqual(steps);
  expect((await json('HEAD:infra/dist/prod', dist)).steps).toEqual(steps);
  expect(await cli(['plan', 'HEAD:nowhere', dist])).toMatchObject({
    code: 2,
    output: expect.stringContaining('no such folder'),
  });
});

test('a checkout with CRLF and byte order marks is no change', async () => {
  const [before, after] = ['old', 'new'].map((folder) => synth(folder, { prod: {} }));
  for (const entry of fs.readdirSync(before, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    if (entry.isFile()) {
      fs.writeFileSync(file, `\ufeff${fs.readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`);
    }
  }
  expect(await cli(['plan', before, after])).toEqual({ code: 0, output: 'No changes.\n' });
});

test('bad input gets exit code 2 and a message that names it', async () => {
  const [before, after] = ['old', 'new'].map((folder) => synth(folder, { prod: {} }));
  const complaint = async (...args: string[]) => {
    const { code, output } = await cli(['plan', ...args]);
    expect(code).toBe(2);
    return output;
  };
  expect(await complaint('no-such-thing', after)).toContain(
    'no-such-thing: this is neither a folder nor a git revision',
  );
  expect(await complaint(before, `${after}/none`)).toContain('no such folder');
  expect(await complaint(before, `${after}/prod/hosts`)).toContain('no cluster.json');
  expect(await complaint(before, after, '--format', 'xml')).toContain('text, markdown, json');
  expect(await complaint(before, after, '--settle', 'soon')).toContain('whole number');
  expect(await complaint(before, after, '--replace', 'cp-9')).toContain('"cp-9"');

  const manifest = `${after}/prod/manifests/kube-proxy.k8s.yaml`;
  fs.appendFileSync(manifest, '<<<<<<< HEAD\na: [\n');
  expect(await complaint(before, after)).toMatch(/kube-proxy\.k8s\.yaml:\d+: /);
  fs.rmSync(manifest);
  fs.writeFileSync(`${after}/prod/hosts/w-1/etc/kubernetes/kubeadm.yaml`, '');
  expect(await complaint(before, after)).toContain('does not describe the worker w-1');
  fs.rmSync(`${after}/prod/hosts/w-1/etc/kubernetes/kubeadm.yaml`);
  expect(await complaint(before, after)).toContain('this file is missing');
});

test('a dist that git ignores is an error, not a new cluster', async () => {
  const dist = synth('dist', { prod: {} });
  fs.writeFileSync(path.join(root, '.gitignore'), 'dist/\n');
  commit();
  for (const folder of [dist, path.join(dist, 'prod')]) {
    expect(await cli(['plan', 'HEAD', folder])).toEqual({
      code: 2,
      output: expect.stringContaining('git ignores'),
    });
  }
});
