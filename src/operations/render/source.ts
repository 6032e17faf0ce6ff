import * as fs from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { errorAt } from '../../core/errors';
import { Io } from '../../core/io';
import { unlessAbsent } from '../../model/load/file-set';
import { decodeSecrets, parseSecretYaml } from '../secrets/secret-yaml';
import { isEncrypted, parseSecrets, SecretsFile, secretsOf } from '../secrets/secrets-file';
import { decryptWithSops } from '../secrets/sops';

const SUFFIXES = ['.secrets.yaml', '.yaml', '.yml'];
const CREATE = 'Create it with "cdk8s-kubeadm secrets".';

interface OpenOptions {
  /** Whether a file that is encrypted with SOPS is read through `sops`, and not refused. */
  readonly decrypts?: boolean;
}

/** Opens what `--secrets` names, and gives a way to get each cluster's secrets from it. */
export async function openSecrets(
  source: string,
  io: Io,
  options: OpenOptions = {},
): Promise<(cluster: string) => SecretsFile> {
  if (source === '-') {
    const files = parse('standard input', await buffer(io.standardInput()));
    return (cluster) => secretsOf(cluster, files);
  }
  const stats = unlessAbsent(() => fs.statSync(source));
  if (stats === undefined) {
    throw errorAt(source, `there is no such file or folder. ${CREATE}`);
  }
  if (!stats.isDirectory()) {
    const files = read(source, options);
    return (cluster) => secretsOf(cluster, files);
  }
  return (cluster) => {
    const candidates = SUFFIXES.map((suffix) => join(source, cluster + suffix));
    const encrypted = join(source, `${cluster}.sops.yaml`);
    const [file = encrypted, twin] = candidates.filter((candidate) => fs.existsSync(candidate));
    if (!fs.existsSync(file)) {
      throw errorAt(candidates[0], `the secrets file of "${cluster}" is missing. ${CREATE}`);
    }
    if (twin !== undefined) {
      throw errorAt(file, `${twin} could be meant as well. Keep one of the two in this folder.`);
    }
    return secretsOf(cluster, read(file, options));
  };
}

function read(file: string, { decrypts }: OpenOptions): SecretsFile[] {
  const bytes = fs.readFileSync(file);
  // sops opens the file again, and a pipe can be read only once.
  const needsSops =
    decrypts &&
    fs.statSync(file).isFile() &&
    parseSecretYaml(file, decodeSecrets(file, bytes)).some(isEncrypted);
  return parse(file, needsSops ? decryptWithSops(file) : bytes);
}

function parse(place: string, bytes: Buffer): SecretsFile[] {
  return parseSecrets(place, decodeSecrets(place, bytes));
}
