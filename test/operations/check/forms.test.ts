import { gzipSync } from 'node:zlib';
import { Data, merge } from '../../../src/core/data';
import { Finding, Unchecked } from '../../../src/core/finding';
import { toYaml } from '../../../src/core/yaml';
import { object, staticPod } from '../../rules/manifests';
import { args, init, join, supportedCluster as cluster, TOKEN } from '../../rules/support';
import { cli, Project } from '../../support/project';
import { imported, synthesized } from '../import/apps';

type Files = Record<string, string | object[]>;
const textOf = (content: Files[string]) =>
  typeof content === 'string' ? content : toYaml(...content);

/** Each finding is shown with the text of the line that it points at. */
async function check(files: Files, ...words: string[]) {
  const project = new Project();
  Object.entries(files).forEach(([file, content]) => project.write(file, textOf(content)));
  const ran = await cli(['check', project.root, '--format=json', ...words]);
  project.remove();
  const output = ran.output.replaceAll(`${project.root}/`, '');
  const parsed: { findings: Finding[]; unchecked: Unchecked[]; checked?: object } =
    ran.code === 2 ? { findings: [], unchecked: [] } : JSON.parse(output);
  const lineOf = ({ file, line }: Finding) => textOf(files[file]).split('\n')[line - 1].trim();
  return {
    code: ran.code,
    output,
    checked: parsed.checked,
    found: parsed.findings.map((each) => `${each.rule} ${each.file} ${lineOf(each)}`),
    unchecked: parsed.unchecked.map(({ file, message }) => `${file} ${message}`).join('\n'),
  };
}

const BAD_PATCH = {
  path: '/etc/kubernetes/patches/etcd.yaml',
  content: 'spec:\n  containers:\n  - name: etc\n',
};
const PATCHES = { patches: { directory: '/etc/kubernetes/patches' } };

