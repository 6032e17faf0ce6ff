// The only user of @peculiar/x509, which is slow to load. Reach this file through signer().
import { createPublicKey, KeyObject, randomBytes, webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { parseIp } from '../../core/address';
import { Ca, CURVES, Leaf, Validity } from './authority';

const { digitalSignature, keyEncipherment, keyCertSign } = x509.KeyUsageFlags;
const USAGES = {
  server: x509.ExtendedKeyUsage.serverAuth,
  client: x509.ExtendedKeyUsage.clientAuth,
};
const provider = webcrypto as Parameters<typeof x509.X509CertificateGenerator.create>[1];

export async function selfSignedCa(
  commonName: string,
  key: KeyObject,
  validity: Validity,
): Promise<string> {
  const name = nameOf(commonName, []);
  const publicKey = publicKeyOf(key);
  const certificate = await x509.X509CertificateGenerator.create(
    {
      ...validity,
      serialNumber: randomBytes(16).toString('hex'),
      subject: name,
      issuer: name,
      publicKey,
      signingKey: await signingKeyOf(key),
      extensions: [
        new x509.KeyUsagesExtension(digitalSignature | keyEncipherment | keyCertSign, true),
        new x509.BasicConstraintsExtension(true, undefined, true),
        await x509.SubjectKeyIdentifierExtension.create(publicKey, false, provider),
      ],
    },
    provider,
  );
  return `${certificate.toString('pem')}\n`;
}

export async function signLeaf(leaf: Leaf, ca: Ca, caKey: KeyObject): Promise<string> {
  const { commonName, organizations = [], sans = [], usages } = leaf.request;
  const issuer = new x509.X509Certificate(ca.certificate.raw);
  const issuerKeyId = issuer.getExtension(x509.SubjectKeyIdentifierExtension)?.keyId;
  const certificate = await x509.X509CertificateGenerator.create(
    {
      serialNumber: leaf.serialNumber,
      notBefore: leaf.notBefore,
      notAfter: leaf.notAfter,
      subject: nameOf(commonName, organizations),
      issuer: issuer.subjectName,
      publicKey: publicKeyOf(leaf.key),
      signingKey: await signingKeyOf(caKey),
      extensions: [
        new x509.KeyUsagesExtension(digitalSignature, true),
        new x509.ExtendedKeyUsageExtension(usages.map((usage) => USAGES[usage])),
        new x509.BasicConstraintsExtension(false, undefined, true),
        ...(issuerKeyId ? [new x509.AuthorityKeyIdentifierExtension(issuerKeyId)] : []),
        ...(sans.length > 0 ? [new x509.SubjectAlternativeNameExtension(sans.map(sanOf))] : []),
      ],
    },
    provider,
  );
  return `${certificate.toString('pem')}\n`;
}

function sanOf(name: string): x509.JsonGeneralName {
  const ip = parseIp(name);
  return ip ? { type: 'ip', value: ip.text } : { type: 'dns', value: name };
}

function nameOf(commonName: string, organizations: readonly string[]): x509.Name {
  // As plain strings, the library would read quotes, "\" and a leading "#" as syntax.
  return new x509.Name([
    ...organizations.map((utf8String) => ({ O: [{ utf8String }] })),
    { CN: [{ utf8String: commonName }] },
  ]);
}

function publicKeyOf(key: KeyObject): x509.PublicKey {
  return new x509.PublicKey(createPublicKey(key).export({ type: 'spki', format: 'der' }));
}

function signingKeyOf(key: KeyObject): Promise<webcrypto.CryptoKey> {
  const curve = key.asymmetricKeyDetails?.namedCurve;
  const algorithm = curve
    ? { name: 'ECDSA', namedCurve: CURVES[curve] }
    : { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' };
  const der = key.export({ type: 'pkcs8', format: 'der' });
  return webcrypto.subtle.importKey('pkcs8', der, algorithm, false, ['sign']);
}
