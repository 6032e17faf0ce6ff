import type { KubeconfigOptions } from '../operations/kubeconfig/kubeconfig';
import { CommandDefinition, printLines, repeated, terminalIo } from './command';

export const defineKubeconfig: CommandDefinition = (program) => {
  program
    .command('kubeconfig')
    .summary('print a kubeconfig for a person')
    .description(
      'Print a kubeconfig with a new client certificate, signed by the cluster CA. It needs no host. The certificate cannot be revoked.',
    )
    .argument('<cluster>', "the cluster's folder, such as dist/prod")
    .requiredOption(
      '--secrets <path>',
      'the secrets file, plain or encrypted with SOPS, or "-" for standard input',
    )
    .requiredOption('--user <name>', 'the user name that RBAC and the audit log see')
    .option('--group <name>', 'a group of the user; may be repeated', repeated)
    .option('--ttl <duration>', 'how long the certificate lasts, such as 30m or 720h', '8h')
    .action(async (cluster: string, options: KubeconfigOptions) => {
      const { kubeconfig } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/kubeconfig/kubeconfig') as typeof import('../operations/kubeconfig/kubeconfig');
      const { text, notes, warnings } = await kubeconfig(cluster, options, terminalIo());
      process.stdout.write(text);
      printLines(process.stderr, [...notes, ...warnings.map((warning) => `warning: ${warning}`)]);
    });
};
