import fc from 'fast-check';
import { ClusterProps, HostFile, HostOptions } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { commandsOn, inOrder, planOf, worker } from '../../operations/plan/support';
import { SEEDED } from '../../support/arbitraries';
import { CA_PEM, KEY_PEM, OTHER_CA_PEM } from '../../support/certificates';
import { clusterWith, machines, outputOf } from '../../support/synth';

const ENVIRONMENT = '/etc/kubernetes/proxy.env';
const CONFIG = '/etc/containerd/config.toml';
const HUB = '/etc/containerd/certs.d/docker.io/hosts.toml';
const proxy = { url: 'http://proxy.example.com:3128' };
const LOGIN = { username: 'ada', password: '<secret:value.registry>' };

const outputWith = (hosts: HostOptions, props: Partial<ClusterProps> = {}) =>
  outputOf(clusterWith({ hosts, ...props }));
const restartsIn = ({ steps }: ReturnType<typeof planOf>) => steps.flatMap((step) => step.restarts);

describe('proxy', () => {
  const noProxy = (text: string): string[] => /NO_PROXY=(.*)/.exec(text)![1].split(',');

  test("NO_PROXY has the cluster's names and ranges, and commands also skip every host", () => {
    const { hostText } = outputWith(
      { proxy: { ...proxy, noProxy: ['*.corp.example.com', '192.168.0.0/16', 'localhost'] } },
      { etcd: { members: machines('etcd', 1, 21) }, podCidrs: ['10.200.0.0/16'] },
    );
    expect(noProxy(hostText('worker-1', ENVIRONMENT))).toEqual([
      ...['localhost', '127.0.0.1', '::1', '169.254.169.254', 'api.example.com'],
      ...['10.200.0.0/16', '10.96.0.0/12', '.svc', '.cluster.local', '10.0.0.31'],
      ...['.corp.example.com', '192.168.0.0/16'],
    ]);
    expect(noProxy(hostText('worker-1', HOST_PATH.withProxy)).sort()).toEqual([
      '$NO_PROXY',
      '10.0.0.11',
      '10.0.0.21',
    ]);
  });

  test('a large cluster does not list its workers on every host', () => {
    const { hostText } = outputWith({ proxy }, { workers: machines('worker', 51, 31) });
    expect(noProxy(hostText('worker-1', HOST_PATH.withProxy))).toEqual(['$NO_PROXY', '10.0.0.11']);
  });

  test('a new node restarts nothing on the others, and runs no hook again', () => {
    const hosts = { proxy, afterKubeadm: ['true'] };
    const plan = planOf({ hosts }, { workers: [1, 2, 3].map(worker) });
    expect(restartsIn(plan)).not.toContain('containerd');
    expect(commandsOn(plan, 'w-1')).not.toContain(HOST_PATH.bootstrapScript);
    expect(plan.notUnderstood).toEqual([]);
  });

  test('hooks and onChange run behind it, even for a file that came before its host', () => {
    const cluster = clusterWith({ hosts: { proxy, beforePackages: ['a'], afterKubeadm: ['b'] } });
    new HostFile(cluster, 'own', { path: '/a', content: '', hosts: ['late'], onChange: ['c'] });
    cluster.addNodePool('late');
    expect(
      outputOf(cluster)
        .script('late')
        .match(/-- \S+with-proxy /g),
    ).toHaveLength(3);
  });

  test('a host with another runtime restarts no containerd', () => {
    const kubeadm = { criSocket: 'unix:///var/run/crio/crio.sock' };
    const { script } = outputWith({ proxy, configureContainerd: false }, { kubeadm });
    expect(script('worker-1')).not.toContain('containerd.service');
  });
});

describe.each<[string, HostOptions, string]>([
  ['proxy', { proxy }, ENVIRONMENT],
  ['caCertificates', { caCertificates: [CA_PEM] }, '/ca-certificates/cdk8s-kubeadm-'],
  ['registries', { registries: { 'docker.io': LOGIN } }, HUB],
])('a plan for %s', (_, hosts, path) => {
  test.each([
    ['copies', {}, hosts, inOrder('tar -C', path, HOST_PATH.bootstrapScript)],
    ['removes', hosts, {}, inOrder('rm -rf', path)],
  ])('%s its files, restarts containerd and drains nothing', (_verb, before, after, commands) => {
    const plan = planOf({ hosts: before }, { hosts: after });
    expect(commandsOn(plan, 'w-1')).toMatch(commands);
    expect(new Set(restartsIn(plan).filter(Boolean))).toEqual(new Set(['containerd']));
    expect(plan.notUnderstood).toEqual([]);
  });
});

