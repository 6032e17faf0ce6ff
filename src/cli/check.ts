import type { CheckFlags } from '../operations/check/check';
import { CommandDefinition, EXIT, terminalIo } from './command';
import { formatOption, repeated } from './options';

export const defineCheck: CommandDefinition = (program, finish) => {
  program
    .command('check')
    .summary('find mistakes in kubeadm files or in the output of synthesis')
    .description(
      "Run the rules on the output of synthesis or on anyone's kubeadm files, offline. The exit code is 1 if they find an error, and 2 if there is no configuration to check.",
    )
    .argument('[paths...]', 'dist, other folders or files; "-" or no path reads standard input')
    .option(
      '--kubernetes-version <version>',
      'check for this version, such as 1.35 or 1.35.2, instead of the one in the files',
    )
    .addOption(
      formatOption('how to print the findings; sarif is SARIF 2.1.0, for code scanning', [
        'text',
        'json',
        'sarif',
      ]),
    )
    .option('--strict', 'exit with 1 on warnings too')
    .option(
      '--waive <rule=reason>',
      'turn a rule off for this run, or for one field as rule@field=reason; may be repeated',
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
