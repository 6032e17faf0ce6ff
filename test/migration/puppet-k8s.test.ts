import { KubeProxyService, KubeProxyServiceOptions } from '../../src';
import { clusterWith, errorsOf, FACTS, outputOf, ownChart } from '../support/synth';

const KUBECONFIG = '/etc/kubernetes/kube-proxy.conf';
const CONFIG = '/etc/kubernetes/kube-proxy.yaml';

/** The class k8s::node::kube_proxy. */
function kubeProxy(options: KubeProxyServiceOptions = {}) {
  const service = new KubeProxyService(ownChart(), 'proxy', {
    ...FACTS,
    hosts: ['node-1'],
    podCidrs: ['10.0.0.0/16'],
    binaryPath: '/usr/bin/kube-proxy',
    caFile: '/var/lib/kubelet/pki/ca.pem',
    owner: 'kube:kube',
    config: { iptables: { masqueradeAll: true } },
    extraArgs: { v: '2' },
    ...options,
  });
  expect(errorsOf(service)).toEqual([]);
  return outputOf(service);
}

test("the config is the cluster's range merged with the user's", () => {
  expect(kubeProxy().hostYaml('node-1', CONFIG)).toEqual({
    apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
    kind: 'KubeProxyConfiguration',
    clusterCIDR: '10.0.0.0/16',
    mode: 'iptables',
    iptables: { masqueradeAll: true },
    clientConnection: { kubeconfig: KUBECONFIG },
  });
});

test('the unit runs the binary with the arguments of its environment file', () => {
  const output = kubeProxy();
  const unit = output.hostText('node-1', '/etc/systemd/system/kube-proxy.service');
  expect(unit).toContain(
    '\nEnvironmentFile=/etc/default/kube-proxy\nExecStart=/usr/bin/kube-proxy $KUBE_PROXY_ARGS\n',
  );
  expect(unit).toContain('\nWantedBy=multi-user.target\n');
  expect(output.hostText('node-1', '/etc/default/kube-proxy')).toContain(
    `\nKUBE_PROXY_ARGS="--config=${CONFIG} --hostname-override=node-1 --v=2"\n`,
  );
});

test.each<[KubeProxyServiceOptions, object]>([
  [{ auth: 'token' }, { token: '<secret:value.kubeProxyToken>' }],
  [
    { certFile: '/srv/proxy.pem', keyFile: '/srv/proxy.key' },
    { 'client-certificate': '/srv/proxy.pem', 'client-key': '/srv/proxy.key' },
  ],
])('the kubeconfig for %j', (options, user) => {
  expect(kubeProxy(options).hostYaml('node-1', KUBECONFIG)).toMatchObject({
    clusters: [
      {
        cluster: {
          server: 'https://api.example.com:6443',
          'certificate-authority': '/var/lib/kubelet/pki/ca.pem',
        },
      },
    ],
    users: [{ user }],
    'current-context': 'default',
  });
});

test('the config and the kubeconfig have their owner', () => {
  const { files } = kubeProxy().record.hosts['node-1'];
  expect([files[CONFIG], files[KUBECONFIG]]).toMatchObject([
    { mode: '0644', owner: 'kube:kube' },
    { mode: '0600', owner: 'kube:kube' },
  ]);
});

test('a change of any file, or of the binary, restarts it', () => {
  const watched = kubeProxy().hostText('node-1', '/etc/systemd/system/kube-proxy-files.path');
  for (const file of [
    CONFIG,
    KUBECONFIG,
    '/etc/default/kube-proxy',
    '/etc/systemd/system/kube-proxy.service',
    '/usr/bin/kube-proxy',
  ]) {
    expect(watched).toContain(`\nPathChanged=${file}\n`);
  }
});

test('ensure => absent removes it', () => {
  const output = kubeProxy({ present: false });
  expect(Object.keys(output.record.hosts['node-1'].files)).toEqual([
    '/usr/local/sbin/bootstrap-node.sh',
  ]);
  expect(output.script('node-1')).toMatch(/rm -f [^]*\/etc\/default\/kube-proxy/);
});

test('in-cluster auth is the DaemonSet with its service account, and no unit', () => {
  const cluster = clusterWith();
  expect(cluster.kubeProxy!.configMap!.toJson().data['kubeconfig.conf']).toContain(
    'serviceaccount/token',
  );
  expect(outputOf(cluster).hostHas('worker-1', '/etc/systemd/system/kube-proxy.service')).toBe(
    false,
  );
});
