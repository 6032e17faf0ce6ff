import { generateKeyPairSync } from 'node:crypto';
import { ApiObject } from 'cdk8s';
import { Cilium, Cluster, HelmAddon, HostFile } from '../../src';
import { clusterWith, findingsOf } from '../support/synth';

const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const KEY = `${privateKey.export({ type: 'pkcs8', format: 'pem' })}`;
const PROXY = 'http://user:Hunter2@proxy.example.com:3128';
const CHART = { repo: 'https://example.com', chart: 'a', version: '1.0.0', namespace: 'a' };
const [PLACEHOLDER, REFERENCE] = [/placeholder/, /Create a Secret/];

type Case = object | ((cluster: Cluster) => unknown);

const file =
  (content: string, path = '/etc/own') =>
  (cluster: Cluster) =>
    new HostFile(cluster, 'own', { path, content });
const values = (given: object) => (cluster: Cluster) =>
  new HelmAddon(cluster, 'a', { ...CHART, values: given });
const configMap = (data: object) => (cluster: Cluster) =>
  new ApiObject(cluster, 'own', { apiVersion: 'v1', kind: 'ConfigMap', data });

function findingsFor(given: Case) {
  const cluster = clusterWith(typeof given === 'function' ? {} : given);
  if (typeof given === 'function') {
    given(cluster);
  }
  return findingsOf(cluster);
}

test.each<[string, Case, RegExp]>([
  [
    'a certificate key',
    { kubeadm: { initConfig: { certificateKey: 'e6'.repeat(32) } } },
    PLACEHOLDER,
  ],
  ['a private key', file(KEY), PLACEHOLDER],
  ['one in base64', file(btoa(KEY)), PLACEHOLDER],
  [
    "a proxy's password",
    { clusterConfig: { apiServer: { extraEnvs: [{ name: 'HTTPS_PROXY', value: PROXY }] } } },
    PLACEHOLDER,
  ],
  [
    'a variable',
    { clusterConfig: { scheduler: { extraEnvs: [{ name: 'API_TOKEN', value: 'Hunter2' }] } } },
    PLACEHOLDER,
  ],
  ['an environment file', file('AWS_SECRET_ACCESS_KEY=Hunter2\n', '/etc/default/own'), PLACEHOLDER],
  [
    "containerd's config",
    { hosts: { containerdConfig: { own: { password: 'Hunter2' } } } },
    PLACEHOLDER,
  ],
  [
    "a hook's header",
    { hosts: { beforeKubeadm: ['curl -H "Authorization: Bearer Hunter2" localhost'] } },
    PLACEHOLDER,
  ],
  ["a hook's URL", { hosts: { afterKubeadm: ['curl "localhost/?token=Hunter2"'] } }, PLACEHOLDER],
  ["a hook's flag", { hosts: { beforePackages: ['register --password Hunter2'] } }, PLACEHOLDER],
  [
    "a user's hash",
    { hosts: { cloudConfig: { users: [{ hashed_passwd: `$6$Hunter2$${'a'.repeat(86)}` }] } } },
    PLACEHOLDER,
  ],
  ["Cilium's values", { cni: new Cilium({ values: { x: { password: 'Hunter2' } } }) }, REFERENCE],
  ["an add-on's values", values({ oidc: { clientSecret: 'hunter2' } }), REFERENCE],
  ['a ConfigMap', configMap({ url: 'postgres://app:Hunter2@db/app' }), REFERENCE],
  ["a provider's token", configMap({ note: `ghp_${'Hunter2'.repeat(6)}` }), REFERENCE],
  ["a waiver's reason", { waivers: [{ rule: 'max-pods', reason: `See ${PROXY}` }] }, /Take it out/],
])('%s gets a warning that does not show it', (_, given, remedy) => {
  const findings = findingsFor(given);
  expect(findings).toEqual([
    expect.objectContaining({
      rule: 'secret-in-dist',
      severity: 'warning',
      remedy: expect.stringMatching(remedy),
    }),
  ]);
  expect(JSON.stringify(findings)).not.toMatch(/hunter2|e6e6/i);
});

test.each<[string, Case]>([
  [
    'a placeholder',
    file('TOKEN=<secret:value.a>\nURL=http://me:<secret:value.b>@proxy\n', '/etc/default/own'),
  ],
  [
    'a variable or a path',
    file('TOKEN=$(cat /a)\ncurl -H "Authorization: Bearer $TOKEN"\npassword: /run/a\n'),
  ],
  [
    "a Secret's name, or a switch",
    values({ tlsSecret: 'web-tls', existingSecret: 'Db', token: false, password: '' }),
  ],
  ['an SSH address', configMap({ url: 'ssh://git@example.com/a.git' })],
])('%s gets none', (_, given) => expect(findingsFor(given)).toEqual([]));

test('a value that is refused is not shown', () => {
  const describe = () => clusterWith({ imageMirror: 'user:Hunter2@r.example.com' });
  expect(describe).toThrow('imageMirror cannot be "user:********@r.example.com"');
});
