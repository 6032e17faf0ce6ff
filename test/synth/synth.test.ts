import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { App, Chart, YamlOutputType } from 'cdk8s';
import { ConfigMap } from 'cdk8s-plus-27';
import { Cluster, ClusterOutput, ClusterProps } from '../../src';
import { clusterWith, errorsOf, FACTS, machines } from '../support/synth';
import { treeOf } from '../support/tree';

const TWO_MISTAKES = {
  apiServer: { extraArgs: { 'insecure-port': '0' } },
  podCidrs: ['10.0.0.0/16'],
};

let outdir: string;
let stderr: jest.SpyInstance;
beforeEach(() => {
  outdir = fs.mkdtempSync(path.join(os.tmpdir(), 'synth-'));
  stderr = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
});
afterEach(() => {
  stderr.mockRestore();
  fs.rmSync(outdir, { recursive: true });
});

function synth(props: Partial<ClusterProps> = {}) {
  const app = new App({ outdir });
  const cluster = clusterWith(props, app);
  app.synth();
  return cluster;
}

test.each(Object.values(YamlOutputType).filter((type) => typeof type === 'number'))(
  'a stock App in the output mode %d writes the layout beside its other charts',
  (yamlOutputType) => {
    const app = new App({ outdir, yamlOutputType });
    const files = ClusterOutput.of(clusterWith({}, app)).files();
    new ConfigMap(new Chart(app, 'other'), 'settings', { metadata: { name: 'settings' } });
    app.synth();
    const others = Object.entries(treeOf(outdir)).filter(([name]) => !name.startsWith('prod/'));
    expect(treeOf(path.join(outdir, 'prod'))).toEqual(files);
    expect(others.map(([, text]) => text.match(/^kind: .*/gm))).toEqual([
      ['kind: List'],
      ['kind: ConfigMap'],
    ]);
  },
);

test("Argo CD's settings lie in the output folder only beside a single cluster, and never over the user's", () => {
  const file = path.join(outdir, '.argocd-source.yaml');
  const synthesize = (...names: string[]) => {
    const app = new App({ outdir });
    names.forEach(
      (name) => new Cluster(app, name, { ...FACTS, controlPlane: machines('cp', 1, 11) }),
    );
    app.synth();
    return fs.existsSync(file) && fs.readFileSync(file, 'utf8');
  };
  expect(synthesize('prod')).toContain('prod/hosts/*');
  expect(synthesize('prod', 'other')).toBe(false);
  fs.writeFileSync(file, 'directory: {}');
  expect(synthesize('prod', 'other')).toBe('directory: {}');
});

test('errors are reported together, and the earlier output stays whole', () => {
  synth();
  const before = treeOf(outdir);
  expect(() => synth(TWO_MISTAKES)).toThrow(
    /^Nothing was written(?=[^]*insecure-port)(?=[^]*podSubnet, from podCidrs)/,
  );
  expect(treeOf(outdir)).toEqual(before);
});

test('a waived rule lets synthesis through, and its reason is kept', () => {
  const rules = new Set(errorsOf(clusterWith(TWO_MISTAKES)).map(({ rule }) => rule));
  const waivers = [...rules].map((rule) => ({ rule, reason: 'Tried in staging.' }));
  synth({ ...TWO_MISTAKES, waivers });
  expect(JSON.parse(treeOf(outdir)['prod/cluster.json']).waivers).toEqual(waivers);
});

test('a warning is printed once', () => {
  const app = new App({ outdir });
  clusterWith({ kubernetesVersion: '1.99.0' }, app);
  app.synth();
  app.synth();
  expect(stderr.mock.calls.filter(([text]) => text.includes('1.99'))).toHaveLength(1);
});

test("a host that left the description leaves the output, and the user's own files stay", () => {
  synth();
  fs.writeFileSync(path.join(outdir, 'prod/NOTES.txt'), 'mine');
  synth({ workers: [] });
  expect(Object.keys(treeOf(outdir)).filter((name) => /worker-1|NOTES/.test(name))).toEqual([
    'prod/NOTES.txt',
  ]);
});

test('scripts are executable', () => {
  synth();
  expect(
    fs.statSync(path.join(outdir, 'prod/hosts/cp-1/usr/local/sbin/bootstrap-node.sh')).mode & 0o100,
  ).toBe(0o100);
});

test('ids that would share or leave a folder are refused', () => {
  const app = new App({ outdir });
  const props = { ...FACTS, controlPlane: machines('cp', 1, 11) };
  new Cluster(app, 'prod', props);
  expect(() => new Cluster(app, 'Prod', props)).toThrow('prod already writes that folder');
  expect(() => new Cluster(app, '..', props)).toThrow('the id cannot be ".."');
});

test('user data over the limit is an error that names the way out', () => {
  expect(() => synth({ hosts: { userDataLimit: 4096 } })).toThrow(
    /user data of "cp-1" would be about \d+ bytes.*hosts\.cloudInit/,
  );
  expect(() => synth({ hosts: { userDataLimit: 4096, cloudInit: false } })).not.toThrow();
});
