// OpenTofu runs the commands of docs/guides/terraform.md on the example.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { pathToFileURL } from 'node:url';
import { condaBin } from '../../projenrc/programs/install';
import { runIsolated, scratchFolder, succeeded } from '../../projenrc/programs/isolated';
import { shellWords } from '../../src/core/shell';
import { codeBlocks, ROOT } from '../support/docs';

const [FIRST_DAY, EACH_CHANGE] = codeBlocks('docs/guides/terraform.md', 'sh');
const RENDER = EACH_CHANGE.split('\n')[0];
const SERVERS = ['cp-1', 'cp-2', 'cp-3'].map((name) => `terraform_data.server["${name}"]`);
const TSX = shellWords([process.execPath, '--import', pathToFileURL(require.resolve('tsx')).href]);
const SHIMS = `node() { ${TSX} "$3"; }; npx() { ${TSX} ${ROOT}/src/cli/bin.ts "\${@:2}"; }`;

const folder = scratchFolder();

function bash(script: string): string {
  const env = {
    PATH: `${condaBin('opentofu')}:${process.env.PATH}`,
    HOME: folder,
    TF_CLI_ARGS_apply: '-auto-approve',
  };
  const options = { cwd: folder, env, timeout: 300_000 };
  return succeeded(runIsolated('bash', ['--norc', '-euc', `${SHIMS}\n${script}`], options));
}

function edit(file: string, from: string | RegExp, to: string): void {
  const text = fs.readFileSync(path.join(folder, file), 'utf8');
  expect(text).toMatch(from);
  fs.writeFileSync(path.join(folder, file), text.replace(from, to));
}

/** What OpenTofu would do now, by resource. */
function planned(): Record<string, string> {
  const plan = bash('tofu -chdir=servers plan -out plan >&2; tofu -chdir=servers show -json plan');
  const actions = JSON.parse(plan).resource_changes.map(({ address, change }: any) => [
    address,
    change.actions.join(),
  ]);
  return Object.fromEntries(actions.filter(([, action]: string[]) => action !== 'no-op'));
}

beforeAll(() => {
  fs.cpSync(path.join(ROOT, 'examples/terraform'), folder, { recursive: true });
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(folder, 'node_modules'));
  fs.writeFileSync(path.join(folder, 'ops.pub'), 'ssh-ed25519 AAAA ops\n');
  edit('main.ts', "'cdk8s-kubeadm'", JSON.stringify(path.join(ROOT, 'src')));
});

afterAll(() => fs.rmSync(folder, { recursive: true, force: true }));

test("the network's outputs reach each server's user data, and no command prints a secret", () => {
  const output = bash(FIRST_DAY);
  const { resources } = JSON.parse(bash('tofu -chdir=servers show -json')).values.root_module;

  expect(resources.map(({ address }: any) => address)).toEqual([
    ...SERVERS,
    'terraform_data.template["general"]',
  ]);
  expect(resources[1].values.triggers_replace).toMatch(/apiServerEndpoint: "?10.0.0.10:6443/);
  expect(resources[1].values.triggers_replace).toMatch(/advertiseAddress: "?10.0.0.12/);
  expect(resources[3].values.input).toContain('ssh-ed25519 AAAA ops');
  expect(output).not.toMatch(/PRIVATE KEY|\b[a-z0-9]{6}\.[a-z0-9]{16}\b/);
});

test('renewing the token changes nothing', () => {
  bash(`npx cdk8s-kubeadm secrets dist/prod --out prod.secrets.yaml --renew-token\n${RENDER}`);
  expect(planned()).toEqual({});
});

test("an upgrade changes only the pool's template, in place", () => {
  edit('main.ts', "'1.36.7',", "'1.37.0', initialized: true,");
  bash(`node --import tsx main.ts\n${RENDER}`);
  expect(planned()).toEqual({ 'terraform_data.template["general"]': 'update' });
  expect(bash(EACH_CHANGE)).toContain('0 added, 1 changed, 0 destroyed');
});

test('without ignore_changes, every control plane would be replaced', () => {
  edit('servers/main.tf', /^ *ignore_changes = .*/m, '');
  expect(planned()).toEqual(Object.fromEntries(SERVERS.map((name) => [name, 'delete,create'])));
});
