import * as fs from 'node:fs';
import * as path from 'node:path';
import { toYaml } from '../../../src/core/yaml';
import { LIMITS } from '../../../src/model/read/limits';
import { cloudController, dist, EXTERNAL, KUBEADM_FILE, object } from '../../rules/manifests';
import { MISTAKES, SAMPLES } from '../../rules/samples';
import {
  args,
  findingsOf,
  init,
  join,
  kubelet,
  supportedCluster as cluster,
  TOKEN,
} from '../../rules/support';
import { apartFromSupport } from '../../support/findings';
import { cli, Project } from '../../support/project';

const OVERLAP = [init(), cluster({ networking: { podSubnet: '10.100.0.0/16' } })];
const CROWDED = [cluster(), kubelet({ maxPods: 400 })];
const NAMESAKE = { nodeRegistration: { name: 'cp-1' } };
const at = (endpoint: string) => ({
  discovery: { bootstrapToken: { apiServerEndpoint: endpoint } },
});

let project: Project;
beforeEach(() => (project = new Project()));
afterEach(() => project.remove());

/** Writes the files, and checks their folder or the paths in it that the arguments start with `./`. */
async function check(files: Record<string, string | object[]>, ...words: string[]) {
  for (const [file, content] of Object.entries(files)) {
    project.write(file, typeof content === 'string' ? content : toYaml(...content));
  }
  const named = words.map((word) => (word.startsWith('./') ? project.path(word) : word));
  const folder = words.some((word) => word.startsWith('./')) ? [] : [project.root];
  const { code, output } = await cli(['check', ...folder, ...named]);
  return { code, output: output.replaceAll(`${project.root}/`, '') };
}

async function report(files: Record<string, string | object[]>, ...words: string[]) {
  const parsed = JSON.parse((await check(files, '--format', 'json', ...words)).output);
  return { ...parsed, found: parsed.findings.map((each: any) => `${each.rule} ${each.file}`) };
}

describe('output', () => {
  test('text shows the line as a compiler would', async () => {
    expect(await check({ 'a.yaml': OVERLAP })).toEqual({
      code: 1,
      output: [
        'a.yaml:13: error: podSubnet 10.100.0.0/16 lies inside serviceSubnet 10.96.0.0/12, so no address is left for pods. [pod-service-overlap]',
        '  13 |   podSubnet: 10.100.0.0/16',
        '     |   ^^^^^^^^^^^^^^^^^^^^^^^^ networking.podSubnet',
        '     = Use separate ranges, such as 10.244.0.0/16 for pods and 10.96.0.0/12 for services.',
        '',
        '1 error, 0 warnings in 1 file of 1 cluster.\n',
      ].join('\n'),
    });
  });

  test('JSON has the keys that it promises', async () => {
    expect((await report({ 'a.yaml': OVERLAP })).findings).toEqual([
      {
        rule: 'pod-service-overlap',
        severity: 'error',
        message: expect.any(String),
        remedy: expect.any(String),
        file: 'a.yaml',
        line: 13,
        field: 'networking.podSubnet',
      },
    ]);
  });

  test('SARIF has rules, locations and suppressions', async () => {
    const files = { 'a b.yaml': OVERLAP, 'c.yaml': CROWDED };
    const log = JSON.parse(
      (await check(files, '--format=sarif', '--waive', 'max-pods=own pool')).output,
    );
    const physicalLocation = {
      artifactLocation: { uri: 'file://a%20b.yaml' },
      region: { startLine: 13 },
    };
    expect(log.version).toBe('2.1.0');
    expect(log.runs[0].results).toMatchObject([
      { ruleId: 'pod-service-overlap', level: 'error', locations: [{ physicalLocation }] },
      { ruleId: 'max-pods', suppressions: [{ justification: 'own pool' }] },
    ]);
    for (const { ruleId, ruleIndex } of log.runs[0].results) {
      expect(log.runs[0].tool.driver.rules[ruleIndex].id).toBe(ruleId);
    }
  });

  test("a file's text cannot steer the terminal", async () => {
    const { output } = await check({ 'a.yaml': [cluster({ 'x\u001b[2J\n0 errors': 1 })] });
    expect(output).not.toContain('\u001b');
    expect(output).not.toMatch(/^0 errors/m);
  });
});

