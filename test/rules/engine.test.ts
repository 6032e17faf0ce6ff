import * as fs from 'node:fs';
import * as path from 'node:path';
import { toYaml } from '../../src/core/yaml';
import { ClusterModel } from '../../src/model/cluster';
import { ruleIds, RULES } from '../../src/rules/catalog';
import { runRules } from '../../src/rules/engine';
import { ROOT } from '../support/docs';
import { dist, KUBEADM_FILE } from './manifests';
import {
  cluster,
  findingsOf,
  groupOf,
  init,
  Input,
  join,
  kubelet,
  supportedCluster,
  testRules,
} from './support';

const CROWDED = [init(), supportedCluster(), kubelet({ maxPods: 400 })];
const commented = (comment: string) => `# ${comment}\n${toYaml(...CROWDED)}`;
const run = (input: Input) => runRules(RULES, [groupOf(input)]);

test('rule ids are unique and in kebab case', () => {
  expect([...new Set(ruleIds())].filter((id) => /^[a-z]+(-[a-z0-9]+)*$/.test(id))).toEqual(
    ruleIds(),
  );
});

test("each rule is in a file of its id's name", () => {
  const files = fs.readdirSync(path.join(ROOT, 'src/rules'), { recursive: true }) as string[];
  const names = files.map((file) => path.basename(file, '.ts'));
  expect(ruleIds().filter((id) => !names.includes(id))).toEqual([]);
});

test('every rule is in a table of cases, which demands a failing and a passing one', () => {
  const tables = (fs.readdirSync(__dirname, { recursive: true }) as string[])
    .filter((file) => file.endsWith('.test.ts'))
    .map((file) => fs.readFileSync(path.join(__dirname, file), 'utf8'))
    .filter((source) => source.includes('testRules('))
    .join('\n');
  // A fleet rule needs several clusters, and so has tests of its own.
  const perCluster = RULES.filter((rule) => 'check' in rule).map(({ id }) => id);
  expect(perCluster.filter((id) => !new RegExp(`^ +'?${id}'?: `, 'm').test(tables))).toEqual([]);
});

describe('waivers', () => {
  test.each<[string, Input]>([
    [
      'cluster.json',
      dist(
        { [`hosts/cp-1/${KUBEADM_FILE}`]: CROWDED },
        { waivers: [{ rule: 'max-pods', reason: 'own pool' }] },
      ),
    ],
    ['a comment', commented('cdk8s-kubeadm waive max-pods: own pool')],
  ])('%s waives a rule, and the reason is kept', (_, input) => {
    expect(run(input)).toMatchObject({
      findings: [],
      waived: [{ rule: 'max-pods', reason: 'own pool' }],
    });
  });

  test("one cluster's waiver does not reach another", () => {
    const groups = [
      groupOf(commented('cdk8s-kubeadm waive max-pods: own pool'), 'a'),
      groupOf(CROWDED, 'b'),
    ];
    expect(runRules(RULES, groups).findings).toMatchObject([{ file: 'b/a.yaml' }]);
  });

  test('one without a reason waives nothing', () => {
    const found = findingsOf(commented('cdk8s-kubeadm waive max-pods'));
    expect(found.map(({ rule }) => rule)).toEqual(['invalid-waiver', 'max-pods']);
  });

  testRules({
    'invalid-waiver': {
      fails: [
        [
          dist({}, { waivers: [{ rule: 'max-pod', reason: 'x' }] }),
          /waivers\[0\].rule.*Did you mean max-pods/,
        ],
        [commented('cdk8s-kubeadm waive nonsense: x'), /no rule "nonsense"/, 'max-pods'],
      ],
      passes: [commented('cdk8s-kubeadm waive max-pods: own pool')],
    },
  });
});

describe("a node's kubelet config", () => {
  const patches = { patches: { directory: '/etc/kubernetes/patches' } };
  const worker = (name: string) => ({
    [`hosts/${name}/${KUBEADM_FILE}`]: [join({ nodeRegistration: { name }, ...patches })],
    [`hosts/${name}/etc/kubernetes/patches/kubeletconfiguration0+merge.yaml`]: [
      { maxPods: 400, podPidsLimit: null },
    ],
    [`hosts/${name}/etc/kubernetes/patches/kubeletconfiguration1+json.yaml`]: [
      [
        { op: 'add', path: '/clusterDNS/-', value: '169.254.20.10' },
        { op: 'remove', path: '/kubeReserved/cpu' },
      ],
    ],
  });
  const shared = kubelet({
    podPidsLimit: 9,
    clusterDNS: ['10.96.0.10'],
    kubeReserved: { cpu: '1', memory: '1Gi' },
  });
  const input = dist({
    [`hosts/cp-1/${KUBEADM_FILE}`]: [init(), cluster(), shared],
    ...worker('a'),
    ...worker('b'),
  });

  test('is the shared one after its patches, and is worked out once for equal patches', () => {
    expect(new ClusterModel(groupOf(input)).configsFor('kubelet').map(({ raw }) => raw)).toEqual([
      shared,
      kubelet({
        maxPods: 400,
        clusterDNS: ['10.96.0.10', '169.254.20.10'],
        kubeReserved: { memory: '1Gi' },
      }),
    ]);
  });

  test('gets one finding, in the patch that set the field', () => {
    expect(findingsOf(input)).toMatchObject([
      { rule: 'max-pods', file: expect.stringMatching(/hosts\/a\/.*0\+merge/), line: 1 },
    ]);
  });
});

test.each<[Input, RegExp]>([
  [[cluster({ kubernetesVersion: null })], /No exact version.*1.31 to 1.37/],
  [
    [cluster({ apiVersion: 'kubeadm.k8s.io/v1beta2', kubernetesVersion: '1.21.0' })],
    /Flags, feature gates and plugins/,
  ],
  [[cluster({ kubernetesVersion: '1.39.0' }), kubelet({ brandNew: 1 })], /brandNew/],
  [[init({ certificateKey: '<secret:certificateKey>' })], /placeholders/],
])('what could not be checked is said: %#', (input, pattern) => {
  expect(
    run(input)
      .unchecked.map(({ message }) => message)
      .join('\n'),
  ).toMatch(pattern);
});
