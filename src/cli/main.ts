import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, CommanderError } from 'commander';
import { InputError, Refusal } from '../core/errors';
import { redact } from '../core/redact';
import { defineApply } from './apply';
import { defineCheck } from './check';
import { CommandDefinition, EXIT } from './command';
import { defineImport } from './import';
import { defineKubeconfig } from './kubeconfig';
import { definePlan } from './plan';
import { defineRender } from './render';
import { defineRestore } from './restore';
import { defineSecrets } from './secrets';
import { defineStatus } from './status';

const COMMANDS: CommandDefinition[] = [
  defineCheck,
  defineSecrets,
  defineRender,
  definePlan,
  defineApply,
  defineStatus,
  defineRestore,
  defineKubeconfig,
  defineImport,
];

/** Runs the CLI and gives its exit code. */
export async function main(args: string[]): Promise<number> {
  let exitCode: number = EXIT.fine;
  const program = new Command('cdk8s-kubeadm')
    .description('Check, fill in, compare, apply and import the files of a kubeadm cluster.')
    .version(packageVersion())
    .showHelpAfterError('Add --help for the usage.')
    .exitOverride();
  COMMANDS.forEach((define) => define(program, (code) => (exitCode = code)));

  // A reader that stops early, such as `head`, is not a failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') {
      process.exit(explain(error));
    }
  });
  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    return explain(error);
  }
}

function explain(error: unknown): number {
  if (error instanceof CommanderError) {
    return error.exitCode === 0 ? EXIT.fine : EXIT.badInput;
  }
  const { message, syscall } = error as NodeJS.ErrnoException;
  const expected = error instanceof InputError || error instanceof Refusal || syscall !== undefined;
  process.stderr.write(
    `cdk8s-kubeadm: ${expected ? '' : 'internal error: '}${expected ? message : redact(message)}\n`,
  );
  return error instanceof Refusal ? EXIT.refused : EXIT.badInput;
}

function packageVersion(): string {
  // The compiled file lies one folder deeper than the source.
  const manifest = ['../..', '../../..'].map((up) => join(__dirname, up, 'package.json'));
  return JSON.parse(readFileSync(manifest.find(existsSync) ?? manifest[0], 'utf8')).version;
}
