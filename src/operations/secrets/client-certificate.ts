import { generateKeyPair, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { Refusal } from '../../core/errors';
import { expiryOf, keyPem, Leaf } from './authority';
import { BACKDATE_MS, signer } from './leaf';
import { SecretsFile } from './secrets-file';

/** A new key and its certificate for the API server, as PEM. It never outlasts the cluster CA. */
export async function clientCertificate(
  secrets: SecretsFile,
  subject: { user: string; groups: string[] },
  seconds: number,
): Promise<{ crt: string; key: string }> {
  const ca = secrets.ca.cluster;
  if (!ca?.key) {
    throw new Refusal(
      `${secrets.place}: ca.cluster.key is missing for "${secrets.cluster}", and only it can sign a client certificate. Copy ca.key from a control plane into that field.`,
    );
  }
  const [now, caExpiry] = [Date.now(), expiryOf(ca.certificate)];
  if (caExpiry.getTime() <= now) {
    throw new Refusal(
      `${secrets.place}: the cluster CA expired on ${caExpiry.toISOString().slice(0, 10)}. The cluster needs a new CA, and with it a new secrets file.`,
    );
  }
  const { privateKey: key } = await promisify(generateKeyPair)('ec', { namedCurve: 'P-256' });
  const leaf: Leaf = {
    request: {
      authority: 'cluster',
      commonName: subject.user,
      organizations: subject.groups,
      usages: ['client'],
    },
    key,
    serialNumber: randomBytes(16).toString('hex'),
    notBefore: new Date(now - BACKDATE_MS),
    notAfter: new Date(Math.min(now + seconds * 1000, caExpiry.getTime())),
  };
  return { crt: await signer().signLeaf(leaf, ca, ca.key), key: keyPem(key) };
}
