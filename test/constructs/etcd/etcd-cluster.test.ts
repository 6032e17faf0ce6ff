import { JsonPatch } from 'cdk8s';
import { EtcdCluster, EtcdClusterProps, KubeadmInit } from '../../../src';
import { errorsOf, FACTS, flagMap, machines, outputOf, ownChart } from '../../support/synth';

const POD = '/etc/kubernetes/manifests/etcd.yaml';

function etcd(props: Partial<EtcdClusterProps> = {}) {
  return new EtcdCluster(ownChart(), 'etcd', {
    kubernetesVersion: '1.34.3',
    members: machines('etcd', 3, 21),
    ...props,
  });
}
const containerOf = (cluster: EtcdCluster, name = 'etcd-1') =>
  cluster.pod(name).toJson().spec.containers[0];
const flagsOf = (cluster: EtcdCluster, name?: string) =>
  flagMap(containerOf(cluster, name).command);

test('defaults', () => {
  const cluster = etcd();
  const output = outputOf(cluster);
  expect(output.hostText('etcd-1', POD)).toMatchSnapshot();
  expect(output.hostText('etcd-1', '/etc/kubernetes/kubelet-standalone.yaml')).toMatchSnapshot();
  expect(output.record.hosts['etcd-1']).toMatchSnapshot();
  expect(errorsOf(cluster)).toEqual([]);
});

test.each([
  ['3.5.10', 'experimental-initial-corrupt-check', '/health?exclude=NOSPACE&serializable=true'],
  ['3.5.11', 'experimental-initial-corrupt-check', '/livez'],
  ['3.6.4', 'feature-gates', '/livez'],
  ['3.7.0', 'feature-gates', '/livez'],
])('etcd %s gets its own flags and probes', (version, flag, liveness) => {
  const cluster = etcd({ version });
  expect(Object.keys(flagsOf(cluster)).filter((name) => /corrupt|gates/.test(name))).toEqual([
    flag,
  ]);
  expect(containerOf(cluster)).toMatchObject({
    image: `registry.k8s.io/etcd:${version}-0`,
    livenessProbe: { httpGet: { path: liveness } },
  });
  expect(errorsOf(cluster)).toEqual([]);
});

test.each([
  [0.5, '100', '1000'],
  [25, '250', '2500'],
  [900, '5000', '50000'],
])(
  'a latency of %d ms gives a heartbeat of %s and elections after %s',
  (latencyMs, heartbeat, election) => {
    expect(flagsOf(etcd({ latencyMs }))).toMatchObject({
      'heartbeat-interval': heartbeat,
      'election-timeout': election,
    });
  },
);

test.each([
  ['8h', 'periodic'],
  ['10000', 'revision'],
])('keeping %s compacts in the mode %s', (compactionRetention, mode) => {
  expect(flagsOf(etcd({ compactionRetention, quotaBytes: 2 ** 33 }))).toMatchObject({
    'auto-compaction-mode': mode,
    'auto-compaction-retention': compactionRetention,
    'quota-backend-bytes': '8589934592',
  });
});

test('members by IPv6 address and by host name, each with its own state', () => {
  const cluster = etcd({
    members: [
      { name: 'a', address: 'fd00::21' },
      { name: 'b', address: 'b.example.com', state: 'existing' },
      { name: 'c', address: 'c.example.com', listenAddress: '10.0.0.23' },
    ],
  });
  expect(flagsOf(cluster, 'a')).toMatchObject({
    'initial-cluster':
      'a=https://[fd00::21]:2380,b=https://b.example.com:2380,c=https://c.example.com:2380',
    'initial-cluster-state': 'new',
    'listen-client-urls': 'https://127.0.0.1:2379,https://[fd00::21]:2379',
  });
  expect(flagsOf(cluster, 'b')).toMatchObject({
    'initial-cluster-state': 'existing',
    'listen-client-urls': 'https://0.0.0.0:2379',
  });
  expect(flagsOf(cluster, 'c')['listen-peer-urls']).toBe('https://10.0.0.23:2380');
});

test("a control plane of the same chart gets the client certificate, and nobody the CA's key", () => {
  const cluster = etcd();
  new KubeadmInit(cluster.node.scope!, 'cp', { ...FACTS, etcd: { external: cluster.connection } });
  const output = outputOf(cluster);
  expect(output.hostText('cp', cluster.connection.keyFile!)).toBe(
    '<secret:certificate.apiserver-etcd-client.key>',
  );
  expect(Object.values(output.files).filter((text) => text.includes('ca.etcd.key'))).toEqual([]);
  expect(errorsOf(cluster)).toEqual([]);
});

test('a patch reaches one member only', () => {
  const cluster = etcd();
  cluster.pod('etcd-2').addJsonPatch(JsonPatch.add('/metadata/labels/a', 'b'));
  const output = outputOf(cluster);
  expect(['etcd-1', 'etcd-2'].map((name) => output.hostYaml(name, POD).metadata.labels.a)).toEqual([
    undefined,
    'b',
  ]);
});

test('snapshots and defragmentation get timers only when asked for', () => {
  const timer = (name: string) => `/etc/systemd/system/etcd-${name}.timer`;
  const output = outputOf(etcd({ snapshots: { schedule: 'Mon,Thu 03:30 UTC', keep: 3 } }));
  expect(output.hostText('etcd-3', timer('snapshot'))).toContain(
    '\nOnCalendar=Mon,Thu 03:30 UTC\n',
  );
  expect(output.hostText('etcd-3', '/usr/local/sbin/etcd-care')).toContain('\nKEEP=3\n');
  expect(output.hostHas('etcd-3', timer('defragment'))).toBe(false);
});

test.each<[Partial<EtcdClusterProps>, string]>([
  [{ members: [] }, 'members cannot be []'],
  [
    { members: [{ name: 'a', address: '10.0.0.1:2379' }] },
    'members[0].address cannot be "10.0.0.1:2379"',
  ],
  [{ version: '3.4.16' }, 'version cannot be "3.4.16". Use a full etcd version from 3.5.0 on'],
  [{ latencyMs: 0 }, 'latencyMs cannot be 0'],
  [{ compactionRetention: '1 day' }, 'compactionRetention cannot be "1 day"'],
  [{ snapshots: { schedule: '0 3 * * *' } }, 'snapshots.schedule cannot be "0 3 * * *"'],
  [{ snapshots: { schedule: '24:00' } }, 'snapshots.schedule cannot be "24:00"'],
  [{ snapshots: { folder: '/var/lib/etcd/backups' } }, 'snapshots.folder cannot be'],
  [{ metricsSources: ['10.0.0.0/8; flush ruleset'] }, 'metricsSources[0] cannot be'],
  [
    { certificates: { caFile: '/a/b/ca', certFile: '/a/b/c', keyFile: '/a/b/k' } },
    'apiServerCertificates is missing',
  ],
])('%j is refused', (props, message) => {
  expect(() => etcd(props)).toThrow(`mine/etcd: ${message}`);
});
