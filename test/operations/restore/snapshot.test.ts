import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { InputError, Refusal } from '../../../src/core/errors';
import { checkedSnapshot } from '../../../src/operations/restore/snapshot';
import { Project } from '../../support/project';
import { SECRETS } from '../remote/support';

const NOTE = 'Contains a CA bundle that can be used to verify the kube-apiserver';
const OURS = NOTE + SECRETS.ca.cluster!.crt;
const MEBIBYTE = 1 << 20;

let project: Project;
beforeEach(() => (project = new Project()));
afterEach(() => project.remove());

/** etcd ends a snapshot with the SHA-256 of the rest. */
function snapshotOf(text: string): Buffer {
  return Buffer.concat([Buffer.from(text), createHash('sha256').update(text).digest()]);
}

function check(bytes: Buffer) {
  project.write('snapshot.db', bytes);
  return checkedSnapshot(project.path('snapshot.db'), SECRETS);
}

test('a whole snapshot gives its size, and each key that it needs once', async () => {
  const values = ['secretbox:v1:key1', 'aescbc:v1:old.key', 'secretbox:v1:key1', 'kms:v2:vault'];
  const bytes = snapshotOf(OURS + values.map((value) => `k8s:enc:${value}:\0`).join(''));
  expect(await check(bytes)).toMatchObject({
    bytes: bytes.length,
    keyNames: ['key1', 'old.key', 'vault'],
  });
});

test("a key's name is found across two reads", async () => {
  const text = `${OURS.padEnd(MEBIBYTE - 23, '\0')}k8s:enc:secretbox:v1:key1:`;
  expect((await check(snapshotOf(text))).keyNames).toEqual(['key1']);
});

test('one that shows no CA, as when ConfigMaps are encrypted, passes', async () => {
  expect((await check(snapshotOf('k8s:enc:aesgcm:v1:a:'))).keyNames).toEqual(['a']);
});

test.each([
  ['truncated', snapshotOf(OURS).subarray(0, -1)],
  ['altered', snapshotOf(OURS).fill(0, 5, 6)],
  ['compressed', gzipSync(snapshotOf(OURS))],
  ['empty', Buffer.alloc(0)],
  ['only a checksum', snapshotOf('')],
])('one that is %s is bad input', async (_, bytes) => {
  const checking = check(bytes);
  await expect(checking).rejects.toThrow(InputError);
  await expect(checking).rejects.toThrow('damaged, or is no snapshot');
});

test.each([
  ['a folder', ''],
  ['a missing file', 'absent.db'],
])('%s is bad input', async (_, name) => {
  const checking = checkedSnapshot(project.path(name), SECRETS);
  await expect(checking).rejects.toThrow(InputError);
  await expect(checking).rejects.toThrow('Give --snapshot a snapshot of etcd');
});

test("another cluster's is refused", async () => {
  const checking = check(snapshotOf(NOTE + SECRETS.ca.etcd!.crt));
  await expect(checking).rejects.toThrow(Refusal);
  await expect(checking).rejects.toThrow('another CA than secrets.yaml');
});
