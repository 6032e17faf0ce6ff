import * as fs from 'node:fs';
import { App } from 'cdk8s';
import { Project } from '../../support/project';
import { clusterWith } from '../../support/synth';

const TOKEN = '012345.0123456789012345';
let project: Project;

beforeEach(() => {
  project = new Project();
  const app = new App({ outdir: project.path('dist') });
  const cluster = clusterWith({ kubernetesVersion: '1.36.7' }, app);
  cluster.addNodePool('batch', { joinTokens: ['v2', 'v1'] });
  cluster.addNodePool('plain');
  app.synth();
  project.useSecrets((secrets) => (secrets.poolTokens = { 'batch.v1': TOKEN }));
});
afterEach(() => project.remove());

const addV2 = () => project.secrets('--add-pool-token', 'batch.v2');

test('a new file has every token that the pools name', async () => {
  fs.rmSync(project.path('secrets.yaml'));
  await project.secrets();
  expect(Object.keys(project.yaml('secrets.yaml').poolTokens)).toEqual(['batch.v1', 'batch.v2']);
});

test('render says how to add a missing token, and adding it twice keeps it', async () => {
  expect(await project.render()).toEqual({
    code: 1,
    output: expect.stringContaining('--add-pool-token batch.v2'),
  });
  await addV2();
  const text = project.read('secrets.yaml');
  expect(await addV2()).toEqual({ code: 0, output: expect.stringContaining('already') });
  expect(project.read('secrets.yaml')).toBe(text);

  expect((await project.render()).output).toMatch(/^note: New machines of plain can join only/m);
  expect((await project.render('--host', 'batch')).output).not.toContain('note:');
  expect(project.read('out/hosts/cp-1/etc/kubernetes/pool-tokens.yaml')).toContain(
    'token-id: "012345"',
  );
});

test('--renew-token changes the user data of only the pool that has no token of its own', async () => {
  const userData = async () => {
    await project.render();
    return ['batch', 'plain'].map((pool) => project.read(`out/cloud-init/${pool}.yaml`));
  };
  await addV2();
  const before = await userData();
  await project.secrets('--renew-token');
  expect((await userData()).map((text, index) => text === before[index])).toEqual([true, false]);
});

test.each(['batch', 'batch.v3', TOKEN])('--add-pool-token cannot be %s', async (id) => {
  const { code, output } = await project.secrets('--add-pool-token', id);
  expect([code, output]).toEqual([2, expect.stringContaining('batch.v1, batch.v2')]);
  expect(output).not.toContain(TOKEN);
});

test.each<[string, (secrets: any) => string]>([
  ['malformed', () => 'short'],
  ['the shared one', ({ bootstrapToken }) => bootstrapToken],
  ['another of a pool', () => TOKEN],
])('a token that is %s is refused', async (_, tokenOf) => {
  project.useSecrets(
    (secrets) => (secrets.poolTokens = { 'batch.v1': TOKEN, 'batch.v2': tokenOf(secrets) }),
  );
  expect(await project.render()).toEqual({
    code: 2,
    output: expect.stringContaining('poolTokens.batch.v2 must be'),
  });
});
