import { errorAt, invalid, Refusal, requireMatch } from '../../core/errors';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { fetchSharedKeys } from '../remote/shared-keys';
import { withFetchedKeys } from './fetched-keys';
import { newCertificateSeed, newKey, newToken, withSignedCertificates } from './generate';
import { Outcome, SecretsOptions } from './options';
import { withValue } from './secret-yaml';
import { parseSecrets, SecretsFile, secretsOf } from './secrets-file';
import { poolTokenIdsIn, secretRefsOf } from './template';

/** The text of a secrets file with the changes that were asked for. */
export async function editSecrets(
  cluster: ClusterFolder,
  original: string,
  options: SecretsOptions,
): Promise<Outcome> {
  const { record } = cluster;
  const files = parseSecrets(options.out, original);
  const secrets = secretsOf(record.name, files);
  if (files.length > 1) {
    throw errorAt(options.out, 'this file holds several clusters. To edit one, give it its own.');
  }
  let text = original;
  const report: string[] = [];

  if (options.fetchKeys) {
    const fetched = withFetchedKeys(text, secrets, await fetchSharedKeys(cluster));
    text = fetched.text;
    report.push(...fetched.report);
  }
  if (options.renewToken) {
    text = withValue(text, ['bootstrapToken'], newToken());
    report.push('Renewed the bootstrap token. Render again, and make it known to the cluster.');
  }
  for (const id of new Set(options.addPoolToken)) {
    requirePoolToken(cluster, id);
    if (secrets.poolTokens.has(id)) {
      report.push(
        `The file has the pool token ${id} already. To replace a token, give joinTokens a new name.`,
      );
    } else {
      text = withValue(text, ['poolTokens', id], newToken());
      report.push(
        `Added the pool token ${id}. It works once "apply" or the plan's steps have published it.`,
      );
    }
  }
  for (const name of new Set(options.addEncryptionKey)) {
    requireNewKeyName(secrets, name);
    text = withValue(text, ['encryptionKeys', name], newKey('base64'));
    report.push(`Added the encryption key ${name}. It is used once the cluster names it.`);
  }
  if (options.renewCertificates || (options.issueCertificates && !secrets.certificateSeed)) {
    const seed = newCertificateSeed(secrets.certificateSeed?.validDays);
    for (const [field, value] of Object.entries(seed)) {
      text = withValue(text, ['certificates', field], value);
    }
    report.push('Renewed the certificates. Render again, and update one host at a time.');
  }
  if (options.renewCertificates || options.issueCertificates) {
    const signed = await withSignedCertificates(options.out, text, record);
    text = signed.text;
    if (signed.issued.length > 0) {
      report.push(`Issued ${signed.issued.join(', ')}.`);
    } else if (text === original) {
      report.push('No certificate is missing. To replace them all, use --renew-certificates.');
    }
  }
  return { text, report };
}

function requirePoolToken(cluster: ClusterFolder, id: string): void {
  const ids = poolTokenIdsIn(secretRefsOf(cluster));
  if (!ids.includes(id)) {
    const known = ids.length > 0 ? `, or use one of: ${ids.join(', ')}` : '';
    const remedy = `Give POOL.NAME. First add the name to that pool's joinTokens and synthesize${known}.`;
    throw invalid('--add-pool-token', 'the id', id, remedy);
  }
}

function requireNewKeyName({ place, encryptionKeys }: SecretsFile, name: string): void {
  const remedy = 'Use letters, digits, "-", "_" and ".", such as key2.';
  requireMatch('--add-encryption-key', 'the name', name, /^[A-Za-z0-9][\w.-]*$/, remedy);
  if (encryptionKeys.has(name)) {
    throw new Refusal(
      `${place} already has an encryption key named ${name}, and what it encrypted would be lost with it. Choose another name.`,
    );
  }
}
