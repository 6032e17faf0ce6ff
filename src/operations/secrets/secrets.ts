import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { createAtomically, writeAtomically } from '../../core/atomic';
import { errorAt, InputError, Refusal } from '../../core/errors';
import { ClusterFolder, requireClusters } from '../../model/load/cluster-folder';
import { filesOnDisk } from '../../model/load/file-set';
import { createSecrets } from './create';
import { editSecrets } from './edit';
import { SecretsOptions } from './options';
import { outsideDist } from './outside-dist';
import { decodeSecrets } from './secret-yaml';

const PRIVATE = 0o600;
const EDITS = [
  'renewToken',
  'addPoolToken',
  'addEncryptionKey',
  'renewCertificates',
  'issueCertificates',
  'fetchKeys',
] as const;

/** Creates or changes a secrets file, and gives the lines that say what was done. */
export async function writeSecrets(folder: string, options: SecretsOptions): Promise<string[]> {
  const [cluster, ...others] = requireClusters(filesOnDisk(folder));
  if (others.length > 0) {
    throw errorAt(folder, `each cluster has its own secrets. Name one, such as ${cluster.show()}.`);
  }
  if (options.out === '-' || options.out === '') {
    throw new InputError('--out must name a file: secrets are never printed.');
  }
  const file = outsideDist([cluster])(options.out);
  const existing = fs.statSync(file, { throwIfNoEntry: false });
  if (existing?.isFile() === false || /[/\\]$/.test(options.out)) {
    throw errorAt(options.out, 'this is not a file. Give --out a name such as prod.secrets.yaml.');
  }

  const edits = EDITS.some((option) => options[option]);
  const takesCa = options.caCert ?? options.caKey ?? options.etcdCaCert ?? options.etcdCaKey;
  if (existing && (!edits || takesCa !== undefined)) {
    throw new Refusal(
      `${options.out} exists, and a CA or key is never replaced. To change it, use only --renew-token, --add-pool-token, --add-encryption-key, --renew-certificates, --issue-certificates or --fetch-keys.`,
    );
  }
  if (!existing && edits) {
    const remedy = 'Check the path, or create the file first, with only --out.';
    throw errorAt(options.out, `there is no such file to change. ${remedy}`);
  }
  const report = await (existing ? edit : create)(cluster, file, options);
  const exposed = `git does not ignore ${options.out}, which holds the cluster's keys. Add it to .gitignore before you commit.`;
  return wouldBeStaged(file) ? [...report, exposed] : report;
}

/** Outside a repository, and without git, the status is neither 0 nor 1. */
function wouldBeStaged(file: string): boolean {
  return spawnSync('git', ['check-ignore', '-q', file], { cwd: dirname(file) }).status === 1;
}

async function create(
  cluster: ClusterFolder,
  file: string,
  options: SecretsOptions,
): Promise<string[]> {
  const { text, report } = await createSecrets(cluster, options);
  fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  createAtomically(file, text, PRIVATE);
  return report;
}

async function edit(
  cluster: ClusterFolder,
  file: string,
  options: SecretsOptions,
): Promise<string[]> {
  const bytes = fs.readFileSync(file);
  const original = decodeSecrets(options.out, bytes);
  const { text, report } = await editSecrets(cluster, original, options);
  if (!fs.readFileSync(file).equals(bytes)) {
    throw new Refusal(`${options.out} was changed by something else just now. Run this again.`);
  }
  if (text !== original) {
    writeAtomically(file, text, PRIVATE);
  }
  return report;
}
