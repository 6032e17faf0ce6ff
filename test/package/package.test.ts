import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { brokenLinks, codeBlocks, PAGES } from '../support/docs';
import { treeOf } from '../support/tree';
import { attempt, commitAll, copyCheckout, createProject, initApp, ROOT, run } from './workspace';

jest.setTimeout(1_800_000);

const { version } = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
const [example, exampleTest] = codeBlocks('README.md', 'ts');

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-kubeadm-')));
const clone = path.join(folder, 'clone');
const projects = { 'npm pack': path.join(folder, 'packed'), 'a git URL': path.join(folder, 'git') };
const dist = path.join(clone, 'dist');
const tarball = path.join(folder, `cdk8s-kubeadm-${version}.tgz`);
let packed: string[];

beforeAll(async () => {
  await copyCheckout(clone);
  const fromTarball = async () => {
    fs.rmSync(dist, { recursive: true });
    await run(clone, 'npm', 'start');
    await run(clone, 'npm', 'pack', '--pack-destination', folder);
    packed = (await run(folder, 'tar', '-tzf', tarball)).trim().split('\n');
    await createProject(projects['npm pack'], tarball, 'cdk8s-plus-33');
  };
  const fromGit = () => createProject(projects['a git URL'], `git+file://${clone}`);
  // Both must have ended before a failure lets afterAll remove their folder.
  const installs = [fromTarball(), fromGit()];
  await Promise.allSettled(installs);
  await Promise.all(installs);
});

afterAll(() => fs.rmSync(folder, { recursive: true, force: true }));

/** Compiles the source against the installed types, runs it, and returns what it wrote. */
async function synthesize(project: string, source: string, ...formats: ('c' | 'm')[]) {
  const files = formats.map((format) => `main.${format}ts`);
  files.forEach((file) => fs.writeFileSync(path.join(project, file), source));
  const options = ['--strict', '--skipLibCheck', '--module', 'node16', '--target', 'es2022'];
  await run(project, 'node', require.resolve('typescript/bin/tsc'), ...options, ...files);
  const trees = [];
  for (const format of formats) {
    fs.rmSync(path.join(project, 'dist'), { recursive: true, force: true });
    await run(project, 'node', `main.${format}js`);
    trees.push(treeOf(path.join(project, 'dist')));
  }
  return trees;
}

describe.each(Object.entries(projects))('installed from %s', (_, project) => {
  const cli = (...args: string[]) => attempt(project, 'node_modules/.bin/cdk8s-kubeadm', ...args);
  let commonJs: Record<string, string>;
  let esm: Record<string, string>;

  beforeAll(async () => {
    [commonJs, esm] = await synthesize(project, example, 'c', 'm');
  });

  test("the README's example gives the same cluster from CommonJS and ESM", () => {
    expect(Object.values(commonJs)).toContainEqual(expect.stringMatching(/^kind: InitConf/m));
    expect(esm).toEqual(commonJs);
  });

  test('the CLI knows its version', async () => {
    expect(await cli('--version')).toEqual({ status: 0, output: `${version}\n` });
  });

  test('the CLI passes that output, and fails it with a misspelt field', async () => {
    expect(await cli('check', 'dist')).toMatchObject({ status: 0 });
    const [file, text] = Object.entries(esm).find(([name]) => name.endsWith('/kubeadm.yaml'))!;
    const misspelt = text.replace('nodeRegistration:', 'nodeRegistraton:');
    fs.writeFileSync(path.join(project, 'dist', file), misspelt);
    expect(await cli('check', 'dist')).toEqual({
      status: 1,
      output: expect.stringContaining('nodeRegistraton'),
    });
  });

  test('the commands that load the bundled libraries work', async () => {
    await run(project, 'node', 'main.cjs');
    for (const args of [
      ['secrets', 'dist/prod', '--out', 'secrets.yaml'],
      ['plan', 'dist', 'dist'],
    ]) {
      expect(await cli(...args)).toMatchObject({ status: 0 });
    }
  });
});

