import { CommandDefinition } from '../command';

export interface CheckFlags {
  readonly kubernetesVersion?: string;
  readonly format: string;
  readonly strict?: boolean;
  readonly waive?: string[];
}

export const defineCheck: CommandDefinition = (program, finish) => {
  const command = program.command('check');
  command
    .summary('find mistakes in kubeadm files or in the output of synthesis')
    .description('Find mistakes in kubeadm files or in the output of synthesis.')
    .argument('[paths...]', 'a dist tree, folders or files; "-" or none reads standard input')
    .option('--kubernetes-version <version>', 'check for this version, such as 1.35 or 1.35.2')
    .addOption(
      command
        .createOption('--format <format>', 'how to print the findings')
        .choices(['text', 'json', 'sarif'])
        .default('text'),
    )
    .option('--strict', 'exit 1 on warnings too')
    .option(
      '--waive <rule=reason>',
      'turn a rule off; may be repeated',
      (waiver: string, earlier: string[] = []) => [...earlier, waiver],
    )
    .action(async (paths: string[], flags: CheckFlags) => {
      // eslint-disable-next-line @typescript-eslint/no-require-imports
      const { check } = require('./check') as typeof import('./check');
      finish(await check(paths, flags));
    });
};
