import { createECDH, createPrivateKey, hkdfSync, KeyObject, X509Certificate } from 'node:crypto';
import { CertificateRequest } from '../../model/record';
import { Ca, expiryOf, Leaf, Validity } from './authority';

export const DAY_MS = 24 * 60 * 60 * 1000;
/** A new machine's clock may be behind that of the machine that made its certificates. */
export const BACKDATE_MS = DAY_MS;
const P256_ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n;

/** What the keys and dates of all issued certificates come from. Renewal replaces it. */
export interface CertificateSeed {
  readonly seed: Buffer;
  readonly issuedAt: Date;
  readonly validDays: number;
}

/** The code that signs. Its library is slow to load, and most runs sign nothing. */
export function signer(): typeof import('./x509') {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
  return require('./x509');
}

export function validityFrom(start: Date, days: number): Validity {
  const time = start.getTime();
  return { notBefore: new Date(time - BACKDATE_MS), notAfter: new Date(time + days * DAY_MS) };
}

/**
 * Everything in a certificate but its signature, derived from the secrets file alone. A change
 * to how this is derived would replace every user's certificates and restart their etcd.
 */
export function deriveLeaf(
  id: string,
  request: CertificateRequest,
  { seed, issuedAt, validDays }: CertificateSeed,
  ca: Ca,
): Leaf {
  const { commonName, organizations = [], sans = [], usages } = request;
  const subject = [id, commonName, organizations, sans, usages, ca.certificate.fingerprint256];
  const derive = (purpose: string, bytes: number, ...more: unknown[]): Buffer =>
    Buffer.from(hkdfSync('sha256', seed, JSON.stringify([...subject, ...more]), purpose, bytes));

  const { notBefore, notAfter } = validityFrom(issuedAt, validDays);
  const serial = derive('serial', 16, issuedAt, validDays);
  // Positive and with no leading zero, so that every library spells it alike.
  serial[0] = (serial[0] & 0x3f) | 0x40;
  return {
    request,
    key: p256Key(derive('key', 48)),
    serialNumber: serial.toString('hex'),
    notBefore,
    notAfter: new Date(Math.min(notAfter.getTime(), expiryOf(ca.certificate).getTime())),
  };
}

/** ECDSA signatures differ every time, so such a CA's certificates are kept in the secrets file. */
export function needsStoredCertificates(ca: Ca): boolean {
  return ca.certificate.publicKey.asymmetricKeyType !== 'rsa';
}

/** Whether a stored certificate is still the wanted one. The serial number covers all it says. */
export function isCertificateOf(leaf: Leaf, stored: X509Certificate): boolean {
  return stored.serialNumber.toLowerCase() === leaf.serialNumber;
}

/** A key from more random bits than it needs, which makes the bias of the reduction negligible. */
function p256Key(random: Buffer): KeyObject {
  const scalar = (BigInt(`0x${random.toString('hex')}`) % (P256_ORDER - 1n)) + 1n;
  const secret = Buffer.from(scalar.toString(16).padStart(64, '0'), 'hex');
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(secret);
  const point = curve.getPublicKey();
  const [d, x, y] = [secret, point.subarray(1, 33), point.subarray(33)].map((part) =>
    part.toString('base64url'),
  );
  return createPrivateKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', d, x, y } });
}
