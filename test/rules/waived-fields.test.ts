import { ClusterOutput } from '../../src';
import { toYaml } from '../../src/core/yaml';
import { cli, Project } from '../support/project';
import { clusterWith } from '../support/synth';
import { args, cluster, findingsOf } from './support';

const FLAGS = { 'no-such': '1', 'no-such-either': '1' };
const [FIRST, SECOND] = Object.keys(FLAGS).map((name) => `apiServer.extraArgs[${name}]`);
const FILE = toYaml(cluster({ apiServer: { extraArgs: args(FLAGS) } }));

test.each([
  [FIRST, [SECOND]],
  ['apiServer.extraArgs.no-such', [SECOND]],
  ['apiServer', []],
  ['api', [FIRST, SECOND]],
  ['scheduler', [FIRST, SECOND]],
  ['', ['', FIRST, SECOND]],
])('a comment that names "%s" leaves %j', (field, left) => {
  const found = findingsOf(`# cdk8s-kubeadm waive unknown-flag@${field}: our own build\n${FILE}`);
  expect(found.map((finding) => finding.field)).toEqual(left);
});

test('--waive takes a field', async () => {
  const waiver = `unknown-flag@${FIRST}=ours: a=b`;
  const { output } = await cli(['check', '--format=json', '--waive', waiver], FILE);
  const { findings, waived } = JSON.parse(output);
  expect(waived).toMatchObject([{ field: FIRST, reason: 'ours: a=b' }]);
  expect(findings).toContainEqual(expect.objectContaining({ field: SECOND }));
});

test("an app's waivers hold at synthesis, and in cluster.json for check", async () => {
  const waivers = [{ rule: 'unknown-flag', reason: 'our own build', field: FIRST }];
  const own = clusterWith({
    kubernetesVersion: '1.34.3',
    apiServer: { extraArgs: FLAGS },
    waivers,
  });
  const output = ClusterOutput.of(own);
  const left = () => output.findings().filter(({ rule }) => rule === 'unknown-flag');
  expect(left()).toMatchObject([{ field: SECOND }]);

  const project = new Project();
  Object.entries(output.files()).forEach(([file, text]) => project.write(file, text));
  const checked = JSON.parse((await cli(['check', project.root, '--format=json'])).output);
  project.remove();
  expect(checked.waived).toMatchObject([{ field: FIRST }]);

  output.waive('unknown-flag', 'our own build', SECOND);
  expect(left()).toEqual([]);
  expect(() => output.waive('unknown-flag', 'why', ' ')).toThrow(/the field for waiving/);
});
