import { Option } from 'commander';
import type { ApplyOptions } from '../operations/apply/options';
import { CommandDefinition } from './command';
import { withDialogue } from './dialogue';
import { adoptOption, repeated, withSessionOptions } from './options';

export const defineApply: CommandDefinition = (program) => {
  const command = program
    .command('apply')
    .summary('create, change or upgrade a cluster')
    .description(
      "Bring the hosts in line with a cluster's folder, over SSH. This creates a cluster on blank machines, and changes or upgrades one that runs. It shows the plan and asks first. If it is interrupted, run it again.",
    );
  withSessionOptions(command)
    .optionsGroup('Maintenance:')
    .option(
      '--replace <host>',
      'rebuild this host; required when a blank machine has the name of a member; may be repeated',
      repeated,
    )
    .option(
      '--renew-certificates',
      "renew kubeadm's certificates on every control plane now, and restart its pods and kube-vip",
    )
    .option(
      '--reboot',
      'drain, reboot and uncordon each machine in turn; a second run continues with the rest',
    )
    .addOption(
      new Option(
        '--rollback',
        'roll back an unfinished run, as far as that is safe; not with --from or the other options of this group',
      ).conflicts(['replace', 'renewCertificates', 'reboot', 'from']),
    )
    .optionsGroup('Hosts that apply has not seen, or that were edited:')
    .option(
      '--from <old>',
      'the folder or git revision that the hosts are at, if user data, a script or the steps of plan took them there',
    )
    .addOption(adoptOption())
    .option('--overwrite-drift', 'replace files that were edited on the hosts')
    .action(async (cluster: string, options: ApplyOptions) => {
      const { apply } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/apply/apply') as typeof import('../operations/apply/apply');
      await withDialogue((dialogue) => apply(cluster, options, dialogue));
    });
};
