import { X509Certificate } from 'node:crypto';
import { errorAt, ErrorContext } from '../../core/errors';

const BEGIN = /-----BEGIN ([A-Z0-9 ]+)-----/g;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----([^-]*)(-----END CERTIFICATE-----)?/g;

/** The certificates in PEM text, however it was saved or indented. No error shows the text. */
export function requireCertificates(
  place: ErrorContext,
  field: string,
  pem: string,
): X509Certificate[] {
  const labels = [...pem.matchAll(BEGIN)].map(([, label]) => label);
  const other = labels.find((label) => label !== 'CERTIFICATE');
  if (other !== undefined) {
    const remedy = 'Give only certificates, since this text is written to dist.';
    throw errorAt(place, `${field} holds a block of the kind ${other}. ${remedy}`);
  }
  if (labels.length === 0) {
    throw errorAt(
      place,
      `${field} holds no certificate. Give PEM text, from "-----BEGIN CERTIFICATE-----" on, and not a path. A file must be saved as UTF-8, and "openssl x509 -inform der" converts a binary one.`,
    );
  }
  return [...pem.matchAll(CERTIFICATE)].map(([, base64, end], index) => {
    try {
      return new X509Certificate(Buffer.from(end ? base64 : '', 'base64'));
    } catch {
      const problem = `certificate ${index + 1} of ${field} is damaged or cut short. Copy it again.`;
      throw errorAt(place, problem);
    }
  });
}
