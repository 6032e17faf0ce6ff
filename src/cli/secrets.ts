import { SecretsOptions } from '../operations/secrets/options';
import { CommandDefinition, printLines, repeated } from './command';

export const defineSecrets: CommandDefinition = (program) => {
  program
    .command('secrets')
    .summary("create a cluster's secrets file, or renew what is in one")
    .description(
      'Create the CAs, bootstrap token, certificate key and encryption keys of a cluster as plain YAML. It never replaces a CA or a key.',
    )
    .argument('<cluster>', "the cluster's folder, such as dist/prod")
    .requiredOption('--out <file>', 'the secrets file, outside dist')
    .optionsGroup('For a new file:')
    .option('--ca-cert <file>', 'take this certificate (PEM) as the cluster CA')
    .option('--ca-key <file>', 'its private key')
    .option('--etcd-ca-cert <file>', 'take this certificate (PEM) as the etcd CA')
    .option('--etcd-ca-key <file>', 'its private key')
    .optionsGroup('For an existing file:')
    .option('--renew-token', "replace the shared bootstrap token, and leave the pools' own")
    .option(
      '--add-pool-token <pool.name>',
      "add a token that a pool's joinTokens name; may be repeated",
      repeated,
    )
    .option(
      '--add-encryption-key <name>',
      'add a key for encryption at rest; may be repeated',
      repeated,
    )
    .option('--renew-certificates', 'make the next render give new keys and certificates')
    .option('--issue-certificates', 'with an ECDSA CA, sign the certificates that the file lacks')
    .option('--fetch-keys', 'collect the keys that kubeadm made from a control plane, over ssh')
    .action(async (cluster: string, options: SecretsOptions) => {
      const { writeSecrets } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/secrets/secrets') as typeof import('../operations/secrets/secrets');
      printLines(process.stdout, await writeSecrets(cluster, options));
    });
};
