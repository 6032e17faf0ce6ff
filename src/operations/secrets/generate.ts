import { generateKeyPair, KeyObject, randomBytes, randomInt } from 'node:crypto';
import { promisify } from 'node:util';
import { Data } from '../../core/data';
import { ClusterRecord } from '../../model/record';
import { keyPem, timeText } from './authority';
import { deriveLeaf, isCertificateOf, needsStoredCertificates, signer, validityFrom } from './leaf';
import { withValue } from './secret-yaml';
import { parseSecrets } from './secrets-file';

const TOKEN_ALPHABET = 'abcdefghijklmnopqrstuvwxyz0123456789';
/** As long as kubeadm's own certificates last. */
const DEFAULT_VALID_DAYS = 365;
/** The lifetime and the names are those that kubeadm gives its own CAs. */
const CA_DAYS = 3650;
const CA_NAMES = { cluster: 'kubernetes', etcd: 'etcd-ca', frontProxy: 'front-proxy-ca' };

export function newToken(): string {
  const part = (length: number): string =>
    Array.from({ length }, () => TOKEN_ALPHABET[randomInt(TOKEN_ALPHABET.length)]).join('');
  return `${part(6)}.${part(16)}`;
}

export function newKey(encoding: 'hex' | 'base64'): string {
  return randomBytes(32).toString(encoding);
}

/** Of the size that kubeadm makes. */
export async function newRsaKey(): Promise<KeyObject> {
  return (await promisify(generateKeyPair)('rsa', { modulusLength: 2048 })).privateKey;
}

/** A CA like kubeadm's own, as PEM. It is RSA, whose signatures are the same every time. */
export async function newCa(name: keyof typeof CA_NAMES): Promise<{ crt: string; key: string }> {
  const key = await newRsaKey();
  const validity = validityFrom(new Date(Date.now()), CA_DAYS);
  return { crt: await signer().selfSignedCa(CA_NAMES[name], key, validity), key: keyPem(key) };
}

export function newCertificateSeed(validDays: number = DEFAULT_VALID_DAYS): Data {
  const issuedAt = timeText(new Date(Date.now()));
  return { seed: newKey('hex'), issuedAt, validDays };
}

/** Signs and stores those certificates of an ECDSA CA that the file lacks, and gives their ids. */
export async function withSignedCertificates(
  place: string,
  text: string,
  record: ClusterRecord,
): Promise<{ text: string; issued: string[] }> {
  const [secrets] = parseSecrets(place, text);
  let edited = text;
  const issued: string[] = [];
  for (const [id, request] of Object.entries(record.certificates)) {
    const ca = secrets.ca[request.authority];
    if (ca?.key && secrets.certificateSeed && needsStoredCertificates(ca)) {
      const leaf = deriveLeaf(id, request, secrets.certificateSeed, ca);
      const stored = secrets.signed.get(id);
      if (!stored || !isCertificateOf(leaf, stored)) {
        const pem = await signer().signLeaf(leaf, ca, ca.key);
        edited = withValue(edited, ['certificates', 'signed', id], pem);
        issued.push(id);
      }
    }
  }
  return { text: edited, issued };
}