test("an object from cdk8s-plus-33 joins the cluster's manifests", async () => {
  const source = [
    "import { Cluster as Own } from 'cdk8s-kubeadm';",
    "import { ConfigMap } from 'cdk8s-plus-33';",
    example.replace('app.synth();', ''),
    'const own = app.node.children.find((child) => child instanceof Own)!;',
    "new ConfigMap(own, 'greeting', { data: { from: 'cdk8s-plus-33' } });",
    'app.synth();',
  ].join('\n');
  for (const tree of await synthesize(projects['npm pack'], source, 'c', 'm')) {
    const file = Object.keys(tree).find((name) => /^[^/]+\/manifests\/greeting/.test(name));
    expect(tree[file!]).toContain('from: cdk8s-plus-33');
  }
});

test('the package holds the library and its manual, and nothing else', () => {
  const entries = new Set(packed.map((file) => file.split('/')[1]));
  const manual = ['API.md', 'CONTRIBUTING.md', 'LICENSE', 'README.md', 'docs', 'examples'];
  expect(entries).toEqual(new Set([...manual, '.jsii', 'lib', 'node_modules', 'package.json']));
});

test("the manual's links work in the package", () => {
  const installed = path.join(projects['npm pack'], 'node_modules/cdk8s-kubeadm');
  expect(PAGES.flatMap((page) => brokenLinks(installed, page))).toEqual([]);
});

describe('in an app made by `cdk8s init`', () => {
  const app = path.join(folder, 'initialized');
  const plan = () => attempt(app, 'node_modules/.bin/cdk8s-kubeadm', 'plan', 'HEAD', 'dist');

  beforeAll(async () => {
    await initApp(app, tarball, 'cdk8s-plus-27');
    fs.writeFileSync(path.join(app, 'main.ts'), example);
    fs.writeFileSync(path.join(app, 'main.test.ts'), exampleTest);
  });

  test("the README's example and test pass with the app's compiler settings and jest", async () => {
    await run(app, 'npm', 'run', 'compile');
    expect(await run(app, 'npx', 'jest', '--update-snapshot')).toContain('2 snapshots written');
    await run(app, 'npm', 'run', 'synth');
    expect(treeOf(path.join(app, 'dist'))['prod/hosts/w-1/etc/kubernetes/kubeadm.yaml']).toContain(
      'kind: JoinConfiguration',
    );
  });

  test("plan says that git ignores dist, and works after the tutorial's remedy", async () => {
    await commitAll(app);
    expect(await plan()).toEqual({ status: 2, output: expect.stringContaining('git ignores') });

    await run(app, 'sed', '-i', '/^dist\\/$/d', '.gitignore');
    await commitAll(app);
    expect(await plan()).toEqual({ status: 0, output: expect.stringContaining('No changes') });
  });
});

describe('in a fresh clone', () => {
  const committed = treeOf(path.join(ROOT, 'dist'));

  test('`npm start` installs what it needs and writes the committed dist', () => {
    expect(treeOf(dist)).toEqual(committed);
  });

  test('plain `npx cdk8s synth` writes the same', async () => {
    fs.rmSync(dist, { recursive: true });
    await run(clone, 'npx', '--no-install', 'cdk8s', 'synth');
    expect(treeOf(dist)).toEqual(committed);
  });

  test('a failed `npm start` leaves dist whole, and no litter', async () => {
    const entries = fs.readdirSync(clone);
    fs.writeFileSync(path.join(dist, 'earlier.txt'), 'earlier');
    fs.appendFileSync(path.join(clone, 'examples/main.ts'), "throw new Error('planted');\n");
    expect(await attempt(clone, 'npm', 'start')).toEqual({
      status: 1,
      output: expect.stringContaining('planted'),
    });
    expect(treeOf(dist)).toEqual({ ...committed, 'earlier.txt': 'earlier' });
    expect(fs.readdirSync(clone)).toEqual(entries);
  });
});
