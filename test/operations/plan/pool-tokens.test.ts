import { KubeadmJoin } from '../../../src';
import { clusterWith, FACTS, findingsOf, outputOf, ownChart } from '../../support/synth';
import { commandsOn, Description, outline, planOf, worker } from './support';

const pool = (...names: string[]): Description => ({
  extend: (cluster) =>
    cluster.addNodePool('batch', { joinTokens: names.length > 0 ? names : undefined }),
});
const tokenSteps = (before: Description, change: Description) =>
  outline(planOf(before, change)).filter((title) => /\btokens?\b/.test(title));

describe('the output', () => {
  const cluster = clusterWith({
    controlPlane: [1, 2, 3].map((n) => ({ name: `cp-${n}`, address: `10.0.0.${n}` })),
  });
  cluster.addNodePool('batch', { joinTokens: ['v2', 'v1'] });
  cluster.addNodePool('by.file', {
    joinTokens: ['v1'],
    kubeadm: { joinConfig: { discovery: { file: { kubeConfigPath: 'https://example.com/c' } } } },
  });
  cluster.addNodePool('plain');
  const { files } = outputOf(cluster);
  const tokensOn = (host: string) => {
    const own = Object.keys(files).filter((path) => path.startsWith(`hosts/${host}/`));
    const text = own.map((path) => files[path]).join();
    return [...new Set(text.match(/(?<=<secret:)(bootstrapToken|poolToken\.[\w.]+\.v\d)/g))].sort();
  };

  test('gives a pool only its first token, and the control planes all', () => {
    const all = ['poolToken.batch.v1', 'poolToken.batch.v2', 'poolToken.by.file.v1'];
    expect(['batch', 'by.file', 'plain', 'worker-1', 'cp-1', 'cp-3'].map(tokensOn)).toEqual([
      ['poolToken.batch.v2'],
      ['poolToken.by.file.v1'],
      ['bootstrapToken'],
      ['bootstrapToken'],
      ['bootstrapToken', ...all],
      ['bootstrapToken', ...all],
    ]);
  });

  test('says in the README which pools have none, and has no finding for --strict to fail on', () => {
    expect(files['README.md']).toContain('New machines of `plain` can join only until');
    expect(findingsOf(cluster)).toEqual([]);
  });
});

test.each<[any, string]>([
  [[], 'at least one entry'],
  [['a b'], 'joinTokens cannot be "a b". Use letters'],
  [['v1', 'v1'], 'Name each token once'],
  [['abcdef.0123456789abcdef'], 'prod: the pool p: joinTokens cannot have a name with a dot'],
])('joinTokens cannot be %j', (joinTokens, message) => {
  expect(() => clusterWith().addNodePool('p', { joinTokens })).toThrow(message);
});

test('a token is refused where nothing would publish it', () => {
  const own = { joinTokens: ['v1'] };
  const message = 'joinTokens is only for the pools of a Cluster';
  expect(() => clusterWith({ workers: [{ name: 'w', ...own }] })).toThrow(message);
  expect(() => new KubeadmJoin(ownChart(), 'p', { ...FACTS, pool: own })).toThrow(message);
});

test.each<[string, Description, Description, string[]]>([
  ['a new pool', {}, pool('v1'), ["Update the pools' tokens: publish batch.v1"]],
  ['a first token', pool(), pool('v1'), ["Update the pools' tokens: publish batch.v1"]],
  ['a rotation', pool('v1'), pool('v2', 'v1'), ["Update the pools' tokens: publish batch.v2"]],
  ['its end', pool('v2', 'v1'), pool('v2'), ["Update the pools' tokens: revoke batch.v1"]],
  ['another order', pool('v1', 'v2'), pool('v2', 'v1'), []],
  ['a new worker', pool('v1'), { workers: [1, 2, 3].map(worker) }, ['Publish the bootstrap token']],
  ['no pool', pool('v1'), { extend: undefined }, ["Update the pools' tokens: revoke batch.v1"]],
  [
    'a return to the shared token',
    pool('v1'),
    pool(),
    ["Update the pools' tokens: revoke batch.v1", 'Publish the bootstrap token'],
  ],
])('the plan for %s', (_, before, change, titles) => {
  expect(tokenSteps(before, change)).toEqual(titles.map((title) => `cp-1: ${title}`));
});

test('replacing a token restarts nothing, leaves the shared one alone, and warns of the gap', () => {
  const plan = planOf(pool('v1'), pool('v2'));
  expect(commandsOn(plan, null)).toContain('--add-pool-token batch.v2');
  expect(commandsOn(plan, null)).not.toContain('--renew-token');
  expect([plan.steps.flatMap(({ restarts }) => restarts), plan.notUnderstood]).toEqual([[], []]);
  expect(plan.notes).toEqual([
    expect.stringContaining('Give the machine template of batch'),
    expect.stringContaining('no machine joins until the template is updated'),
  ]);
  expect(planOf(pool('v2', 'v1'), pool('v2')).notes).toEqual([]);
});