describe('secrets are masked', () => {
  const KEY = '0123456789abcdef'.repeat(4);
  const header = 'apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n';
  test.each([
    ['in a misplaced field', `${header}token: ${TOKEN}\n`, TOKEN],
    ['in a misspelt field', `${header}certificateKy: ${KEY}\n`, KEY],
    [
      'on a line that does not parse',
      `${header}certificateKey: "hunter2 and more" x: y\n`,
      'hunter2',
    ],
    [
      'in JSON on one line',
      JSON.stringify({ x: 1, bootstrapTokens: [{ token: 'hunter2' }], ...init() }),
      'hunter2',
    ],
    [
      'in a flag',
      `${header}nodeRegistration: {kubeletExtraArgs: [{name: client-secret, value: hunter2}]}\n`,
      'hunter2',
    ],
    ['in a URL', `${header}proxy: http://me:hunter2@proxy\n`, 'hunter2'],
    [
      'in a Secret',
      toYaml(object('Secret', 'a', { stringData: { anything: 'hunter2' } })),
      'hunter2',
    ],
  ])('%s', async (_, text, secret) => {
    const { output } = await check({ 'a.yaml': text }, './a.yaml');
    expect(output).toContain('********');
    expect(output).not.toContain(secret);
    expect((await check({}, './a.yaml', '--format=json')).output).not.toContain(secret);
  });
});

describe('options', () => {
  test('a warning fails only with --strict', async () => {
    expect((await check({ 'a.yaml': CROWDED })).code).toBe(0);
    expect((await check({}, '--strict')).code).toBe(1);
    expect((await check({}, '--strict', '--waive', 'max-pods=own pool')).code).toBe(0);
  });

  test('--kubernetes-version shows what the next minor breaks', async () => {
    const apiServer = { extraArgs: args({ 'cloud-provider': 'external' }) };
    expect(
      (await report({ 'a.yaml': [cluster({ kubernetesVersion: '1.32.3', apiServer })] })).found,
    ).toEqual(['unsupported-version a.yaml']);
    expect((await report({}, '--kubernetes-version', '1.33')).found).toEqual([
      'unsupported-version a.yaml',
      'unknown-flag a.yaml',
    ]);
  });

  test.each([[[]], [['-']]])('standard input is read with the paths %j', async (paths) => {
    const { code, output } = await cli(['check', ...paths], toYaml(...OVERLAP));
    expect([code, output]).toEqual([1, expect.stringMatching(/^<stdin>:13: error/)]);
  });

  test.each([
    [['--kubernetes-version', 'next'], /Use a version such as/],
    [['--format', 'xml'], /text, json, sarif/],
    [['--waive', 'max-pods'], /a rule and a reason/],
    [['--waive', 'max-pod=x'], /Did you mean max-pods/],
    [['./absent.yaml'], /absent.yaml: there is no such file/],
  ])('%j is refused', async (words, pattern) => {
    expect(await check({ 'a.yaml': CROWDED }, ...words)).toEqual({
      code: 2,
      output: expect.stringMatching(pattern),
    });
  });
});

describe('what is read', () => {
  const UNRELATED = {
    'compose.yaml': 'services: {}\n',
    'chart/templates/a.yaml': 'a: {{ .Values.a }}\n',
    'app.yaml': [object('Service', 'app')],
    'cluster.json': '{"name": "of another tool"}',
    'node_modules/a.yaml': OVERLAP,
  };

  test('unrelated files are passed over', async () => {
    expect(await check({ ...UNRELATED, 'a.yaml': [cluster()] })).toEqual({
      code: 0,
      output: '0 errors, 0 warnings in 1 file of 1 cluster.\n',
    });
  });

  test('nothing to check is said, with exit 2', async () => {
    expect(await check(UNRELATED)).toEqual({
      code: 2,
      output: expect.stringContaining('nothing to check'),
    });
    expect((await check({}, './chart/templates/a.yaml')).output).toMatch(
      /Line 1: This is not valid YAML/,
    );
  });

  test('a kubeadm file that does not parse is an error', async () => {
    expect((await report({ 'a.yaml': `${toYaml(cluster())}\tx: 1\n` })).found).toEqual([
      'yaml-syntax a.yaml',
    ]);
  });

  test('a file counts once, however many paths and links lead to it', async () => {
    project.link('loop', '.');
    project.link('broken.yaml', 'absent');
    const { found, unchecked } = await report({ 'a.yaml': OVERLAP }, './', './a.yaml');
    expect(found).toEqual(['pod-service-overlap a.yaml']);
    expect(unchecked).toEqual([
      { file: 'broken.yaml', message: expect.stringContaining('ENOENT') },
    ]);
  });

  test('a file past the size limit is refused by name, and noted in a folder', async () => {
    project.write('huge.yaml', '');
    fs.truncateSync(project.path('huge.yaml'), LIMITS.bytes + 1);
    expect(await check({}, './huge.yaml')).toEqual({
      code: 2,
      output: expect.stringContaining('64 MiB'),
    });
    expect((await report({ 'a.yaml': [cluster()] })).unchecked).toMatchObject([
      { file: 'huge.yaml' },
    ]);
  });
});

