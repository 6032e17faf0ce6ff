import { Option } from 'commander';
import type { ApplyOptions } from '../operations/apply/options';
import { CommandDefinition, repeated } from './command';
import { withDialogue, withSessionOptions } from './session';

export const defineApply: CommandDefinition = (program) => {
  const command = program
    .command('apply')
    .summary("take the hosts from what they have to what a cluster's folder says")
    .description(
      'Create or change a cluster over ssh. It shows the plan and asks first. If it is stopped anywhere, run it again.',
    );
  withSessionOptions(command)
    .optionsGroup('What to do besides:')
    .option('--replace <host>', 'a host whose machine is built anew; may be repeated', repeated)
    .option('--renew-certificates', "renew kubeadm's certificates on each control plane")
    .option('--reboot', 'drain and reboot every machine in turn')
    .addOption(
      new Option('--rollback', 'undo an unfinished run, as far as that is safe').conflicts([
        'replace',
        'renewCertificates',
        'reboot',
        'from',
      ]),
    )
    .optionsGroup('Where the hosts differ from their records:')
    .option('--from <old>', 'the folder or git revision that hosts without a record were made from')
    .option('--adopt', "take over hosts that have this cluster's CA and no record")
    .option('--overwrite-drift', 'replace files that were edited on the hosts')
    .action(async (cluster: string, options: ApplyOptions) => {
      const { apply } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/apply/apply') as typeof import('../operations/apply/apply');
      await withDialogue((dialogue) => apply(cluster, options, dialogue));
    });
};
