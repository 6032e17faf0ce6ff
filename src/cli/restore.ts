import type { RestoreOptions } from '../operations/restore/restore';
import { CommandDefinition } from './command';
import { withDialogue, withSessionOptions } from './session';

export const defineRestore: CommandDefinition = (program) => {
  const command = program
    .command('restore')
    .summary('rebuild a cluster from a snapshot and its secrets file')
    .description(
      'Rebuild the control planes and etcd over ssh, on machines that survived or on blank ones. It shows the plan and asks first.',
    )
    .option(
      '--snapshot <file>',
      'a snapshot of etcd; leave it out to keep the data of an external etcd',
    )
    .option('--adopt', "take over hosts that have this cluster's CA and no record");
  withSessionOptions(command).action(async (cluster: string, options: RestoreOptions) => {
    const { restore } =
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
      require('../operations/restore/restore') as typeof import('../operations/restore/restore');
    await withDialogue((dialogue) => restore(cluster, options, dialogue));
  });
};