describe.each(['v1beta1', 'v1beta2'])('Cluster API %s', (api) => {
  const flags = (given: Record<string, string>) => (api === 'v1beta1' ? given : args(given));
  const flagLine = (name: string) => (api === 'v1beta1' ? `${name}: x` : `- name: ${name}`);
  const of = (group: string, kind: string, name: string, spec: Data) => ({
    apiVersion: `${group}cluster.x-k8s.io/${api}`,
    kind,
    metadata: { name },
    spec,
  });
  const controlPlane = (kubeadmConfigSpec: Data = {}) =>
    of('controlplane.', 'KubeadmControlPlane', 'cp', { version: 'v1.36.7', kubeadmConfigSpec });
  const theCluster = (pods = '10.244.0.0/16', more: Data = {}) =>
    of('', 'Cluster', 'a', {
      clusterNetwork: { pods: { cidrBlocks: [pods] } },
      controlPlaneRef: { kind: 'KubeadmControlPlane', name: 'cp' },
      ...more,
    });
  const WORKER = { kind: 'KubeadmConfigTemplate', name: 'w' };
  const joining = (given: Record<string, string>) => ({
    joinConfiguration: { nodeRegistration: { kubeletExtraArgs: flags(given) } },
  });
  const worker = (given: Record<string, string>) =>
    of('bootstrap.', WORKER.kind, 'w', { template: { spec: joining(given) } });
  const machines = (version: string) =>
    of('', 'MachineDeployment', 'm', {
      clusterName: 'a',
      template: { spec: { version, bootstrap: { configRef: WORKER } } },
    });

  test('a cluster is put together from several files, with the ranges of its Cluster', async () => {
    expect(
      await check(
        {
          'cluster.yaml': [theCluster('10.100.0.0/16')],
          'cp.yaml': [
            controlPlane({
              clusterConfiguration: { scheduler: { extraArgs: flags({ bad: 'x' }) } },
            }),
          ],
          'workers.yaml': [machines('v1.36.7'), worker({ worse: 'x' })],
        },
        '--kubernetes-version=1.34',
        '--waive=unsupported-version=has whole tables',
      ),
    ).toMatchObject({
      checked: { clusters: 1, files: 3 },
      found: [
        'pod-service-overlap cluster.yaml cidrBlocks:',
        `unknown-flag cp.yaml ${flagLine('bad')}`,
        `unknown-flag workers.yaml ${flagLine('worse')}`,
      ],
    });
  });

  test('flavours with the same names stay apart', async () => {
    const files = {
      'a.yaml': [theCluster(), controlPlane()],
      'b.yaml': [theCluster('10.100.0.0/16'), controlPlane()],
    };
    expect((await check(files)).found).toEqual(['pod-service-overlap b.yaml cidrBlocks:']);
  });

  test('workers of an older minor are judged by their own', async () => {
    const old = (version: string) => ({
      'a.yaml': [
        theCluster(),
        controlPlane(),
        machines(version),
        worker({ 'pod-infra-container-image': 'x' }),
      ],
    });
    expect((await check(old('v1.34.3'))).found.join()).not.toContain('unknown-flag');
    expect((await check(old('v1.36.1'))).found.join()).toContain('unknown-flag');
  });

  test('files are those of the machines, and one from a Secret is listed', async () => {
    const files = [BAD_PATCH, { path: '/etc/kubernetes/cloud.conf', contentFrom: { secret: {} } }];
    const { found, unchecked } = await check({
      'a.yaml': [
        theCluster(),
        controlPlane({ initConfiguration: PATCHES, joinConfiguration: PATCHES, files }),
      ],
    });
    expect(found).toEqual(['patch-breaks-pod a.yaml - name: etc']);
    expect(unchecked).toMatch(/a.yaml Line \d+: \/etc\/kubernetes\/cloud.conf was not read/);
  });

  test("a ClusterClass's templates get the version and the ranges of its Cluster", async () => {
    const ref = (to: Data) => ({ [api === 'v1beta1' ? 'ref' : 'templateRef']: to });
    const bootstrap = { bootstrap: ref(WORKER) };
    const named = api === 'v1beta1' ? { class: 'c' } : { classRef: { name: 'c' } };
    const { found, unchecked, checked } = await check({
      'class.yaml': [
        of('', 'ClusterClass', 'c', {
          controlPlane: ref({ kind: 'KubeadmControlPlaneTemplate', name: 't' }),
          workers: {
            machineDeployments: [api === 'v1beta1' ? { template: bootstrap } : bootstrap],
          },
          patches: [{ name: 'a' }],
        }),
        of('controlplane.', 'KubeadmControlPlaneTemplate', 't', { template: { spec: {} } }),
        worker({ 'max-pods': '400' }),
      ],
      'cluster.yaml': [theCluster(undefined, { topology: { ...named, version: 'v1.36.7' } })],
    });
    expect([found, checked]).toEqual([
      [expect.stringMatching(/^max-pods class.yaml/)],
      { clusters: 1, files: 2 },
    ]);
    expect(unchecked).toMatch(
      /^class.yaml Line \d+: The ClusterClass's patches were not applied.$/,
    );
  });

  const TEMPLATE = [
    theCluster('${POD_CIDR}'),
    controlPlane({
      clusterConfiguration: {
        certificateValidityPeriodDays: 30,
        apiServer: { extraArgs: flags({ v: '${V}', profiling: 'false' }) },
      },
      initConfiguration: {
        nodeRegistration: { name: '{{ local_hostname }}' },
        localAPIEndpoint: { bindPort: '${PORT:=6443}' },
      },
      joinConfiguration: { nodeRegistration: { name: '{{ local_hostname }}' } },
    }),
  ];

  test("variables and Cluster API's own fields get no finding, and are listed", async () => {
    const { found, unchecked } = await check({ 'a.yaml': TEMPLATE });
    expect(found).toEqual([]);
    expect(unchecked).toMatch(/certificateValidityPeriodDays .* not read[^]*template variables/);
  });

  test('import leaves variables out, and says so', () => {
    const { source, notes } = imported(TEMPLATE);
    expect(source).not.toMatch(/\$\{|\{\{|unknown/);
    expect(notes).toMatch(
      /not carried over: in.yaml:\d+ \(networking.podSubnet\): This is a template variable/,
    );
    expect(synthesized(source).the('ClusterConfiguration').apiServer.extraArgs).toEqual(
      args({ profiling: 'false' }),
    );
  });

  test('import makes a pool of the workers where the endpoint is stated', () => {
    const endpoint = { controlPlaneEndpoint: { host: 'api.example.com', port: 6443 } };
    const { source } = imported([
      theCluster(undefined, endpoint),
      controlPlane(),
      machines('v1.36.7'),
      worker({ 'max-pods': '50' }),
    ]);
    const output = synthesized(source);
    expect(output.the('ClusterConfiguration').networking.podSubnet).toBe('10.244.0.0/16');
    expect(output.the('JoinConfiguration')).toMatchObject({
      discovery: { bootstrapToken: { apiServerEndpoint: 'api.example.com:6443' } },
      nodeRegistration: { kubeletExtraArgs: args({ 'max-pods': '50' }) },
    });
  });

  test('a comment in the outer file waives', async () => {
    const text = `# cdk8s-kubeadm waive pod-service-overlap: known\n${toYaml(theCluster('10.100.0.0/16'), controlPlane())}`;
    expect((await check({ 'a.yaml': text })).found).toEqual([]);
  });
});

describe('kind', () => {
  const config = (changes: Data, tag = 'v1.36.1'): Files => ({
    'kind.yaml': [
      merge<Data>(
        {
          kind: 'Cluster',
          apiVersion: 'kind.x-k8s.io/v1alpha4',
          nodes: [{ image: `kindest/node:${tag}` }],
        },
        changes,
      ),
    ],
  });
  const patches = (...documents: object[]) => ({
    kubeadmConfigPatches: documents.map((each) => toYaml(each)),
  });
  const scheduler = (extraArgs: unknown, more: Data = {}) => ({
    kind: 'ClusterConfiguration',
    scheduler: { extraArgs },
    ...more,
  });
  const node = (more: Data) => ({
    nodes: [{ image: 'kindest/node:v1.36.1' }, { role: 'worker', ...more }],
  });

  test.each<[string, Files, string[]]>([
    ['a plain config', config(node({})), []],
    [
      'ranges',
      config({ networking: { podSubnet: '10.96.0.0/17' } }),
      ['pod-service-overlap podSubnet: 10.96.0.0/17'],
    ],
    [
      'gates',
      config({ featureGates: { TTLAfterFinished: true } }),
      ['unknown-feature-gate TTLAfterFinished: true'],
    ],
    [
      'labels',
      config(node({ labels: { 'node-role.kubernetes.io/a': 'b' } })),
      ['node-label labels:'],
    ],
    [
      'arguments of both shapes, which kind merges',
      config(patches(scheduler({ port: 'x' }), scheduler(args({ v: 'x' })))),
      ['unknown-flag port: x', 'invalid-value - name: v'],
    ],
    [
      'a list where kind writes v1beta3',
      config(patches(scheduler(args({ v: '2' }))), 'v1.35.0'),
      ['wrong-type extraArgs:'],
    ],
    [
      'a patch of another version',
      config(patches(scheduler({ v: '2' }, { apiVersion: 'kubeadm.k8s.io/v1beta3' }))),
      ['ignored-config kind: ClusterConfiguration'],
    ],
    [
      'an Init on a worker',
      config(node(patches({ kind: 'InitConfiguration' }))),
      [expect.stringMatching(/^ignored-config/)],
    ],
    [
      'a JSON patch',
      config({
        kubeadmConfigPatchesJSON6902: [
          {
            kind: 'ClusterConfiguration',
            patch: '- op: add\n  path: /imageRepository\n  value: k8s.gcr.io\n',
          },
        ],
      }),
      ['frozen-registry value: k8s.gcr.io'],
    ],
  ])('%s', async (_, files, expected) => {
    expect((await check(files)).found.map((each) => each.replace(' kind.yaml', ''))).toEqual(
      expected,
    );
  });
});

describe('cloud-init', () => {
  const KUBEADM = '/etc/kubeadm.yaml';
  const userData = (...write_files: object[]) => `#cloud-config\n${toYaml({ write_files })}`;
  const founding = (changes: Data = {}) => ({
    path: KUBEADM,
    content: toYaml(init(changes), cluster()),
  });
  const WRONG = toYaml(init({ token: TOKEN }), cluster());

  test.each([
    ['b64', Buffer.from(WRONG).toString('base64')],
    ['gz+b64', gzipSync(WRONG).toString('base64')],
    ['gzip', `!!binary ${gzipSync(WRONG).toString('base64')}`],
  ])('content in %s is located at its path', async (encoding, content) => {
    const text = `write_files:\n- content: ${content}\n  encoding: ${encoding}\n  path: ${KUBEADM}\n`;
    expect((await check({ 'user-data': text })).found).toEqual([
      `unknown-field user-data path: ${KUBEADM}`,
    ]);
  });

  test("a machine's other files count, and machines meet in one cluster", async () => {
    const { found, checked } = await check({
      'cp.yaml': userData(founding(PATCHES), BAD_PATCH, {
        path: '/etc/default/kubelet',
        content: '# ours\nKUBELET_EXTRA_ARGS=--network-plugin=cni\n',
      }),
      'worker.yaml': userData({
        path: KUBEADM,
        content: toYaml(join({ nodeRegistration: { name: 'cp-1' } })),
      }),
    });
    expect(checked).toEqual({ clusters: 1, files: 2 });
    expect(found).toEqual([
      'patch-breaks-pod cp.yaml - name: etc',
      'unknown-flag cp.yaml KUBELET_EXTRA_ARGS=--network-plugin=cni',
      'duplicate-node worker.yaml name: cp-1',
    ]);
  });

  test("containerd's config is located in the outer file", async () => {
    const content =
      'version = 2\n[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\nSystemdCgroup = false\n';
    const { found } = await check({
      'a.yaml': userData(founding(), { path: '/etc/containerd/config.toml', content }),
    });
    expect(found).toEqual(['runtime-mismatch a.yaml SystemdCgroup = false']);
  });

  test('user data that repeats a file is no second node', async () => {
    const files = { 'kubeadm.yaml': founding().content, 'cp.yaml': userData(founding()) };
    expect(await check(files)).toMatchObject({
      found: [],
      unchecked: 'cp.yaml It repeats other files of the input.',
    });
  });

  test('variables are by design only under the jinja header', async () => {
    const text = userData(founding({ nodeRegistration: { name: '{{ v1.local_hostname }}' } }));
    expect((await check({ 'a.yaml': text })).found).toEqual([
      expect.stringMatching(/^unfilled-variable/),
    ]);
    const unquoted = text.replace(/['"](\{\{.*\}\})['"]/, '$1');
    expect(await check({ 'a.yaml': `## template: jinja\n${unquoted}` })).toMatchObject({
      code: 0,
      found: [],
    });
  });

  test('a secret in a line of JSON is masked', async () => {
    const content = toYaml(
      init({ nodeRegistration: { kubeletExtraArgs: args({ 'client-secret': 'hunter2' }) } }),
    );
    const inner =
      content.slice(content.indexOf('nodeRegistration')) +
      content.slice(0, content.indexOf('localAPI'));
    const { output } = await cli(
      ['check'],
      JSON.stringify({ write_files: [{ content: inner, path: KUBEADM }] }),
    );
    expect(output).toContain('value: ********');
    expect(output).not.toContain('hunter2');
  });

  test('a compressed file past the size limit is listed', async () => {
    const content = gzipSync(Buffer.alloc(65 * 1024 * 1024)).toString('base64');
    const { output, code } = await check({
      'a.yaml': userData({ path: KUBEADM, encoding: 'gz+b64', content }),
    });
    expect([code, output]).toEqual([2, expect.stringContaining('more than the size limit')]);
  });
});

describe('what is not read', () => {
  const CONFIG = toYaml(cluster());
  const SECRET = { 'manifests/secret.yaml': [object('Secret', 'a', { data: { a: 'YQ==' } })] };

  describe.each<[string, Files[string], RegExp]>([
    ['main.tf', `content = <<EOT\n${CONFIG}EOT\n`, /must be rendered/],
    ['init.sh', `#!/bin/sh\ncat <<EOF\n${CONFIG}EOF\n`, /must be rendered/],
    [
      'chart/templates/cp.yaml',
      'apiVersion: controlplane.cluster.x-k8s.io/v1beta1\nkind: KubeadmControlPlane\n{{- if .a }}\n',
      /must be rendered/,
    ],
    ['tasks.yaml', [[{ copy: { content: CONFIG } }]], /Line 2: .* in a form that is not read/],
    [
      'old.yaml',
      [{ apiVersion: 'bootstrap.cluster.x-k8s.io/v1alpha3', kind: 'KubeadmConfig' }],
      /neither v1beta1/,
    ],
    [
      'script.yaml',
      [{ write_files: [{ path: '/a.sh', content: `#!/bin/sh\ncat <<EOF\n${CONFIG}EOF` }] }],
      /in a script/,
    ],
    ['kind.yaml', [{ apiVersion: 'kind.x-k8s.io/v1alpha4', kind: 'cluster' }], /misspelt/],
    ['cp.yaml', [{ kind: 'KubeadmControlPlane' }], /missing or misspelt/],
    ['command.yaml', [{ runcmd: [`cat <<EOF\n${CONFIG}EOF`] }], /Line 3: /],
  ])('%s', (name, content, why) => {
    test('is listed beside a cluster', async () => {
      const { code, unchecked } = await check({ [name]: content, 'other/kubeadm.yaml': CONFIG });
      expect([code, unchecked]).toEqual([
        0,
        expect.stringMatching(new RegExp(`^${name} .*${why.source}.*$`)),
      ]);
    });

    test('does not pass beside a mere Secret', async () => {
      const { code, output } = await check({ [name]: content, ...SECRET });
      expect([code, output]).toEqual([2, expect.stringMatching(why)]);
    });
  });
});

test("a dump on standard input is compared with a machine's manifests, backups included", async () => {
  const project = new Project();
  const pod = toYaml(staticPod('kube-scheduler', { command: ['kube-scheduler', '--v=2'] }));
  ['a.yaml', 'a.yaml.bak'].forEach((name) =>
    project.write(`etc/kubernetes/manifests/${name}`, pod),
  );
  const dump = object('ConfigMap', 'kubeadm-config', {
    data: { ClusterConfiguration: toYaml(cluster()) },
  });
  const folder = project.path('etc/kubernetes/manifests');
  const { output } = await cli(['check', '-', folder, '--format=json'], toYaml(dump));
  project.remove();
  expect(JSON.parse(output).findings.map(({ rule }: Finding) => rule)).toEqual([
    'static-pod-differs',
    'duplicate-static-pod',
    'static-pod-differs',
  ]);
});

describe('a template variable gets one finding', () => {
  test.each([
    '${A}',
    '$API_HOST:6443',
    '{API_HOST}',
    "'{{ a }}'",
    '<host>:6443',
    '__HOST__',
    "'@@HOST@@'",
  ])('%s', async (variable) => {
    const text = toYaml(init(), cluster({ controlPlaneEndpoint: 'here' }), join()).replace(
      'here',
      () => variable,
    );
    expect(await check({ 'a.yaml': text })).toMatchObject({
      code: 1,
      found: [`unfilled-variable a.yaml controlPlaneEndpoint: ${variable}`],
    });
  });

  test('and a wrong name beside it is still found', async () => {
    const scheduler = { extraArgs: args({ port: '${PORT}' }) };
    const { found } = await check({ 'a.yaml': [cluster({ scheduler })] });
    expect(found.map((each) => each.split(' ')[0])).toEqual(['unknown-flag', 'unfilled-variable']);
  });
});
