import fc from 'fast-check';
import { HostFile, HostFileProps } from '../../../src';
import { awkwardText, SEEDED } from '../../support/arbitraries';
import { clusterWith, outputOf } from '../../support/synth';

const path = '/etc/example.conf';

function hostsGetting(props: Partial<HostFileProps>) {
  const cluster = clusterWith();
  new HostFile(cluster, 'file', { path, content: 'text', ...props });
  cluster.addNodePool('pool');
  const output = outputOf(cluster);
  return ['cp-1', 'worker-1', 'pool'].filter((host) => output.hostHas(host, path));
}

test('it goes to every host, or to those named by name or role, even ones added later', () => {
  expect(hostsGetting({})).toEqual(['cp-1', 'worker-1', 'pool']);
  expect(hostsGetting({ hosts: ['pool'] })).toEqual(['pool']);
  expect(hostsGetting({ hosts: ['cp-1', 'pool'], roles: ['control-plane'] })).toEqual([
    'cp-1',
    'pool',
  ]);
});

test("it replaces one of the library's files only when told to", () => {
  const cluster = clusterWith();
  const props = { path: '/etc/containerd/config.toml', content: 'version = 3\n' };
  expect(() => outputOf(new HostFile(clusterWith(), 'clash', props))).toThrow(
    'prod/clash: /etc/containerd/config.toml clashes',
  );
  new HostFile(cluster, 'mine', { ...props, replace: true });
  cluster.addNodePool('pool');
  expect(outputOf(cluster).hostText('pool', props.path)).toBe(props.content);
});

test('a placeholder makes the file private, and its owner is set at bootstrap', () => {
  const cluster = clusterWith();
  const token = HostFile.placeholder(cluster, 'agentToken', 'The token of the agent');
  new HostFile(cluster, 'file', { path, documents: [{ token }], owner: 'root:adm' });
  const { record, script } = outputOf(cluster);
  expect(record.values).toEqual({ agentToken: 'The token of the agent' });
  expect(record.hosts['cp-1'].files[path]).toEqual({
    mode: '0600',
    owner: 'root:adm',
    fill: 'yaml',
    effects: { rerunsBootstrap: true },
  });
  expect(script('cp-1')).toContain(`chown root:adm ${path}`);
});

test('user data carries any text unchanged', () => {
  const cluster = clusterWith();
  const texts = fc.sample(awkwardText, SEEDED);
  texts.forEach(
    (content, index) =>
      new HostFile(cluster, `f${index}`, { path: `/opt/${index}`, content, hosts: ['worker-1'] }),
  );
  const [{ write_files }] = outputOf(cluster).documents('cloud-init/worker-1.yaml');
  expect(
    texts.map((_, index) => write_files.find((file: any) => file.path === `/opt/${index}`).content),
  ).toEqual(texts);
});

test.each<[Partial<HostFileProps>, string]>([
  [{ path: '/etc/../../x' }, 'path cannot be "/etc/../../x"'],
  [{ mode: '644' }, 'mode cannot be "644"'],
  [{ documents: [] }, 'give exactly one of content and documents'],
  [{ roles: ['master'] }, 'a role cannot be "master"'],
  [{ hosts: ['nobody'] }, 'the host cannot be "nobody". Use one of: cp-1, worker-1, pool.'],
])('%j is refused', (props, message) => {
  expect(() => hostsGetting(props)).toThrow(`prod/file: ${message}`);
});

describe.each([
  '/usr/local/sbin/bootstrap-node.sh',
  '/etc/kubernetes/bootstrap/manifests/kube-proxy.k8s.yaml',
  '/etc/kubernetes/firewall.nft',
])('at %s, which is generated last', (generated) => {
  const outputWith = (replace: boolean) => {
    const cluster = clusterWith({ etcd: { firewall: true } });
    return outputOf(
      new HostFile(cluster, 'own', { path: generated, content: 'my-own\n', replace }),
    );
  };

  test('it replaces that file, in the user data too', () => {
    const { hostText, documents } = outputWith(true);
    expect(hostText('cp-1', generated)).toBe('my-own\n');
    const [{ write_files }] = documents('cloud-init/cp-1.yaml');
    expect(write_files.filter((file: any) => file.path === generated)).toMatchObject([
      { content: 'my-own\n' },
    ]);
  });

  test('it is refused unless it says so', () => {
    expect(() => outputWith(false)).toThrow(`${generated} clashes`);
  });
});
