import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  X509Certificate,
} from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { parseSecretRef } from '../../../src/model/placeholder';
import { keyPem } from '../../../src/operations/secrets/authority';
import { parseSecrets } from '../../../src/operations/secrets/secrets-file';
import {
  isSamePem,
  newSharedKeys,
  SHARED_KEY_FILES,
  sharedKeysOf,
} from '../../../src/operations/secrets/shared-keys';
import { FIXTURES, Project } from '../../support/project';

jest.setTimeout(60_000);

const keysIn = (file: string) => sharedKeysOf(parseSecrets(file, fs.readFileSync(file, 'utf8'))[0]);
const released = keysIn(path.join(FIXTURES, 'secrets.yaml'));

test('a released file has only its two CAs', () => {
  expect(Object.keys(released)).toEqual(['ca.crt', 'ca.key', 'etcd/ca.crt', 'etcd/ca.key']);
});

test('a new file has them all, and no placeholder reaches the new ones', async () => {
  const project = new Project();
  try {
    project.synth();
    await project.secrets();
    expect(Object.keys(keysIn(project.path('secrets.yaml')))).toEqual(SHARED_KEY_FILES);
  } finally {
    project.remove();
  }
  const names = ['serviceAccountKey', 'ca.frontProxy.crt', 'ca.frontProxy.key'];
  expect(names.filter((name) => parseSecretRef(name))).toEqual([]);
});

test("new keys are like kubeadm's", async () => {
  const keys = await newSharedKeys();
  expect(Object.keys(keys)).toEqual([
    'sa.key',
    'sa.pub',
    'front-proxy-ca.crt',
    'front-proxy-ca.key',
  ]);
  expect(keys['sa.pub']).toMatch(/^-----BEGIN PUBLIC KEY-----\n/);
  expect(isSamePem(keys['sa.key'], keys['sa.pub'])).toBe(true);
  const ca = new X509Certificate(keys['front-proxy-ca.crt']!);
  expect([ca.subject, ca.ca]).toEqual(['CN=front-proxy-ca', true]);
  expect(ca.checkPrivateKey(createPrivateKey(keys['front-proxy-ca.key']!))).toBe(true);
  for (const key of [ca.publicKey, createPublicKey(keys['sa.pub']!)]) {
    expect(key.asymmetricKeyDetails?.modulusLength).toBe(2048);
  }
});

describe('isSamePem', () => {
  const [crt, key, otherCrt, otherKey] = Object.values(released) as string[];
  const pkcs1 = createPrivateKey(key).export({ type: 'pkcs1', format: 'pem' }).toString();
  const ec = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey;

  test.each<[string, boolean, string | undefined, string | undefined]>([
    ['other line ends and a comment', true, crt, `# CA\n${crt}`.replaceAll('\n', '\r\n')],
    ['a chain after the certificate', true, crt, crt + otherCrt],
    ['a certificate before it', false, crt, otherCrt + crt],
    ['PKCS #1 and PKCS #8', true, key, pkcs1],
    ['SEC 1 and PKCS #8', true, keyPem(ec), `${ec.export({ type: 'sec1', format: 'pem' })}`],
    ['a key with a certificate beside it', true, key, otherCrt + key],
    ['two keys', false, key, otherKey],
    ['two types of key', false, key, keyPem(ec)],
    ['a certificate and its key', false, crt, key],
    ['one absent', false, crt, undefined],
    ['both absent', false, undefined, undefined],
    ['the same unreadable text', false, 'x', 'x'],
  ])('with %s is %s', (_, same, a, b) => {
    expect([isSamePem(a, b), isSamePem(b, a)]).toEqual([same, same]);
  });
});
