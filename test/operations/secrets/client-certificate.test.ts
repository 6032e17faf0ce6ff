import { createPrivateKey, X509Certificate } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { clientCertificate } from '../../../src/operations/secrets/client-certificate';
import { parseSecrets } from '../../../src/operations/secrets/secrets-file';
import { FIXTURES } from '../../support/project';

const text = fs.readFileSync(path.join(FIXTURES, 'secrets.yaml'), 'utf8');
const [secrets] = parseSecrets('secrets.yaml', text);
const ca = secrets.ca.cluster!;
const CA_EXPIRY = Date.parse(ca.certificate.validTo);
const ADA = { user: 'ada', groups: ['dev', 'ops'] };

const setClock = (time: number) => jest.spyOn(Date, 'now').mockReturnValue(time);
afterEach(() => jest.restoreAllMocks());

test('is signed by the cluster CA, for a new key each time', async () => {
  setClock(CA_EXPIRY - 100_000);
  const { crt, key } = await clientCertificate(secrets, ADA, 60);
  const certificate = new X509Certificate(crt);
  expect(certificate.subject).toBe('O=dev\nO=ops\nCN=ada');
  expect(certificate.keyUsage).toEqual(['1.3.6.1.5.5.7.3.2']);
  expect(certificate.verify(ca.certificate.publicKey)).toBe(true);
  expect(certificate.checkPrivateKey(createPrivateKey(key))).toBe(true);
  expect(Date.parse(certificate.validTo)).toBe(CA_EXPIRY - 40_000);
  expect((await clientCertificate(secrets, ADA, 60)).key).not.toBe(key);
});

test('ends with the CA', async () => {
  setClock(CA_EXPIRY - 100_000);
  const { crt } = await clientCertificate(secrets, ADA, 3600);
  expect(new X509Certificate(crt).validTo).toBe(ca.certificate.validTo);
  setClock(CA_EXPIRY);
  await expect(clientCertificate(secrets, ADA, 60)).rejects.toThrow('the cluster CA expired on');
});

test("needs the CA's key", async () => {
  const keyless = { ...secrets, ca: { cluster: { ...ca, key: undefined } } };
  await expect(clientCertificate(keyless, ADA, 60)).rejects.toThrow('ca.cluster.key is missing');
});
