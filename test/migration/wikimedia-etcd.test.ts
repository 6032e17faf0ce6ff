import { EtcdCluster } from '../../src';
import { errorsOf, flagMap, outputOf, ownChart } from '../support/synth';

const PEERS = ['etcd-1.example.org', 'etcd-2.example.org', 'etcd-3.example.org'];
const [HOST] = PEERS;
const certificatesOf = (name: string) => ({
  caFile: '/etc/etcd/ssl/ca.pem',
  certFile: `/etc/etcd/ssl/${name}.pem`,
  keyFile: `/etc/etcd/ssl/${name}.priv`,
});

/** The class profile::wmcs::kubeadm::etcd. */
const etcd = new EtcdCluster(ownChart(), 'etcd', {
  kubernetesVersion: '1.33.4',
  members: PEERS.map((name) => ({ name, address: name, certificates: certificatesOf(name) })),
  apiServerCertificates: certificatesOf('client'),
  state: 'existing',
  latencyMs: 20,
  snapshotCount: 5000,
  firewall: true,
  clients: ['control-1.example.org'],
  metricsPort: 9051,
  metricsSources: ['172.16.0.0/21'],
});
const output = outputOf(etcd);
const [container] = etcd.pod(HOST).toJson().spec.containers;

test.each(
  Object.entries({
    name: HOST,
    'initial-cluster': PEERS.map((name) => `${name}=https://${name}:2380`).join(','),
    'initial-cluster-state': 'existing',
    'heartbeat-interval': '200',
    'election-timeout': '2000',
    'snapshot-count': '5000',
    'client-cert-auth': 'true',
    'trusted-ca-file': '/etc/etcd/ssl/ca.pem',
    'cert-file': `/etc/etcd/ssl/${HOST}.pem`,
    'key-file': `/etc/etcd/ssl/${HOST}.priv`,
    'peer-cert-file': `/etc/etcd/ssl/${HOST}.pem`,
    'peer-key-file': `/etc/etcd/ssl/${HOST}.priv`,
    'listen-metrics-urls': 'http://0.0.0.0:9051',
  }),
)('--%s is %s', (flag, value) => {
  expect(flagMap(container.command)[flag]).toBe(value);
});

test('the existing certificates are mounted, and none is issued', () => {
  expect(container.volumeMounts).toContainEqual({
    name: 'etcd-certs',
    mountPath: '/etc/etcd/ssl',
    readOnly: true,
  });
  expect(output.record.certificates).toEqual({});
  expect(errorsOf(etcd)).toEqual([]);
});

test('clients are the control nodes and the peers; peers are only the peers', () => {
  const loader = output.hostText(HOST, '/usr/local/sbin/load-cluster-firewall.sh');
  const admitted = (set: string) =>
    [...loader.matchAll(new RegExp(`^admit ${set} (.*)`, 'gm'))].map(([, name]) => name);
  expect(admitted('etcd_clients')).toEqual([...PEERS, 'control-1.example.org']);
  expect(admitted('etcd_peers')).toEqual(PEERS);
});

test('each port is shut to everyone else, the metrics too', () => {
  const rules = output.hostText(HOST, '/etc/kubernetes/firewall.nft');
  for (const [port, chain] of [
    [2379, 'clients'],
    [2380, 'peers'],
    [9051, 'metrics'],
  ]) {
    expect(rules).toContain(`tcp dport { ${port} } jump etcd_${chain}`);
    expect(rules).toMatch(new RegExp(`chain etcd_${chain} {\n(.* accept\n)* +drop\n`));
  }
  expect(rules).toMatch(/chain etcd_metrics \{\n.*172\.16\.0\.0\/21/);
});

test('a changed certificate restarts the members, one after the other', () => {
  const watched = output.hostText(HOST, '/etc/systemd/system/etcd-files.path');
  expect(watched.match(/(?<=^PathChanged=).*/gm)).toEqual(Object.values(certificatesOf(HOST)));
  const delays = PEERS.map(
    (name) =>
      /sleep (\d+)/.exec(output.hostText(name, '/etc/systemd/system/etcd-files.service'))![1],
  );
  expect(delays).toEqual(['5', '35', '65']);
});
