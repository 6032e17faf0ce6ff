import * as fs from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { errorAt } from '../../core/errors';
import { Io } from '../../core/io';
import { unlessAbsent } from '../../model/load/file-set';
import { decodeSecrets } from '../secrets/secret-yaml';
import { parseSecrets, SecretsFile, secretsOf } from '../secrets/secrets-file';

const SUFFIXES = ['.yaml', '.yml', '.secrets.yaml'];
const CREATE = 'Create it with "cdk8s-kubeadm secrets".';

/** Opens what `--secrets` names, and gives a way to get each cluster's secrets from it. */
export async function openSecrets(
  source: string,
  io: Io,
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
    const files = parse(source, fs.readFileSync(source));
    return (cluster) => secretsOf(cluster, files);
  }
  return (cluster) => {
    const candidates = SUFFIXES.map((suffix) => join(source, cluster + suffix));
    const [file, twin] = candidates.filter((candidate) => fs.existsSync(candidate));
    if (file === undefined) {
      throw errorAt(candidates[0], `the secrets file of "${cluster}" is missing. ${CREATE}`);
    }
    if (twin !== undefined) {
      throw errorAt(file, `${twin} could be meant as well. Keep one of the two in this folder.`);
    }
    return secretsOf(cluster, parse(file, fs.readFileSync(file)));
  };
}

function parse(place: string, bytes: Buffer): SecretsFile[] {
  return parseSecrets(place, decodeSecrets(place, bytes));
}
