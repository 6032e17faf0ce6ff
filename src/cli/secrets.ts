import type { SecretsOptions } from '../operations/secrets/options';
import { CommandDefinition, printLines } from './command';
import { clusterArgument, repeated } from './options';

export const defineSecrets: CommandDefinition = (program) => {
  program
    .command('secrets')
    .summary("create a cluster's secrets file, or renew what is in one")
    .description(
      "Create a cluster's CAs, tokens and keys in one plain YAML file, or add to an existing file. It never discards a CA or an encryption key, and it keeps your values and comments.",
    )
    .addArgument(clusterArgument())
    .requiredOption('--out <file>', 'the secrets file to create or change, outside dist')
    .optionsGroup('For a new file:')
    .option('--ca-cert <file>', 'use this RSA or ECDSA certificate (PEM) as the cluster CA')
    .option('--ca-key <file>', "the cluster CA's private key")
    .option('--etcd-ca-cert <file>', 'use this RSA or ECDSA certificate (PEM) as the etcd CA')
    .option('--etcd-ca-key <file>', "the etcd CA's private key")
    .optionsGroup('For an existing file:')
    .option('--renew-token', "replace the shared bootstrap token; the pools' own tokens stay")
    .option(
      '--add-pool-token <pool.name>',
      "add a token that a pool's joinTokens list, unless the file has it; may be repeated",
      repeated,
    )
    .option(
      '--add-encryption-key <name>',
      'add a random key for encryption at rest, which cannot replace a lost one; may be repeated',
      repeated,
    )
    .option(
      '--renew-certificates',
      "make the next render or apply issue new keys and certificates, such as external etcd's",
    )
    .option(
      '--issue-certificates',
      'with an ECDSA CA, sign the certificates that the file lacks; render says when this is needed',
    )
    .option(
      '--fetch-keys',
      'fetch the service-account key, the front-proxy CA and the etcd CA from a control plane, over SSH',
    )
    .action(async (cluster: string, options: SecretsOptions) => {
      const { writeSecrets } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/secrets/secrets') as typeof import('../operations/secrets/secrets');
      printLines(process.stdout, await writeSecrets(cluster, options));
    });
};
