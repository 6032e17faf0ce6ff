// Counts work instead of timing it, so that these hold on any machine.
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import * as zlib from 'node:zlib';
import { App, Chart } from 'cdk8s';
import { Node } from 'constructs';
import * as yaml from 'js-yaml';
import { Cluster, Flannel, HetznerCloud, KubeadmJoin } from '../../src';
import { Value } from '../../src/model/read/value';
import { FACTS, machines } from '../support/synth';

jest.mock('node:zlib', () => {
  const real = jest.requireActual('node:zlib');
  return { ...real, gzipSync: jest.fn(real.gzipSync) };
});
jest.mock('js-yaml', () => {
  const real = jest.requireActual('js-yaml');
  return { ...real, present: jest.fn(real.present), parseEvents: jest.fn(real.parseEvents) };
});

const COUNTED = {
  written: jest.mocked(yaml.present),
  parsed: jest.mocked(yaml.parseEvents),
  compressed: jest.mocked(zlib.gzipSync),
  validated: jest.spyOn(Node.prototype, 'validate'),
  walked: jest.spyOn(Node.prototype, 'children', 'get'),
  readByRules: jest.spyOn(Value.prototype, 'get'),
};

const outdir = fs.mkdtempSync(path.join(os.tmpdir(), 'work-'));
afterAll(() => fs.rmSync(outdir, { recursive: true }));

function workOf(describe: (app: App) => void) {
  jest.clearAllMocks();
  const app = new App({ outdir });
  describe(app);
  app.synth();
  const counts = Object.entries(COUNTED).map(([name, spy]) => [name, spy.mock.calls.length]);
  return Object.fromEntries(counts) as Record<keyof typeof COUNTED, number>;
}

const addCluster = (app: App, id: string, workers: number) =>
  new Cluster(app, id, {
    ...FACTS,
    // A finding, such as that of an old minor, parses its file to give the line.
    kubernetesVersion: '1.36.7',
    controlPlane: machines('cp', 3, 11),
    workers: machines('worker', workers, 31),
    cloud: new HetznerCloud(),
    cni: new Flannel(),
  });

const APPS: Record<string, (app: App, size: number) => void> = {
  nodes: (app, size) => addCluster(app, 'prod', 10 * size),
  clusters: (app, size) => Array.from({ length: size }, (_, n) => addCluster(app, `c${n}`, 1)),
  'Join files': (app, size) => {
    const chart = new Chart(app, 'joins');
    for (const node of machines('node', 10 * size, 1)) {
      new KubeadmJoin(chart, node.name, { ...FACTS, node });
    }
  },
};

test.each(Object.keys(APPS))('further %s each add the same work', (name) => {
  const at = (size: number) => workOf((app) => APPS[name](app, size));
  at(3);
  const [one, two, three] = [1, 2, 3].map(at);
  for (const key of ['validated', 'walked', 'readByRules'] as const) {
    expect([key, three[key] - two[key]]).toEqual([key, two[key] - one[key]]);
  }
});

test('a further worker costs the YAML writer one piece of its Join file', () => {
  workOf((app) => addCluster(app, 'prod', 100));
  const work = workOf((app) => addCluster(app, 'prod', 110));
  expect(work).toMatchObject({ written: 10, parsed: 0, compressed: 0 });
});
