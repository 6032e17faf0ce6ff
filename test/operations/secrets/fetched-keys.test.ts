import { createPrivateKey } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { load } from 'js-yaml';
import { withFetchedKeys } from '../../../src/operations/secrets/fetched-keys';
import { withValue } from '../../../src/operations/secrets/secret-yaml';
import { parseSecrets } from '../../../src/operations/secrets/secrets-file';
import {
  newSharedKeys,
  SharedKeys,
  sharedKeysOf,
} from '../../../src/operations/secrets/shared-keys';
import { FIXTURES } from '../../support/project';

jest.setTimeout(60_000);

const RELEASED = `${fs.readFileSync(path.join(FIXTURES, 'secrets.yaml'), 'utf8')}# mine\n`;
const NOW = '2030-01-31T12:00:00Z';
const secretsIn = (text: string) => parseSecrets('secrets.yaml', text)[0];
const keysIn = (text: string) => sharedKeysOf(secretsIn(text));
const fetchInto = (text: string, keys: SharedKeys) =>
  withFetchedKeys(text, secretsIn(text), { host: 'cp-1', keys });

/** What two control planes with the file's cluster CA might have. Only `host` has its etcd CA. */
let host: SharedKeys;
let other: SharedKeys;
beforeAll(async () => {
  const [first, second, third] = await Promise.all([1, 2, 3].map(newSharedKeys));
  host = { ...keysIn(RELEASED), ...first };
  other = {
    ...host,
    ...second,
    'etcd/ca.crt': third['front-proxy-ca.crt'],
    'etcd/ca.key': third['front-proxy-ca.key'],
  };
});
beforeEach(() => jest.spyOn(Date, 'now').mockReturnValue(Date.parse(NOW)));
afterEach(() => jest.restoreAllMocks());

test('adds what a released file lacks, and keeps its lines', () => {
  const { text, report } = fetchInto(RELEASED, host);
  expect(keysIn(text)).toEqual(host);
  expect(text.split('\n')).toEqual(expect.arrayContaining(RELEASED.split('\n')));
  expect(load(text)).not.toHaveProperty('replaced');
  expect(report).toEqual([
    'Stored serviceAccountKey from cp-1.',
    'Stored ca.frontProxy from cp-1.',
  ]);
});

test("changes nothing the second time, also in kubeadm's encoding", () => {
  const { text } = fetchInto(RELEASED, host);
  const pkcs1 = createPrivateKey(host['sa.key']!).export({ type: 'pkcs1', format: 'pem' });
  expect(fetchInto(text, { ...host, 'sa.key': pkcs1.toString() })).toEqual({
    text,
    report: ['secrets.yaml already has the keys of cp-1. Nothing was changed.'],
  });
});

test('keeps each value that it replaces, even twice in a second', () => {
  const first = fetchInto(RELEASED, host).text;
  const second = fetchInto(first, other);
  expect(keysIn(second.text)).toEqual(other);
  expect(second.report[2]).toBe(
    `Stored ca.etcd from cp-1. The file had another, which is now under replaced.${NOW}.ca.etcd.`,
  );
  const { text } = fetchInto(second.text, host);
  const fetchedPart = (earlier: string) => {
    const { serviceAccountKey, ca } = load(earlier) as any;
    return { serviceAccountKey, ca: { frontProxy: ca.frontProxy, etcd: ca.etcd } };
  };
  expect((load(text) as any).replaced).toEqual({
    [NOW]: fetchedPart(first),
    '2030-01-31T12:00:01Z': fetchedPart(second.text),
  });
  expect(text).toContain('# mine');
});

test('leaves the etcd CA alone when the host lacks its key', () => {
  const { text } = fetchInto(RELEASED, { ...other, 'etcd/ca.key': undefined });
  expect(keysIn(text)['etcd/ca.crt']).toBe(host['etcd/ca.crt']);
});

test("adds a CA's key to its certificate, and never takes one away", () => {
  const keyless = { ...host, 'front-proxy-ca.key': undefined };
  const partial = fetchInto(RELEASED, keyless).text;
  expect(keysIn(partial)).toEqual(keyless);
  const { text, report } = fetchInto(partial, host);
  expect([keysIn(text), report]).toEqual([host, ['Stored ca.frontProxy.key from cp-1.']]);
  expect(fetchInto(text, keyless).text).toBe(text);
});

test("says that the cluster CA's key is still missing", () => {
  const { report } = fetchInto(withValue(RELEASED, ['ca', 'cluster', 'key'], ''), host);
  expect(report.at(-1)).toContain('lacks ca.cluster.key');
});

test.each<[string, () => SharedKeys]>([
  ['is not the cluster CA in secrets.yaml', () => ({ 'ca.crt': other['etcd/ca.crt'] })],
  ['cp-1 has no ca.crt', () => ({ 'ca.crt': undefined })],
  ['cp-1 has no sa.key', () => ({ 'sa.key': undefined })],
  ['cp-1 has no front-proxy-ca.crt', () => ({ 'front-proxy-ca.crt': '' })],
  ['cp-1 (sa.key): this is not a private key', () => ({ 'sa.key': 'x' })],
  ['not the key of cp-1 (etcd/ca.crt)', () => ({ 'etcd/ca.key': other['etcd/ca.key'] })],
])('refuses a host: %s', (message, difference) => {
  expect(() => fetchInto(RELEASED, { ...host, ...difference() })).toThrow(message);
});

test('refuses a file with no cluster CA, or with no place for what it replaces', () => {
  expect(() => fetchInto('formatVersion: 1\ncluster: prod', host)).toThrow(
    'ca.cluster.crt is missing',
  );
  expect(() => fetchInto(`${RELEASED}replaced: yes`, other)).toThrow('replaced must be a mapping');
});
