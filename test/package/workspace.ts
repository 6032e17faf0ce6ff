import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as path from 'node:path';

export const ROOT = path.join(__dirname, '../..');

export interface Outcome {
  readonly status: number | null;
  readonly output: string;
}

/** A user's shell: nothing from the npm script or the jest that runs this test gets through. */
const ENVIRONMENT = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|JEST|JSII|NODE_ENV)/.test(name),
    ),
  ),
  PATH: process.env
    .PATH!.split(':')
    .filter((folder) => !folder.includes('node_modules'))
    .join(':'),
  CDK8S_CHECK_UPGRADE: 'false',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_prefer_offline: 'true',
};

export async function attempt(cwd: string, command: string, ...args: string[]): Promise<Outcome> {
  const child = spawn(command, args, { cwd, env: ENVIRONMENT, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output += text));
  }
  const [status] = await once(child, 'close');
  return { status, output };
}

/** The output of a command that must succeed. */
export async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const { status, output } = await attempt(cwd, command, ...args);
  if (status !== 0) {
    throw new Error(`"${command} ${args.join(' ')}" failed in ${cwd}:\n${output.slice(-4000)}`);
  }
  return output;
}

/** A repository that holds the working tree as it is now, uncommitted changes included. */
export async function copyCheckout(folder: string): Promise<void> {
  const listing = await run(ROOT, 'git', 'ls-files', '-z', '-co', '--exclude-standard');
  for (const file of listing.split('\0')) {
    if (file && fs.existsSync(path.join(ROOT, file))) {
      fs.cpSync(path.join(ROOT, file), path.join(folder, file));
    }
  }
  await commitAll(folder);
}

export async function commitAll(folder: string): Promise<void> {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  await run(folder, 'git', 'init', '--quiet');
  await run(folder, 'git', 'add', '--all');
  await run(folder, 'git', ...identity, 'commit', '--quiet', '--no-gpg-sign', '--message=Copy');
}

/** A new project that depends on the given packages. npm adds the library's peers by itself. */
export async function createProject(folder: string, ...packages: string[]): Promise<void> {
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, 'package.json'), '{ "private": true }');
  await run(folder, 'npm', 'install', ...packages);
}

/** The app that `cdk8s init` writes. Its own npm commands are left out, since one downloads from GitHub. */
export async function initApp(folder: string, ...packages: string[]): Promise<void> {
  const bin = `${folder}-bin`;
  [folder, bin].forEach((each) => fs.mkdirSync(each));
  fs.symlinkSync('/bin/true', path.join(bin, 'npm'));
  const cdk8s = path.join(ROOT, 'node_modules/.bin/cdk8s');
  await run(folder, 'env', `PATH=${bin}:${ENVIRONMENT.PATH}`, cdk8s, 'init', 'typescript-app');
  await run(folder, 'npm', 'install', ...packages);
}
