import { SecurityOptions } from '../../../src';
import { KEY_PEM } from '../../support/certificates';
import { clusterWith, findingsOf, outputOf } from '../../support/synth';

const kms = { vault: { socket: '/run/kms/vault.sock' } };
const ci = { issuerUrl: 'https://ci.example.com', clientId: 'deploy', usernamePrefix: 'ci:' };
const url = 'https://audit.example.com/events';

test.each([
  [{ kms }, ['kms identity']],
  [{ kms, decryptOnly: true }, ['identity kms']],
  [{ kms, keys: ['vault', 'a', 'b'] }, ['kms secretbox identity']],
  [
    { kms, keys: ['a', 'vault'], decryptOnlyResources: ['pods'] },
    ['identity secretbox', 'secretbox kms identity'],
  ],
])('the providers of %j', (encryption, expected) => {
  const cluster = clusterWith({ security: { encryption } });
  const { resources } = outputOf(cluster).hostYaml(
    'cp-1',
    '/etc/kubernetes/encryption/config.yaml',
  );
  expect(resources.map(({ providers }: any) => providers.flatMap(Object.keys).join(' '))).toEqual(
    expected,
  );
  expect(findingsOf(cluster)).toEqual([]);
});

test("the audit webhook's token is filled in by render, into a private file", () => {
  const cluster = clusterWith({
    security: { audit: { webhook: { url, token: '<secret:value.audit>' } } },
  });
  const { files } = outputOf(cluster).record.hosts['cp-1'];
  expect(files['/etc/kubernetes/audit/webhook.yaml']).toMatchObject({ fill: 'yaml', mode: '0600' });
  expect(findingsOf(cluster)).toEqual([]);
});

test('an issuer that is given twice is an error', () => {
  expect(findingsOf(clusterWith({ security: { oidc: ci, extraOidc: [ci] } }))).toMatchObject([
    { severity: 'error', message: expect.stringContaining('repeats') },
  ]);
});

test.each<[SecurityOptions, RegExp]>([
  [{ encryption: { kms, keys: ['key1'] } }, /List the KMS plugin "vault"/],
  [{ encryption: { kms: { ...kms, other: kms.vault } } }, /keys is missing/],
  [{ encryption: { kms: kms.vault as any } }, /Use an object with socket/],
  [{ encryption: { kms: { vault: { socket: '/run/vault.sock' } } } }, /one of its own/],
  [{ encryption: { kms: { vault: { socket: 'unix:///run/kms/a' } } } }, /absolute path/],
  [{ encryption: { kms, decryptOnlyResources: ['pods'] } }, /only one list of resources/],
  [
    { extraOidc: [{ ...ci, usernamePrefix: undefined }] },
    /extraOidc\[0\]\.usernamePrefix is missing/,
  ],
  [{ extraOidc: [{ ...ci, groupsClaim: 'groups' }] }, /groupsPrefix is missing/],
  [{ audit: { webhook: { url: 'audit.example.com' } } }, /Use a URL/],
  [
    { audit: { webhook: { url: 'http://a.example', token: '<secret:value.a>' } } },
    /only over https/,
  ],
])('refuses %j', (security, message) => {
  expect(() => clusterWith({ security })).toThrow(message);
});

test.each([
  { url, token: 'Hunter2' },
  { url: 'https://a:Hunter2@audit.example.com' },
  { url: `${url}?key=Hunter2` },
  { url, caCertificate: `Hunter2\n${KEY_PEM}` },
])('a secret in the audit webhook is refused, and not shown (%#)', (webhook) => {
  expect(() => clusterWith({ security: { audit: { webhook } } })).toThrow(
    /^(?![^]*Hunter2).*security\.audit\.webhook/,
  );
});

test('before 1.30 there is only one OIDC provider', () => {
  expect(() => clusterWith({ kubernetesVersion: '1.29.4', security: { extraOidc: [ci] } })).toThrow(
    /needs Kubernetes 1\.30/,
  );
});
