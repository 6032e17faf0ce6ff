import type { KubeconfigOptions } from '../operations/kubeconfig/kubeconfig';
import { CommandDefinition, printLines, terminalIo } from './command';
import { clusterArgument, repeated, secretsOption } from './options';

export const defineKubeconfig: CommandDefinition = (program) => {
  program
    .command('kubeconfig')
    .summary('print a kubeconfig for a person')
    .description(
      "Print a kubeconfig with a new client certificate, offline. The secrets file must have the cluster CA's key, which signs it. A certificate cannot be revoked, so keep its lifetime short.",
    )
    .addArgument(clusterArgument())
    .addOption(secretsOption())
    .requiredOption(
      '--user <name>',
      'the user name that RBAC and the audit log see; it may not begin with system:node:',
    )
    .option(
      '--group <name>',
      'a group of the user, such as kubeadm:cluster-admins from Kubernetes 1.29; may be repeated',
      repeated,
    )
    .option(
      '--ttl <duration>',
      'how long the certificate lasts, as a Go duration such as 30m or 720h; it never outlasts the CA',
      '8h',
    )
    .action(async (cluster: string, options: KubeconfigOptions) => {
      const { kubeconfig } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/kubeconfig/kubeconfig') as typeof import('../operations/kubeconfig/kubeconfig');
      const { text, notes, warnings } = await kubeconfig(cluster, options, terminalIo());
      process.stdout.write(text);
      printLines(process.stderr, [...notes, ...warnings.map((warning) => `warning: ${warning}`)]);
    });
};
