// `npm run bench [-- WORD]` prints the table of docs/performance.md, or the rows that WORD names.
import { deepStrictEqual } from 'node:assert';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import * as v8 from 'node:v8';
import { load, loadAll } from 'js-yaml';
import { condaBin, kubernetesBin, NEWEST_TESTED_VERSION } from '../support/programs';
import { treeOf } from '../support/tree';
import { Command, medians, OUT, peakMegabytes, ROOT, run, SCRATCH } from './measure';

const CLI = [process.execPath, 'lib/src/cli/bin.js'];
const app = (name: string, ...args: unknown[]): Command => [
  process.execPath,
  `test/bench/apps/${name}.js`,
  ...args.map(String),
];
const time = (ms: number) => (ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(2)} s`);

function row(work: string, baseline: string, [ours, theirs]: number[], most: number) {
  const ratio = ours / theirs;
  const show = (value: number) =>
    most < 1 ? `${(1 / value).toFixed(1)}x faster` : `${value.toFixed(2)}x`;
  const target = most < 1 ? `${1 / most}x faster` : `${most}x`;
  console.log(
    `| ${work} | ${time(ours)} | ${baseline} | ${time(theirs)} | ${show(ratio)} | ${target}${ratio <= most ? '' : ', **missed**'} |`,
  );
}

function atScale(work: string, whole: Command, tenth: Command) {
  const megabytes = peakMegabytes(whole);
  const tree = Object.entries(treeOf(OUT));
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
  const [ours, writing, small] = medians(3, [whole, app('write-files', pack), tenth]);
  const memory = `${megabytes.toFixed(0)} MB of 500${megabytes < 500 ? '' : ', **missed**'}`;
  row(
    `${work} (${memory})`,
    `node writing the same ${tree.length.toLocaleString('en')} files`,
    [ours, writing],
    4,
  );
  row(work, 'a tenth of the size', [ours, small], 12);
}

/** Kubeadm files of different clusters, each in a folder of its own. */
function unrelatedFiles(count: number): string[] {
  const twins = path.join(ROOT, 'test/fixtures/mistakes');
  const text = fs.readFileSync(
    path.join(twins, 'cluster-dns-outside-service-subnet.ok.yaml'),
    'utf8',
  );
  return Array.from({ length: count }, (_, index) => {
    const file = path.join(SCRATCH, `files-${count}`, `cluster-${index}`, 'kubeadm.yaml');
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(
      file,
      text.replace('kind: ClusterConfiguration\n', `$&clusterName: cluster-${index}\n`),
    );
    return file;
  });
}

const BENCHMARKS: Record<string, () => void> = {
  ha() {
    row(
      'One HA cluster, precompiled',
      'an empty app',
      medians(15, [app('clusters', 1, 2), app('empty')]),
      1.5,
    );
  },
  start() {
    const synth = [
      'node_modules/.bin/cdk8s',
      'synth',
      '--app',
      'node test/bench/apps/empty.js',
      '--output',
      OUT,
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
    run(app('joins', 5000));
    const written = expected.map((_, index) =>
      load(fs.readFileSync(`${OUT}/joins/hosts/node-${index}/etc/kubernetes/kubeadm.yaml`, 'utf8')),
    );
    deepStrictEqual([written.length, written], [5000, expected]);
    row('5,000 Join files', '`helm template`', medians(7, [app('joins', 5000), helm]), 1.5);
  },
  nodes: () => atScale('5,000 named nodes', app('clusters', 1, 4997), app('clusters', 1, 497)),
  fleet: () => atScale('1,000 clusters', app('clusters', 1000, 2), app('clusters', 100, 2)),
  'check-many'() {
    const files = unrelatedFiles(1000);
    const kubeadm = path.join(kubernetesBin(NEWEST_TESTED_VERSION), 'kubeadm');
    const each = [
      'unshare',
      '-rn',
      'sh',
      '-ec',
      'for file; do "$0" config validate --config "$file"; done',
      kubeadm,
      ...files,
    ];
    row(
      '`check` on 1,000 files',
      '`kubeadm config validate` on each',
      medians(1, [[...CLI, 'check', ...files], each]),
      1 / 20,
    );
  },
  'check-one'() {
    const commands = [
      [...CLI, 'check', ...unrelatedFiles(1)],
      [process.execPath, '-e', '0'],
    ];
    row('`check` on one file', '`node -e 0`', medians(41, commands), 2.5);
  },
};

const wanted = process.argv.slice(2);
console.log(
  `Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}\n`,
);
console.log(
  '| Work | Time | Baseline | Its time | Ratio | Target |\n| --- | --- | --- | --- | --- | --- |',
);
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  if (wanted.length === 0 || wanted.includes(name)) {
    benchmark();
  }
}