describe('the output of synthesis', () => {
  const under = (folder: string, files: object) =>
    Object.fromEntries(
      Object.entries(files).map(([file, content]) => [`${folder}/${file}`, content]),
    );

  test('the examples get no finding', async () => {
    const { code, output } = await cli([
      'check',
      '--strict',
      path.join(__dirname, '../../../dist'),
    ]);
    expect([code, output]).toEqual([
      0,
      expect.stringMatching(/^0 errors, 0 warnings in \d+ files of \d+ clusters/m),
    ]);
  });

  test('copies for bootstrap and cloud-init are not reported again', async () => {
    const secret = [object('Secret', 'a', { data: { a: 'YQ==' } })];
    const files = dist({
      'manifests/a.yaml': secret,
      'hosts/cp-1/etc/kubernetes/bootstrap/manifests/a.yaml': secret,
      'cloud-init/cp-1.yaml': OVERLAP,
      [`hosts/cp-1/${KUBEADM_FILE}`]: [init(), cluster()],
    });
    expect((await report(files)).found).toEqual(['secret-in-manifest manifests/a.yaml']);
  });

  test('a fleet is checked as one', async () => {
    const member = (name: string) => under(name, dist({}, { name, connectedNetworks: ['vpn'] }));
    const { found } = await report({ ...member('a'), ...member('b') });
    expect(found).toContain(`connected-range-overlap b/hosts/cp-1/${KUBEADM_FILE}`);
  });

  test('a file that cluster.json lists must be there', async () => {
    const files = dist({}, { hosts: { 'cp-1': { files: { '/etc/lost': { mode: '0644' } } } } });
    expect(await check(files)).toEqual({
      code: 2,
      output: expect.stringMatching(/etc\/lost: cluster.json lists/),
    });
  });
});

describe('grouping', () => {
  test('a folder of unrelated files gives what each gives alone', async () => {
    const { findings, checked } = JSON.parse(
      (await cli(['check', MISTAKES, '--format=json'])).output,
    );
    const alone = SAMPLES.flatMap(({ text, twin }) => [...findingsOf(text), ...findingsOf(twin)]);
    expect(checked.clusters).toBe(2 * SAMPLES.length);
    expect(
      apartFromSupport(findings)
        .map((each) => each.message)
        .sort(),
    ).toEqual(alone.map((each) => each.message).sort());
  });

  test('the files of one cluster are checked together', async () => {
    const { found } = await report({
      'cluster.yaml': [cluster()],
      'init.yaml': [init({ nodeRegistration: EXTERNAL })],
      'kubelet.yaml': [kubelet({ maxPods: 400 })],
      'nodes/join.yaml': [join(NAMESAKE)],
      'manifests/ccm.yaml': [cloudController({}, { dnsPolicy: 'ClusterFirstWithHostNet' })],
    });
    expect(found).toEqual([
      'max-pods kubelet.yaml',
      'bootstrap-deadlock manifests/ccm.yaml',
      'external-cloud-provider nodes/join.yaml',
      'duplicate-node nodes/join.yaml',
    ]);
  });

  test('a Join goes to the cluster that it dials', async () => {
    const { found } = await report({
      'a.yaml': [
        init({ nodeRegistration: { name: 'a' } }),
        cluster({ controlPlaneEndpoint: 'a.example.com' }),
      ],
      'b.yaml': [init(), cluster({ controlPlaneEndpoint: 'b.example.com' })],
      'to-a.yaml': [join({ ...NAMESAKE, ...at('a.example.com:6443') })],
      'to-b.yaml': [join({ ...NAMESAKE, ...at('b.example.com:6443') })],
    });
    expect(found).toEqual(['duplicate-node to-b.yaml']);
  });

  test('each folder keeps its own', async () => {
    const { found } = await report({
      'a/kubeadm.yaml': [init(), cluster()],
      'a/join.yaml': [join()],
      'b/kubeadm.yaml': [init(), cluster()],
      'b/join.yaml': [join(NAMESAKE)],
      'c/kubelet.yaml': [kubelet({ maxPods: 400 })],
    });
    expect(found).toEqual(['duplicate-node b/join.yaml']);
  });

  test('a file that could belong to several, or to none, is checked alone, and that is said', async () => {
    const { found, unchecked } = await report({
      'a.yaml': [init(), cluster()],
      'b.yaml': [init(), cluster()],
      'either.yaml': [join(NAMESAKE)],
      'other/a.yaml': [init(), cluster()],
      'other/neither.yaml': [join({ ...NAMESAKE, ...at('elsewhere:6443') })],
    });
    expect(found).toEqual([]);
    expect(unchecked.filter((each: any) => each.message.includes('clearly'))).toHaveLength(2);
  });

  test("copies of machines' /etc/kubernetes are one cluster", async () => {
    const second = join({
      ...NAMESAKE,
      controlPlane: { localAPIEndpoint: { advertiseAddress: '192.0.2.11' } },
    });
    const { found, checked } = await report({
      [`one/${KUBEADM_FILE}`]: [init(), cluster()],
      [`two/${KUBEADM_FILE}`]: [second],
      'two/etc/kubernetes/phases/cluster.yaml': [cluster()],
    });
    expect([found, checked.clusters]).toEqual([[`duplicate-node two/${KUBEADM_FILE}`], 1]);
  });
});
