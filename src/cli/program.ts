import { Command } from 'commander';
import { defineApply } from './apply';
import { defineCheck } from './check';
import { CommandDefinition } from './command';
import { defineImport } from './import';
import { defineKubeconfig } from './kubeconfig';
import { definePlan } from './plan';
import { defineRender } from './render';
import { defineRestore } from './restore';
import { defineSecrets } from './secrets';
import { defineStatus } from './status';

// eslint-disable-next-line @typescript-eslint/no-require-imports -- the bundle inlines it
const { version } = require('../../package.json') as { version: string };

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

/** The whole CLI. Its help texts are also the source of docs/reference/cli.md. */
export function createProgram(finish: (code: number) => void): Command {
  const program = new Command('cdk8s-kubeadm')
    .description('Check, create, change, restore and import kubeadm clusters.')
    .version(version)
    .showHelpAfterError('Add --help for the usage.')
    .exitOverride();
  COMMANDS.forEach((define) => define(program, finish));
  program.commands.forEach(showRequiredOptions);
  return program;
}

/** Commander's own help does not say which options are required. */
function showRequiredOptions(command: Command): void {
  const required = command.options.filter(({ mandatory }) => mandatory).map(({ flags }) => flags);
  command.usage([command.usage(), ...required].join(' '));
}
