import type { CheckFlags } from '../operations/check/check';
import { CommandDefinition, EXIT, repeated, terminalIo } from './command';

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
      'turn a rule off, or with rule@field for one field; may be repeated',
      repeated,
    )
    .action(async (paths: string[], flags: CheckFlags) => {
      const { check } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/check/check') as typeof import('../operations/check/check');
      const { output, hasFailed } = await check(paths, flags, terminalIo());
      process.stdout.write(output);
      finish(hasFailed ? EXIT.refused : EXIT.fine);
    });
};
