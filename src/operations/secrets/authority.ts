import {
  createHash,
  createPrivateKey,
  createPublicKey,
  KeyObject,
  X509Certificate,
} from 'node:crypto';
import { errorAt } from '../../core/errors';
import { Authority } from '../../model/placeholder';
import { CertificateRequest } from '../../model/record';

export const AUTHORITIES: readonly Authority[] = ['cluster', 'etcd'];

/** A certificate authority. Without its key it can only be trusted, not used to sign. */
export interface Ca {
  readonly certificate: X509Certificate;
  /** The certificate and any chain after it, as PEM with nothing else in it. */
  readonly crt: string;
  readonly key?: KeyObject;
}

/** PEM text and how a message names it. */
export interface Pem {
  readonly place: string;
  readonly text: string;
}

export const CERTIFICATE_BLOCK = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;
export const CURVES: Record<string, string> = {
  prime256v1: 'P-256',
  secp384r1: 'P-384',
  secp521r1: 'P-521',
};

export function parseCa(crt: Pem, key: Pem | undefined): Ca {
  const chain = parseCertificates(crt);
  const [certificate] = chain;
  if (!certificate.ca) {
    const remedy = "Give the CA's own certificate, before any others in the file.";
    throw errorAt(crt.place, `this certificate is not allowed to sign others. ${remedy}`);
  }
  const privateKey = key && parseKey(key);
  if (privateKey && !certificate.checkPrivateKey(privateKey)) {
    throw errorAt(key.place, `this is not the key of ${crt.place}. Give a matching pair.`);
  }
  // Encoded again, so that a key in the same file does not travel with the certificate.
  return { certificate, crt: chain.map(String).join(''), key: privateKey };
}

export function parseCertificates({ place, text }: Pem): X509Certificate[] {
  const blocks = text.match(CERTIFICATE_BLOCK) ?? [text];
  try {
    return blocks.map((block) => new X509Certificate(block));
  } catch {
    const remedy = 'Give PEM text that begins with "-----BEGIN CERTIFICATE-----".';
    throw errorAt(place, `this is not a certificate. ${remedy}`);
  }
}

export function parseKey({ place, text }: Pem): KeyObject {
  if (/BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(text)) {
    throw errorAt(place, 'this key has a passphrase. Remove it with "openssl pkey" first.');
  }
  let key: KeyObject;
  try {
    key = createPrivateKey(text);
  } catch {
    throw errorAt(place, 'this is not a private key. Give PEM text, as in ca.key.');
  }
  if (key.asymmetricKeyType !== 'rsa' && !CURVES[key.asymmetricKeyDetails?.namedCurve ?? '']) {
    throw errorAt(place, 'kubeadm cannot use this kind of key. Use RSA, or ECDSA on a NIST curve.');
  }
  return key;
}

export function keyPem(key: KeyObject): string {
  return key.export({ type: 'pkcs8', format: 'pem' }).toString();
}

export function publicKeyPem(key: KeyObject): string {
  return createPublicKey(key).export({ type: 'spki', format: 'pem' }).toString();
}

/** What kubeadm pins when a node joins: the hash of the CA's public key. */
export function caCertHash({ certificate }: Ca): string {
  const publicKey = certificate.publicKey.export({ type: 'spki', format: 'der' });
  return `sha256:${createHash('sha256').update(publicKey).digest('hex')}`;
}

export function expiryOf(certificate: X509Certificate): Date {
  return new Date(certificate.validTo);
}

/** To the second, as in 2030-01-31T12:00:00Z. */
export function timeText(time: Date): string {
  return time.toISOString().replace(/\.\d+/, '');
}

export interface Validity {
  readonly notBefore: Date;
  readonly notAfter: Date;
}

export interface Leaf extends Validity {
  readonly request: CertificateRequest;
  readonly key: KeyObject;
  /** In hexadecimal. */
  readonly serialNumber: string;
}
