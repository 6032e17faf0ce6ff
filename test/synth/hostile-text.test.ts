import { Testing } from 'cdk8s';
import { Cluster, ClusterOutput, ClusterProps, HostFile } from '../../src';
import { InputError } from '../../src/core/errors';
import { HOSTILE_PARTS } from '../support/hostile-text';

type Use = (text: string) => Partial<ClusterProps> & { extend?: (cluster: Cluster) => unknown };

const NODE = { name: 'cp-1', address: '10.0.0.11' };
const FILES = { caFile: '/etc/ca.crt', certFile: '/etc/a.crt', keyFile: '/etc/a.key' };
const node = (options: object) => ({ controlPlane: [{ ...NODE, ...options }] });
const member = (options: object) => ({
  members: [{ name: 'etcd-1', address: '10.0.0.21', ...options }],
});
const file = (props: object) => ({
  extend: (cluster: Cluster) =>
    new HostFile(cluster, 'own', { path: '/etc/own', content: '', ...props }),
});

/**
 * The values that reach a script, a unit or nftables with no quoting, and the parts that are
 * harmless there. Values that take any text are read back from the real programs, in
 * test/real/hosts and test/lab.
 */
const UNQUOTED: [what: string, use: Use, harmless?: string[]][] = [
  ['a node name', (name) => node({ name })],
  ['a pool name', (name) => ({ extend: (cluster) => cluster.addNodePool(name) })],
  ['a label', (text) => node({ labels: { key: text } })],
  ['a label key', (text) => node({ labels: { [text]: 'value' } })],
  ['a provider id', (text) => node({ providerId: `own://${text}` }), ['percent', 'non-ASCII']],
  [
    'a kubelet flag',
    (text) => ({ kubelet: { extraArgs: { 'root-dir': `/${text}` } } }),
    ['percent', 'non-ASCII'],
  ],
  ['the endpoint', (text) => ({ controlPlaneEndpoint: `${text}:6443` })],
  ['the image mirror', (text) => ({ imageMirror: `example.com/${text}` })],
  ['a flag name', (text) => ({ kubeProxyService: { extraArgs: { [text]: '1' } } })],
  ['a member name', (name) => ({ etcd: member({ name }) })],
  ['a member address', (address) => ({ etcd: member({ address }) })],
  [
    'a certificate path',
    (text) => ({
      etcd: {
        ...member({ certificates: { ...FILES, keyFile: `/etc/${text}` } }),
        apiServerCertificates: FILES,
      },
    }),
  ],
  ['the data folder', (text) => ({ etcd: { dataDir: `/var/${text}` } })],
  ['the snapshot folder', (text) => ({ etcd: { snapshots: { folder: `/srv/${text}` } } })],
  ['a schedule', (text) => ({ etcd: { snapshots: { schedule: text.replace('plain', 'daily') } } })],
  ['an etcd client', (text) => ({ etcd: { firewall: true, clients: [text] } })],
  ['a monitoring source', (text) => ({ monitoring: { sources: [text] } })],
  ["kube-proxy's path", (text) => ({ kubeProxyService: { binaryPath: `/opt/${text}` } })],
  [
    "kube-proxy's token file",
    (text) => ({ kubeProxyService: { auth: 'token', tokenFile: `/etc/${text}` } }),
  ],
  ["kube-proxy's owner", (text) => ({ kubeProxyService: { owner: `root:${text}` } })],
  ['a package', (text) => ({ hosts: { extraPackages: [text] } })],
  [
    'the apt repository',
    (text) => ({ hosts: { aptRepository: `https://example.com/${text}` } }),
    ['percent'],
  ],
  ['a kernel module', (text) => ({ hosts: { kernelModules: [text] } })],
  ['a sysctl', (text) => ({ hosts: { sysctls: { [`net.${text}`]: '1' } } })],
  [
    'a mirrored registry',
    (text) => ({ hosts: { registryMirrors: { [text]: 'https://a.example' } } }),
  ],
  ['an ssh user', (user) => ({ hosts: { ssh: { user } } })],
  ['an ssh address', (sshAddress) => node({ sshAddress })],
  ['a file path', (text) => file({ path: `/etc/${text}` })],
  ['a file owner', (text) => file({ owner: `${text}:root` })],
];

function accepts(use: Use, text: string): boolean {
  const { extend, ...props } = use(text);
  try {
    const base = { kubernetesVersion: '1.33.4', controlPlane: [NODE] };
    const cluster = new Cluster(Testing.app(), 'test', { ...base, ...props });
    extend?.(cluster);
    // Not the findings: a rule can be waived.
    ClusterOutput.of(cluster).files();
    return true;
  } catch (error) {
    if (error instanceof InputError) {
      return false;
    }
    throw error;
  }
}

for (const [what, use, harmless = []] of UNQUOTED) {
  test(`${what} refuses text that would be taken for syntax`, () => {
    const parts = Object.entries({ plain: 'plain', ...HOSTILE_PARTS });
    const accepted = parts.filter(([, text]) => accepts(use, text)).map(([name]) => name);
    expect(accepted).toEqual(['plain', ...harmless]);
  });
}
