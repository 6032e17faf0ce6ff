import type { RestoreOptions } from '../operations/restore/restore';
import { CommandDefinition } from './command';
import { withDialogue } from './dialogue';
import { adoptOption, withSessionOptions } from './options';

export const defineRestore: CommandDefinition = (program) => {
  const command = program
    .command('restore')
    .summary('rebuild a cluster from a snapshot and its secrets file')
    .description(
      'Rebuild the control planes and etcd over SSH, on surviving or blank machines, and then continue as apply does. It shows the plan and asks first.',
    )
    .option(
      '--snapshot <file>',
      'the etcd snapshot to restore; leave it out to keep the data of a running external etcd',
    )
    .addOption(adoptOption());
  withSessionOptions(command).action(async (cluster: string, options: RestoreOptions) => {
    const { restore } =
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
      require('../operations/restore/restore') as typeof import('../operations/restore/restore');
    await withDialogue((dialogue) => restore(cluster, options, dialogue));
  });
};
