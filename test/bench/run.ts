// `npm run bench [-- WORD]` prints the table of docs/reference/performance.md, or the rows that WORD names.
import { deepStrictEqual, match } from 'node:assert';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import * as v8 from 'node:v8';
import { load, loadAll } from 'js-yaml';
import { condaBin, kubernetesBin, NEWEST_PACKAGED_VERSION } from '../../projenrc/programs/install';
import { codeBlocks } from '../support/docs';
import { treeOf } from '../support/tree';
import { measureHosts } from './hosts';
import { Command, medians, ROOT, run, runWithPeak, SCRATCH } from './measure';

const CLI = [process.execPath, 'lib/src/cli/bin.js'];
const app = (name: string, ...args: unknown[]): Command => [
  process.execPath,
  `test/bench/apps/${name}.js`,
  ...args.map(String),
];
const time = (ms: number) => (ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(2)} s`);

/** `most` is the highest ratio that meets the target, where there is one. */
function row(work: string, baseline: string, [ours, theirs]: number[], most?: number) {
  const ratio = ours / theirs;
  const show = (value: number) =>
    `${+Math.max(value, 1 / value).toFixed(2)}x${value < 1 ? ' faster' : ''}`;
  const target = most ? `${show(most)}${ratio <= most ? '' : ', **missed**'}` : 'none';
  console.log(`| ${[work, time(ours), baseline, time(theirs), show(ratio), target].join(' | ')} |`);
}

/** A command that only writes the files of a folder, and how many those are. */
function writingAlone(folder: string): [Command, string] {
  const tree = Object.entries(treeOf(folder));
  const contents = new Map(
    [...new Set(tree.map(([, text]) => text))].map((text, index) => [text, index]),
  );
  const pack = path.join(SCRATCH, 'pack');
  fs.writeFileSync(
    pack,
    v8.serialize({
      contents: [...contents.keys()],
      files: tree.map(([name, text]) => [name, contents.get(text)]),
    }),
  );
  const count = tree.length.toLocaleString('en');
  return [app('write-files', pack), `node writing the same ${count} files`];
}

function atScale(work: string, whole: Command, tenth: Command, most: number) {
  const { outdir, megabytes } = runWithPeak(whole);
  const [write, baseline] = writingAlone(outdir);
  const [ours, writing, small] = medians(3, [whole, write, tenth]);
  const memory = `${megabytes.toFixed(0)} MB of 500${megabytes < 500 ? '' : ', **missed**'}`;
  row(`${work} (${memory})`, baseline, [ours, writing], most);
  row(work, 'a tenth of the size', [ours, small], 12);
}

/** The kubeadm files of different clusters, each in a folder of its own. */
function unrelatedFiles(count: number): string[] {
  const template = fs.readFileSync(path.join(ROOT, 'test/bench/kubeadm.yaml'), 'utf8');
  return Array.from({ length: count }, (_, index) => {
    const name = `cluster-${index}`;
    const file = path.join(SCRATCH, `files-${count}`, name, 'kubeadm.yaml');
    const net = `${index >> 8}.${index & 255}`;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, template.replaceAll('$NAME', name).replaceAll('$NET', net));
    return file;
  });
}

/** A user's project, with a copy of the package. */
function quickStartProject(): string {
  const project = path.join(SCRATCH, 'project');
  const copy = (from: string, to: string) =>
    fs.cpSync(path.join(ROOT, from), path.join(project, to), { recursive: true });
  copy('lib', 'node_modules/cdk8s-kubeadm/lib');
  copy('package.json', 'node_modules/cdk8s-kubeadm/package.json');
  for (const name of ['.bin', 'cdk8s', 'cdk8s-plus-27', 'constructs', 'tsx']) {
    fs.symlinkSync(path.join(ROOT, 'node_modules', name), path.join(project, 'node_modules', name));
  }
  const files = {
    'package.json': '{}',
    'tsconfig.json': '{ "compilerOptions": { "module": "commonjs", "strict": true } }',
    'main.ts': codeBlocks('README.md', 'ts')[0],
    'empty.ts': "import { App } from 'cdk8s';\nimport 'cdk8s-plus-27';\nnew App().synth();\n",
  };
  Object.entries(files).forEach(([name, text]) => fs.writeFileSync(path.join(project, name), text));
  return project;
}

const BENCHMARKS: Record<string, () => void | Promise<void>> = {
  ha() {
    row(
      'One HA cluster, precompiled',
      'an empty app',
      medians(15, [app('clusters', 1, 2), app('empty')]),
      1.7,
    );
  },
  'quick-start'() {
    const inProject = ['env', `--chdir=${quickStartProject()}`];
    const [tsx, empty, tsNode] = medians(7, [
      [...inProject, 'node', '--import', 'tsx', 'main.ts'],
      [...inProject, 'node', '--import', 'tsx', 'empty.ts'],
      [...inProject, 'npx', 'ts-node', 'main.ts'],
    ]);
    row("The README's example, with tsx", 'an empty app, with tsx', [tsx, empty], 1.5);
    row("The README's example, with tsx", 'the same with `npx ts-node`', [tsx, tsNode], 1 / 3);
  },
  start() {
    const synth = [
      'node_modules/.bin/cdk8s',
      'synth',
      '--app',
      'node test/bench/apps/empty.js',
      '--output',
      path.join(SCRATCH, 'empty'),
    ];
    row(
      '`npm start`, warm',
      '`cdk8s synth` of an empty app',
      medians(9, [['npm', 'start'], synth]),
      2,
    );
  },
  joins() {
    const helm = [
      path.join(condaBin('kubernetes-helm'), 'helm'),
      'template',
      'test/bench/chart',
      '--set',
      'count=5000',
    ];
    const expected = loadAll(run(helm).stdout);
    const { outdir } = run(app('joins', 5000));
    const written = expected.map((_, index) =>
      load(
        fs.readFileSync(`${outdir}/joins/hosts/node-${index}/etc/kubernetes/kubeadm.yaml`, 'utf8'),
      ),
    );
    deepStrictEqual([written.length, written], [5000, expected]);
    const [write, baseline] = writingAlone(outdir);
    const [ours, templating, writing] = medians(7, [app('joins', 5000), helm, write]);
    row('5,000 Join files', '`helm template`', [ours, templating]);
    row('5,000 Join files', baseline, [ours, writing], 2);
  },
  nodes: () => atScale('5,000 named nodes', app('clusters', 1, 4997), app('clusters', 1, 497), 4),
  fleet: () => atScale('1,000 clusters', app('clusters', 1000, 2), app('clusters', 100, 2), 3.5),
  'check-many'() {
    const files = unrelatedFiles(1000);
    const kubeadm = path.join(kubernetesBin(NEWEST_PACKAGED_VERSION), 'kubeadm');
    const each = [
      'unshare',
      '-rn',
      'sh',
      '-ec',
      'for file; do "$0" config validate --config "$file"; done',
      kubeadm,
      ...files,
    ];
    const check = [...CLI, 'check', '--waive', 'unsupported-version=it has binaries', ...files];
    match(run(check).stdout, /^0 errors, 0 warnings, 1000 waived in 1000 files of 1000 /m);
    // A loop of 1,000 processes is its own average.
    const times = [...medians(7, [check]), run(each).ms];
    row('`check` on 1,000 files', '`kubeadm config validate` on each', times, 1 / 20);
  },
  'check-one'() {
    const commands = [
      [...CLI, 'check', ...unrelatedFiles(1)],
      [process.execPath, '-e', '0'],
    ];
    row('`check` on one file', '`node -e 0`', medians(41, commands), 3);
  },
  async hosts() {
    const { status, apply, ssh } = await measureHosts();
    row('`status` on 20 hosts', '`ssh true` on each', [status, ssh], 3);
    row('`apply` with nothing to do, on 20 hosts', '`ssh true` on each', [apply, ssh], 3);
  },
};

async function main(wanted: string[]) {
  console.log(
    `Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}\n`,
  );
  console.log(
    '| Work | Time | Baseline | Its time | Ratio | Target |\n| --- | --- | --- | --- | --- | --- |',
  );
  for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
    if (wanted.length === 0 || wanted.includes(name)) {
      await benchmark();
    }
  }
}

void main(process.argv.slice(2));
