// A pool token's life, by the commands that are printed, against a real API server.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { load } from 'js-yaml';
import { kubectl, NEWEST_TESTED_VERSION } from '../../projenrc/programs/install';
import { scratchFolder } from '../../projenrc/programs/isolated';
import { Cluster } from '../../src';
import { APPLY_MANIFESTS } from '../../src/constructs/kubeadm/steps';
import { HOST_PATH } from '../../src/model/host-paths';
import { openCluster } from '../../src/operations/remote/cluster';
import { parseSecrets } from '../../src/operations/secrets/secrets-file';
import { judgePools } from '../../src/operations/status/pools';
import { ApiServer } from '../support/api-server';
import { until } from '../support/lab/until';
import { cli } from '../support/project';
import { Workspace } from '../support/workspace';

jest.setTimeout(900_000);

const workspace = new Workspace(scratchFolder(), 'prod');
const inWorkspace = (file: string) => path.join(workspace.root, file);
let api: ApiServer;
const tokens: Record<string, string> = {};

function describe(joinTokens?: string[]): void {
  workspace.synth((app) =>
    new Cluster(app, 'prod', {
      kubernetesVersion: NEWEST_TESTED_VERSION,
      controlPlane: [{ name: 'cp-1', address: '10.0.0.11' }],
    }).addNodePool('batch', { joinTokens }),
  );
}

/** The control plane is the folder `host`: its paths move there, and ssh runs the command here. */
function bash(script: string): string {
  const standIns = `
    ssh() { while [[ $1 != root@* ]]; do shift; done; sh -ec "$(sed 's|tar -C / |tar -C host |' <<<"\${*:2}")"; }`;
  const moved = script.replace(/(?<!\.)\/etc\/kubernetes/g, 'host$&');
  const { status, output } = api.network.run(
    'bash',
    ['-euo', 'pipefail', '-c', `${standIns}\n${moved}`],
    {
      cwd: workspace.root,
      env: { PATH: `${path.dirname(kubectl())}:${process.env.PATH}`, HOME: workspace.root },
      timeout: 600_000,
    },
  );
  expect({ status, output }).toMatchObject({ status: 0 });
  return output;
}

/** Changes the pool's tokens, and runs the plan's commands for the secrets file and for the tokens. */
async function change(joinTokens?: string[]): Promise<void> {
  describe(joinTokens);
  const cwd = process.cwd();
  process.chdir(workspace.root);
  try {
    const { output } = await cli(['plan', 'previous/prod', 'dist/prod', '--format', 'json']);
    const steps: { action: string; commands: string[] }[] = JSON.parse(output).steps;
    for (const command of steps[0].commands.filter((each) => each.startsWith('npx '))) {
      await workspace.cli(...command.split(' ').slice(2));
    }
    const [sync] = steps.filter(({ action }) => action.startsWith("Update the pools' tokens"));
    // The second run is that of someone who was interrupted.
    workspace.output += bash([...sync.commands, ...sync.commands].join('\n'));
  } finally {
    process.chdir(cwd);
  }
}

/** The token with which a machine from this user data would join. */
function tokenInUserData(folder: string): string {
  const { write_files }: any = load(
    fs.readFileSync(inWorkspace(`${folder}/cloud-init/batch.yaml`), 'utf8'),
  );
  const { content } = write_files.find((file: any) => file.path === HOST_PATH.kubeadmConfig);
  return (load(content) as any).discovery.bootstrapToken.token;
}

const whoIs = (token: string) => api.kubectl(['--token', token, 'auth', 'whoami']).output;

const untilAccepted = (token: string) =>
  until('the token is accepted', () =>
    whoIs(token).includes('system:bootstrappers:kubeadm:default-node-token'),
  );

/** The API server remembers a token for ten seconds. */
const untilRefused = (token: string) =>
  until('the token is refused', () => whoIs(token).includes('Unauthorized'));

/** What `status` finds, with the secrets file after `edit`. */
async function problems(edit = (text: string) => text): Promise<string[]> {
  const [secrets] = parseSecrets('', edit(fs.readFileSync(workspace.secretsFile, 'utf8')));
  const remote = { kubectl: async (command: string) => api.kubectl(command.split(' ')).stdout };
  const survey: any = { cluster: openCluster(workspace.dist), machines: [], api: remote };
  return (await judgePools(survey, secrets)).problems.map(({ id, host }) => `${id} ${host}`);
}

beforeAll(async () => {
  api = await ApiServer.start(NEWEST_TESTED_VERSION, ['--enable-bootstrap-token-auth']);
  describe(['v1']);
  await workspace.render();
  fs.cpSync(workspace.tree('cp-1'), inWorkspace('host'), { recursive: true });
  fs.copyFileSync(api.kubeconfig, inWorkspace('host/etc/kubernetes/admin.conf'));
  fs.rmSync(inWorkspace(`host${HOST_PATH.bootstrapManifests}`), { recursive: true });
  tokens.v1 = tokenInUserData('rendered');
});

afterAll(async () => {
  await api?.stop();
  fs.rmSync(workspace.root, { recursive: true, force: true });
});

test("the first boot publishes the token in the pool's user data, to last", async () => {
  expect(whoIs(tokens.v1)).toContain('Unauthorized');
  expect(await problems()).toEqual(['pool-token batch']);

  bash(`STATE=state; retry() { "\${@:2}"; }; on_change() { while [[ $1 != -- ]]; do shift; done; "\${@:2}"; }
    step() { ${APPLY_MANIFESTS.body}\n}; step`);

  await untilAccepted(tokens.v1);
  expect(await problems()).toEqual([]);
  const [{ data }] = api.get('secrets').items;
  expect(data.expiration).toBeUndefined();
});

test('status tells a secrets file that has another token under that name', async () => {
  const other = (text: string) => text.replace(tokens.v1, 'abcdef.0123456789abcdef');
  expect(await problems(other)).toEqual(['secrets null']);
});

test('during a rotation, both tokens work', async () => {
  await change(['v2', 'v1']);
  tokens.v2 = tokenInUserData('rendered/prod');

  expect(tokens.v2).not.toBe(tokens.v1);
  await untilAccepted(tokens.v2);
  expect(api.get('secrets').items).toHaveLength(2);
  expect(await problems()).toEqual([]);
});

test('a token that leaves the list is revoked, and one that is not ours stays', async () => {
  const foreign = ['-n', 'kube-system', 'create', 'secret', 'generic', 'bootstrap-token-abcdef'];
  expect(api.kubectl([...foreign, '--type=bootstrap.kubernetes.io/token']).status).toBe(0);
  await change(['v2']);
  await untilRefused(tokens.v1);
  await untilAccepted(tokens.v2);

  describe();
  expect(await problems()).toEqual(['unrevoked-token null']);
  describe(['v2']);
  await change();
  const names = api.get('secrets').items.map(({ metadata }: any) => metadata.name);
  expect(names).toEqual(['bootstrap-token-abcdef']);
});

test('no command printed a token', () => {
  expect(workspace.output).toContain('Added the pool token batch.v2');
  const secrets = [tokens.v1, tokens.v2].map((token) => token.split('.')[1]);
  expect(secrets.filter((secret) => workspace.output.includes(secret))).toEqual([]);
});
