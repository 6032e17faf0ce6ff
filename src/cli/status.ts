import { Option } from 'commander';
import type { StatusOptions } from '../operations/status/status';
import { CommandDefinition, EXIT, terminalIo } from './command';

export const defineStatus: CommandDefinition = (program, finish) => {
  program
    .command('status')
    .summary('compare the hosts with their folder, and check their health')
    .description(
      'Look at a cluster over ssh, and change nothing. The exit code is 0 when it is in sync and healthy, and 1 otherwise.',
    )
    .argument('<cluster>', "the cluster's folder, such as dist/prod")
    .option('--secrets <path>', 'also check that this secrets file would do for a restore')
    .addOption(
      new Option('--format <format>', 'how to print the status')
        .choices(['text', 'json'])
        .default('text'),
    )
    .action(async (cluster: string, options: StatusOptions) => {
      const { status } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/status/status') as typeof import('../operations/status/status');
      const { output, ok } = await status(cluster, options, terminalIo());
      process.stdout.write(output);
      finish(ok ? EXIT.fine : EXIT.refused);
    });
};
