import { createPrivateKey, X509Certificate } from 'node:crypto';
import { App } from 'cdk8s';
import { load } from 'js-yaml';
import { ClusterProps } from '../../../src';
import { terminalIo } from '../../../src/cli/command';
import { kubeconfig, KubeconfigOptions } from '../../../src/operations/kubeconfig/kubeconfig';
import { cli, Project } from '../../support/project';
import { clusterWith } from '../../support/synth';

jest.setTimeout(60_000);

let project: Project;
beforeEach(() => {
  project = new Project();
  project.useSecrets();
  synth();
  jest.spyOn(Date, 'now').mockReturnValue(Date.parse('2030-01-31T12:00:00Z'));
});
afterEach(() => {
  project.remove();
  jest.restoreAllMocks();
});

function synth(props: Partial<ClusterProps> = {}): void {
  const app = new App({ outdir: project.path('dist') });
  clusterWith(props, app);
  app.synth();
}

async function issue(options: Partial<KubeconfigOptions> = {}) {
  const all = { secrets: project.path('secrets.yaml'), user: 'ada', ttl: '8h', ...options };
  const result = await kubeconfig(project.path('dist/prod'), all, terminalIo());
  const config: any = load(result.text);
  const crt = new X509Certificate(decoded(config.users[0].user['client-certificate-data']));
  return { ...result, config, crt };
}

function command(...args: string[]) {
  const secrets = ['--secrets', project.path('secrets.yaml')];
  return cli(['kubeconfig', project.path('dist'), ...secrets, '--user', 'ada', ...args]);
}

function decoded(base64: string): string {
  return Buffer.from(base64, 'base64').toString();
}

test("holds the cluster's endpoint and CA, and the user's certificate and key", async () => {
  const { config, crt, warnings } = await issue({ group: ['dev', 'ops', 'dev'] });
  const [{ cluster }] = config.clusters;
  expect(cluster.server).toBe('https://api.example.com:6443');
  expect(decoded(cluster['certificate-authority-data'])).toBe(
    project.yaml('secrets.yaml').ca.cluster.crt,
  );
  expect(config).toMatchObject({
    clusters: [{ name: 'prod' }],
    users: [{ name: 'ada@prod' }],
    contexts: [{ name: 'ada@prod', context: { cluster: 'prod', user: 'ada@prod' } }],
    'current-context': 'ada@prod',
  });
  const key = createPrivateKey(decoded(config.users[0].user['client-key-data']));
  expect([crt.subject, crt.checkPrivateKey(key)]).toEqual(['O=dev\nO=ops\nCN=ada', true]);
  expect(warnings).toEqual([]);
});

test("takes the control plane's address when there is no endpoint", async () => {
  synth({ controlPlaneEndpoint: undefined });
  expect((await issue()).config.clusters[0].cluster.server).toBe('https://10.0.0.11:6443');
});

test.each(['007', 'a: b # c', '*a', '"é😀', '- {a}'])('keeps the name %j as text', async (user) => {
  const { config, crt } = await issue({ user });
  expect(config['current-context']).toBe(`${user}@prod`);
  expect(crt.toLegacyObject().subject.CN).toBe(user);
});

test('lasts as long as asked, or as the CA does', async () => {
  expect((await issue({ ttl: '1h30m' })).crt.validTo).toBe('Jan 31 13:30:00 2030 GMT');
  expect((await issue({ ttl: '999999h' })).notes[0]).toMatch(/2126-.*, with the cluster CA\.$/);
});

test('the command lasts 8 hours, says so, and warns of system:masters', async () => {
  const before = project.tree();
  const { code, output } = await command('--group', 'dev', '--group', 'system:masters');
  expect(code).toBe(0);
  expect(output).toMatch(
    /expires at 2030-01-31T20:00:00Z\.\n.*cannot be revoked.*\nwarning: system:masters/,
  );
  expect(project.tree()).toEqual(before);
});

test.each([
  [['--user', 'system:node:cp-1'], 1, "is a kubelet's"],
  [['--user', ''], 2, '--user: the name cannot be ""'],
  [['--group', 'a\nb'], 2, '--group: the name cannot be'],
  ...['7d', '8', '0', '-1h', '1ms'].map((ttl): [string[], number, string] => [
    [`--ttl=${ttl}`],
    2,
    `cannot be "${ttl}"`,
  ]),
])('refuses %j', async (args, code, message) => {
  expect(await command(...args)).toEqual({ code, output: expect.stringContaining(message) });
});

test('refuses a folder with no endpoint, and a fleet', async () => {
  const file = 'dist/prod/hosts/cp-1/etc/kubernetes/kubeadm.yaml';
  project.write(
    file,
    project.read(file).replace(/^ *(controlPlaneEndpoint|advertiseAddress):.*\n/gm, ''),
  );
  expect(await command()).toEqual({
    code: 1,
    output: expect.stringContaining('where the API server is'),
  });
  project.synth(undefined, 'other');
  expect(await command()).toEqual({ code: 2, output: expect.stringContaining('Name one') });
});
