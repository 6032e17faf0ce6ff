// What users have stored must keep working: fix the code, never these fixtures or hashes.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { load } from 'js-yaml';
import { parseRecord } from '../../../src/model/record-parser';
import { keyPem } from '../../../src/operations/secrets/authority';
import { deriveLeaf, signer } from '../../../src/operations/secrets/leaf';
import { parseSecrets } from '../../../src/operations/secrets/secrets-file';
import { FIXTURES } from '../../support/project';

const read = (file: string) => fs.readFileSync(path.join(FIXTURES, file), 'utf8');
const record = parseRecord('cluster.json', read('cluster.json'));
const [secrets] = parseSecrets('secrets.yaml', read('secrets.yaml'));

test('cluster.json opens whole', () => {
  expect(record).toEqual(JSON.parse(read('cluster.json')));
  expect(Object.keys(record.hosts)).toEqual(['etcd-1', 'cp-1', 'cp-2', 'db-1', 'general']);
});

test('the secrets file opens whole', () => {
  const { cluster, bootstrapToken, certificateKey, ca, certificateSeed } = secrets;
  const pairs = Object.entries(ca).map(([name, { crt, key }]) => [
    name,
    { crt, key: keyPem(key!) },
  ]);
  expect({
    formatVersion: 1,
    cluster,
    values: Object.fromEntries(secrets.values),
    bootstrapToken,
    certificateKey,
    encryptionKeys: Object.fromEntries(secrets.encryptionKeys),
    ca: Object.fromEntries(pairs),
    certificates: {
      seed: certificateSeed!.seed.toString('hex'),
      issuedAt: certificateSeed!.issuedAt.toISOString().replace('.000', ''),
      validDays: certificateSeed!.validDays,
    },
  }).toEqual(load(read('secrets.yaml')));
});

test('they give the certificates that they always gave, so that an upgrade restarts no etcd', async () => {
  const hash = createHash('sha256');
  for (const [id, request] of Object.entries(record.certificates)) {
    const ca = secrets.ca[request.authority]!;
    const leaf = deriveLeaf(id, request, secrets.certificateSeed!, ca);
    hash.update(keyPem(leaf.key)).update(await signer().signLeaf(leaf, ca, ca.key!));
  }
  expect(hash.digest('hex')).toBe(
    '6870814a76b7f1406f5d10245bb700e42494cdd2270319b8199d942887a3630c',
  );
});
