import * as fc from 'fast-check';
import { toYaml } from '../../../src/core/yaml';
import { literal } from '../../../src/operations/import/literal';
import { cli, Project } from '../../support/project';
import { cluster, init, join, TOKEN } from './documents';

const FILE = toYaml(init(), cluster({ clusterName: 'prod' }));
const APP = `import { App } from 'cdk8s';
import { Cluster } from 'cdk8s-kubeadm';

const app = new App();
new Cluster(app, 'prod', {
  kubernetesVersion: '1.34.3',
  clusterName: 'prod',
  controlPlaneEndpoint: 'api.example.com:6443',
  podCidrs: [],
  controlPlane: [{ name: 'cp-1', advertiseAddress: '192.0.2.10' }],
  kubeadm: { criSocket: '' },
  kubeProxy: { configMapName: 'kube-proxy', rollOnConfigChange: false },
  security: { profile: 'none' },
  hosts: { installPackages: false, configureKernel: false, configureContainerd: false },
});
app.synth();
`;

let project: Project;
beforeEach(() => (project = new Project()));
afterEach(() => project.remove());

function importOf(content: string | Buffer, ...args: string[]) {
  project.write('in.yaml', content);
  return cli(['import', project.path('in.yaml'), ...args]);
}

test.each([
  ['a clean file', FILE],
  ['a BOM, CRLF and comments', `\ufeff# ü\n---\n${FILE}---\n`.replaceAll('\n', '\r\n')],
  ['UTF-16', Buffer.from(`\ufeff${FILE}`, 'utf16le')],
  ['JSON', JSON.stringify({ kind: 'List', items: [cluster({ clusterName: 'prod' }), init()] })],
  ['every document twice', `${FILE}---\n${FILE}`],
])('%s gives the app, and then the notes', async (_, content) => {
  const { code, output } = await importOf(content);
  expect([code, output.slice(0, APP.length)]).toEqual([0, APP]);
  expect(output.slice(APP.length)).toMatch(
    /^((not carried over|assumed|changed): .*\n)+warning: .*unsupported-version.*\n$/,
  );
});

test('standard input, --name and --kubernetes-version', async () => {
  const { output } = await cli(['import', '-', '--name=edge', '--kubernetes-version=1.34.1'], FILE);
  expect(output).toContain(APP.replace("app, 'prod'", "app, 'edge'").replace('1.34.3', '1.34.1'));
});

test('a folder brings its patches, and nothing else of what lies in it', async () => {
  project.write(
    'kubeadm.yaml',
    toYaml(init({ patches: { directory: '/root/patches' } }), cluster()),
  );
  project.write('patches/etcd0+merge.yaml', 'metadata: { labels: { a: b } }');
  project.write('admin.conf', '{ not yaml');
  const { code, output } = await cli(['import', project.root]);

  expect(code).toBe(0);
  expect(output).toContain(
    "patches: [{ target: 'etcd', type: 'merge', patch: { metadata: { labels: { a: 'b' } } } }]",
  );
  expect(output).not.toMatch(/admin.conf|root\/patches/);
});

test.each([
  ['an empty file', '', /no kubeadm, kubelet or kube-proxy configuration here.*kubectl/],
  ['broken YAML', `${FILE}token: "${TOKEN}\n`, /in.yaml:\d+: This is not valid YAML/],
  [
    'an API that is too old',
    toYaml(cluster({}, 'v1beta1')),
    /in.yaml:1: apiVersion cannot be .* Use one of/,
  ],
  [
    'two clusters',
    toYaml(cluster(), cluster({ clusterName: 'b' })),
    /Import one cluster at a time/,
  ],
  [
    'a range that is none',
    toYaml(cluster({ networking: { podSubnet: 'x' } })),
    /in.yaml: podCidrs\[0\] cannot be "x"/,
  ],
  [
    'a name that leaves dist',
    toYaml(init({ nodeRegistration: { name: '../x' } })),
    /cannot take a value .* "\.\.\/x"/,
  ],
  ['a join to nowhere', toYaml(join({ discovery: {} })), /does not say where the cluster is/],
])('%s gives one line of error and no app', async (_, content, message) => {
  const { code, output } = await importOf(content);
  expect(code).toBe(2);
  expect(output).toMatch(/^cdk8s-kubeadm: (?!internal).*\n$/);
  expect(output).toMatch(message);
  expect(output).not.toContain(TOKEN);
});

test('a literal is the value that it was made from, in printable characters', () => {
  const value = fc.oneof(
    fc.jsonValue({ stringUnit: 'binary' }),
    fc.constant(JSON.parse('{"__proto__":{"a":"\\ud800\\u202e"}}')),
  );
  fc.assert(
    fc.property(value, (original) => {
      const source = literal(original);
      expect(JSON.stringify(new Function(`return ${source}`)())).toBe(JSON.stringify(original));
      expect(source.replaceAll('\n', '')).not.toMatch(/[\p{C}\u2028\u2029]/u);
    }),
    { seed: 6, numRuns: 300 },
  );
});
