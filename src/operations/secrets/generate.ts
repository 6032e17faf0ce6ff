import { randomBytes, randomInt } from 'node:crypto';
import { Data } from '../../core/data';
import { ClusterRecord } from '../../model/record';
import { deriveLeaf, isCertificateOf, needsStoredCertificates, signer } from './leaf';
import { withValue } from './secret-yaml';
import { parseSecrets } from './secrets-file';

const TOKEN_ALPHABET = 'abcdefghijklmnopqrstuvwxyz0123456789';
/** As long as kubeadm's own certificates last. */
const DEFAULT_VALID_DAYS = 365;

export function newToken(): string {
  const part = (length: number): string =>
    Array.from({ length }, () => TOKEN_ALPHABET[randomInt(TOKEN_ALPHABET.length)]).join('');
  return `${part(6)}.${part(16)}`;
}

export function newKey(encoding: 'hex' | 'base64'): string {
  return randomBytes(32).toString(encoding);
}

export function newCertificateSeed(validDays: number = DEFAULT_VALID_DAYS): Data {
  const issuedAt = new Date(Date.now()).toISOString().replace(/\.\d+/, '');
  return { seed: newKey('hex'), issuedAt, validDays };
}

/** Signs and stores those certificates of an ECDSA CA that the file lacks, and gives their ids. */
export async function withSignedCertificates(
  place: string,
  text: string,
  record: ClusterRecord,
): Promise<{ text: string; issued: string[] }> {
  const [secrets] = parseSecrets(place, text);
  const signed = new Map<string, string>();
  const issued: string[] = [];
  for (const [id, request] of Object.entries(record.certificates)) {
    const ca = secrets.ca[request.authority];
    if (ca?.key && secrets.certificateSeed && needsStoredCertificates(ca)) {
      const leaf = deriveLeaf(id, request, secrets.certificateSeed, ca);
      const stored = secrets.signed.get(id);
      if (stored && isCertificateOf(leaf, stored)) {
        continue;
      }
      signed.set(id, await signer().signLeaf(leaf, ca, ca.key));
      issued.push(id);
    }
  }
  const store = (edited: string, [id, pem]: [string, string]): string =>
    withValue(edited, ['certificates', 'signed', id], pem);
  return { text: [...signed].reduce(store, text), issued };
}
