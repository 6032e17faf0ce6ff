import type { StatusOptions } from '../operations/status/status';
import { CommandDefinition, EXIT, terminalIo } from './command';
import { clusterArgument, formatOption } from './options';

export const defineStatus: CommandDefinition = (program, finish) => {
  program
    .command('status')
    .summary('report drift and health problems')
    .description(
      "Compare the hosts with a cluster's folder and check their health, over SSH. It changes nothing, and gives each problem's remedy. The exit code is 0 if the cluster is in sync and healthy, and 1 otherwise.",
    )
    .addArgument(clusterArgument())
    .option(
      '--secrets <path>',
      'also check that the hosts match this secrets file, plain or encrypted with SOPS, and that it is enough for a restore',
    )
    .addOption(formatOption('how to print the status', ['text', 'json']))
    .action(async (cluster: string, options: StatusOptions) => {
      const { status } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/status/status') as typeof import('../operations/status/status');
      const { output, ok } = await status(cluster, options, terminalIo());
      process.stdout.write(output);
      finish(ok ? EXIT.fine : EXIT.refused);
    });
};
