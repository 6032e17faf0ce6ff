import { createPublicKey } from 'node:crypto';
import { CERTIFICATE_BLOCK, keyPem, parseCertificates, publicKeyPem } from './authority';
import { newCa, newRsaKey } from './generate';
import { SecretsFile } from './secrets-file';

/** The files that all control planes share, relative to certificatesDir. */
export const SHARED_KEY_FILES = [
  'ca.crt',
  'ca.key',
  'sa.key',
  'sa.pub',
  'front-proxy-ca.crt',
  'front-proxy-ca.key',
  'etcd/ca.crt',
  'etcd/ca.key',
];

/** PEM text by the paths in `SHARED_KEY_FILES`. */
export type SharedKeys = Readonly<Record<string, string | undefined>>;

/** Those that the secrets file has. */
export function sharedKeysOf(secrets: SecretsFile): SharedKeys {
  const { ca, frontProxyCa, serviceAccountKey } = secrets;
  const keys = {
    'ca.crt': ca.cluster?.crt,
    'ca.key': ca.cluster?.key && keyPem(ca.cluster.key),
    'sa.key': serviceAccountKey && keyPem(serviceAccountKey),
    'sa.pub': serviceAccountKey && publicKeyPem(serviceAccountKey),
    'front-proxy-ca.crt': frontProxyCa?.crt,
    'front-proxy-ca.key': frontProxyCa?.key && keyPem(frontProxyCa.key),
    'etcd/ca.crt': ca.etcd?.crt,
    'etcd/ca.key': ca.etcd?.key && keyPem(ca.etcd.key),
  };
  return Object.fromEntries(Object.entries(keys).filter(([, pem]) => pem !== undefined));
}

/** A new service-account key and front-proxy CA. */
export async function newSharedKeys(): Promise<SharedKeys> {
  const [serviceAccountKey, frontProxyCa] = await Promise.all([newRsaKey(), newCa('frontProxy')]);
  return {
    'sa.key': keyPem(serviceAccountKey),
    'sa.pub': publicKeyPem(serviceAccountKey),
    'front-proxy-ca.crt': frontProxyCa.crt,
    'front-proxy-ca.key': frontProxyCa.key,
  };
}

/**
 * Whether two texts begin with the same certificate, or hold keys with the same public key, in
 * whatever encoding. What is absent or unreadable is the same as nothing.
 */
export function isSamePem(a: string | undefined, b: string | undefined): boolean {
  if (a === undefined || b === undefined) {
    return false;
  }
  try {
    if ([a, b].every((text) => text.match(CERTIFICATE_BLOCK))) {
      const [[first], [second]] = [a, b].map((text) => parseCertificates({ place: '', text }));
      return first.raw.equals(second.raw);
    }
    // Node would take a certificate for its public key.
    const [first, second] = [a, b].map((text) =>
      createPublicKey(text.replace(CERTIFICATE_BLOCK, '')),
    );
    // Comparing keys of two types leaves an error behind in OpenSSL, which fails a later call.
    return first.asymmetricKeyType === second.asymmetricKeyType && first.equals(second);
  } catch {
    return false;
  }
}