describe('caCertificates', () => {
  const filesWith = (...caCertificates: string[]) => outputWith({ caCertificates }).files;

  test('a PEM gives the same files however it was saved, joined or indented', () => {
    const clean = filesWith(CA_PEM, OTHER_CA_PEM);
    const forms = fc.record({
      start: fc.constantFrom('', '\ufeff', 'subject=CN = Company\n', '\n\n'),
      lineEnd: fc.constantFrom('\n', '\r\n', '\r', ' \n', '\n    ', ' ', '\r\r\n'),
      pems: fc.constantFrom([CA_PEM, OTHER_CA_PEM], [OTHER_CA_PEM, CA_PEM, OTHER_CA_PEM]),
    });
    const property = fc.property(forms, ({ start, lineEnd, pems }) => {
      const bundle = pems.map((pem) => start + pem.replaceAll('\n', lineEnd).trimEnd()).join('');
      expect(filesWith(bundle)).toEqual(clean);
    });
    fc.assert(property, { ...SEEDED, numRuns: 25 });
  });

  test('rhel has its own trust store, and no config for apt', () => {
    const { record, hostText } = outputWith({ os: 'rhel', proxy, caCertificates: [CA_PEM] });
    expect(
      Object.keys(record.hosts['cp-1'].files).filter((path) => /apt|cdk8s.*crt/.test(path)),
    ).toEqual([expect.stringMatching('^/etc/pki/ca-trust/source/anchors/')]);
    expect(hostText('cp-1', HOST_PATH.installPackages)).toMatch(
      inOrder('with-proxy', 'trust-ca', 'dnf'),
    );
  });

  test('every host trusts them, and then runs the hook, before its packages', () => {
    const hosts = { caCertificates: [CA_PEM], beforePackages: ['true'] };
    const { record } = outputWith(hosts, { etcd: { members: machines('etcd', 1, 21) } });
    for (const { steps } of Object.values<{ steps: object }>(record.hosts)) {
      const first = ['trust_ca_certificates', 'run_before_packages', 'install_packages'];
      expect(Object.keys(steps).slice(0, 3)).toEqual(first);
    }
  });
});

describe('registries', () => {
  test("Docker Hub's login is for the server that containerd really asks", () => {
    const { hostText, record } = outputWith({ registries: { 'docker.io': LOGIN } });
    expect(hostText('cp-1', CONFIG)).toContain('configs."registry-1.docker.io".auth]');
    expect(record.hosts['cp-1'].files[CONFIG]).toMatchObject({ mode: '0600', fill: 'toml' });
  });

  test('a mirror of registryMirrors keeps its URL, and can be given a login', () => {
    const registryMirrors = { 'docker.io': 'https://cache.example.com/hub' };
    const { hostText } = outputWith({ registryMirrors, registries: { 'docker.io': LOGIN } });
    expect(hostText('cp-1', HUB)).toBe(outputWith({ registryMirrors }).hostText('cp-1', HUB));
    expect(hostText('cp-1', CONFIG)).toContain('configs."cache.example.com".auth]');
  });
});

const hub = (registry: unknown) => ({ registries: { 'docker.io': registry } });
const mirror = 'https://harbor.example.com';

test.each<[RegExp, object]>([
  [/proxy.url cannot be "proxy:3128"/, { proxy: { url: 'proxy:3128' } }],
  [/proxy.url cannot be "...@a:1"/, { proxy: { url: 'socks5://ada:hunter2@a:1' } }],
  [/proxy.url cannot be "http:\/\/a:99999"/, { proxy: { url: 'http://a:99999' } }],
  [/proxy cannot be .* Use an object with url/, { proxy: 'http://ada:hunter2@a:1' }],
  [/password would be committed/, { proxy: { url: 'http://ada:hunter2@a:1' } }],
  [/password would be committed/, { proxy: { url: 'http://<secret:value.a>:hunter2@a:1' } }],
  [/cannot fill <secret:pw>/, { proxy: { url: 'http://ada:<secret:pw>@a:1' } }],
  [/noProxy\[0\] cannot be "a,b"/, { proxy: { ...proxy, noProxy: ['a,b'] } }],
  [/noProxy cannot be "a"/, { proxy: { ...proxy, noProxy: 'a' } }],
  [/caCertificates\[0\] holds no certificate/, { caCertificates: ['/etc/ca.pem'] }],
  [/\[0\] holds a block of the kind .*PRIVATE KEY/, { caCertificates: [CA_PEM + KEY_PEM] }],
  [/certificate 2 of .* cut short/, { caCertificates: [CA_PEM + CA_PEM.slice(0, 300)] }],
  [/caCertificates cannot be a string. Use a list/, { caCertificates: CA_PEM }],
  [/password must be a placeholder/, hub({ username: 'ada', password: 'hunter2' })],
  [/username is missing/, hub({ password: LOGIN.password })],
  [/username cannot be "ada:..."/, hub({ username: 'ada:hunter2' })],
  [/mirror holds credentials/, hub({ mirror: 'https://ada:hunter2@a' })],
  [/mirror cannot be .* give a project as path/, hub({ mirror: `${mirror}/hub` })],
  [/path cannot be "v2\/hub"/, hub({ mirror, path: 'v2/hub' })],
  [/Use an object with mirror/, hub('https://ada:hunter2@a')],
  [/a key of hosts.registries cannot be "..\/a"/, { registries: { '../a': { mirror } } }],
  [/in both/, { ...hub({ mirror }), registryMirrors: { 'docker.io': mirror } }],
  [
    /two logins for harbor.example.com/,
    { registries: { a: { mirror, ...LOGIN }, b: { mirror, ...LOGIN, username: 'bo' } } },
  ],
  [/beforePackages cannot be "true"/, { beforePackages: 'true' }],
  [/hosts.beforePackages: .* inside backticks/, { beforePackages: ['`<secret:value.a>`'] }],
])('refuses, and shows no secret: %s', (message, hosts) => {
  expect(() => outputWith(hosts)).toThrow(message);
  expect(() => outputWith(hosts)).not.toThrow(/hunter2|MII/);
});
