// What lies beside a document follows the finished document, however a value got into it.
import { JsonPatch, Testing } from 'cdk8s';
import { Cluster } from '../../../src/constructs/cluster/cluster';
import { HostFile } from '../../../src/constructs/host/host-file';
import { clusterWith, errorsOf, machines, outputOf } from '../../support/synth';
import {
  Hatch,
  inClusterConfiguration,
  inKubelet,
  inKubeProxy,
  inMember,
  inNodeConfiguration,
  inStaticPod,
  ONE_MEMBER,
  outputThrough,
} from './hatches';

const SYSCTLS = '/etc/sysctl.d/99-zz-kubernetes.conf';

describe('the kernel and containerd', () => {
  test.each(inKubeProxy({ mode: 'ipvs' }))("load ipvs's modules for a mode from %s", (_, hatch) => {
    expect(
      outputThrough(hatch).hostText('worker-1', '/etc/modules-load.d/kubernetes.conf'),
    ).toContain('ip_vs');
  });

  test('load none for a mode that a patch took back', () => {
    const hatch = inKubeProxy({ mode: 'iptables' })[1][1];
    const { hostText } = outputThrough(hatch, { kubeProxy: { mode: 'ipvs' } });
    expect(hostText('worker-1', '/etc/modules-load.d/kubernetes.conf')).not.toContain('ip_vs');
  });

  test.each(inKubelet('cgroupDriver', 'cgroup-driver', 'cgroupfs'))(
    'take the cgroup driver from %s',
    (_, hatch) => {
      expect(outputThrough(hatch).hostText('worker-1', '/etc/containerd/config.toml')).toContain(
        'SystemdCgroup = false',
      );
    },
  );

  test.each(inKubelet('failSwapOn', 'fail-swap-on', false))(
    'keep the swap that %s allows',
    (_, hatch) => {
      expect(outputThrough({}).script('worker-1')).toContain('swapoff');
      expect(outputThrough(hatch).script('worker-1')).not.toContain('swapoff');
    },
  );

  test.each(inKubelet('protectKernelDefaults', 'protect-kernel-defaults', true))(
    'set the sysctls that %s expects',
    (_, hatch) => {
      expect(outputThrough(hatch).hostText('worker-1', SYSCTLS)).toContain('kernel.panic = 10');
    },
  );

  const dualStack = {
    podSubnet: '10.244.0.0/16,fd00:244::/56',
    serviceSubnet: '10.96.0.0/12,fd00:96::/112',
  };
  test.each(inClusterConfiguration({ networking: dualStack }))(
    'forward the family that %s adds',
    (_, hatch) => {
      const { hostText } = outputThrough(hatch, { kubeProxy: { mode: 'off' } });
      expect(hostText('worker-1', SYSCTLS)).toContain('net.ipv6.conf.all.forwarding = 1');
    },
  );
});

describe('the firewall', () => {
  const RULES = '/etc/kubernetes/firewall.nft';
  const monitoring = { sources: ['10.0.0.0/24'] };
  const dropped = (rules: string) =>
    [...rules.matchAll(/dport \{ (.*) \} jump/g)].flatMap(([, ports]) => ports.split(', '));
  // The probes of kubeadm's pods must move with the ports, which only a patch of the user's can do.
  const waivers = [{ rule: 'failing-probe', reason: 'The probes are patched too.' }];

  test.each(inKubeProxy({ metricsBindAddress: '0.0.0.0:19249' }))(
    "guards kube-proxy's port from %s",
    (_, hatch) => {
      const { hostText, files } = outputThrough(hatch, { monitoring });
      expect(dropped(hostText('worker-1', RULES))).toEqual(['19249']);
      expect(files['README.md']).toContain('19249/tcp');
    },
  );

  describe.each([
    ['kube-scheduler', '10259'],
    ['kube-controller-manager', '10257'],
  ])('%s', (pod, usual) => {
    test.each(inStaticPod(pod, { 'secure-port': '11111' }))(
      'has its port from %s guarded',
      (_, hatch) => {
        const { hostText, files } = outputThrough(hatch, { monitoring, waivers });
        expect(dropped(hostText('cp-1', RULES))).toContain('11111');
        expect(dropped(hostText('cp-1', RULES))).not.toContain(usual);
        expect(files['README.md']).toContain('11111/tcp');
      },
    );
  });

  const listening = {
    'listen-client-urls': 'https://0.0.0.0:2379,https://0.0.0.0:12379',
    'listen-peer-urls': 'https://0.0.0.0:2380,https://0.0.0.0:12380',
    'listen-metrics-urls': 'http://0.0.0.0:12381',
  };
  describe.each([
    ['cp-1', inStaticPod('etcd', listening)],
    ['etcd-1', inMember(listening)],
  ])('on %s', (host, hatches) => {
    test.each(hatches)("guards etcd's ports from %s", (_, hatch) => {
      const { hostText } = outputThrough(hatch, {
        etcd: { firewall: true, metricsSources: monitoring.sources },
        waivers,
      });
      expect(dropped(hostText(host, RULES))).toEqual(['2379', '12379', '2380', '12380', '12381']);
    });
  });

  describe.each([
    ['cp-1', {}],
    ['etcd-1', ONE_MEMBER.etcd],
  ])('on %s', (host, etcd) => {
    test.each(inNodeConfiguration('cp-1', { localAPIEndpoint: { advertiseAddress: '10.0.5.11' } }))(
      "admits a control plane's address from %s",
      (_, hatch) => {
        const { hostText } = outputThrough(hatch, { etcd: { ...etcd, firewall: true } });
        expect(hostText(host, RULES)).toMatch(/chain etcd_clients \{\n.*10\.0\.5\.11/);
      },
    );
  });
});

describe("etcd's scripts", () => {
  const CARE = '/usr/local/sbin/etcd-care';
  const volumePatch = (type: string, patch: object) => ({
    props: { kubeadm: { patches: [{ target: 'etcd', type, patch }] } },
  });
  const moveVolume = JsonPatch.replace('/spec/volumes/0/hostPath/path', '/srv/etcd');

  test.each(inClusterConfiguration({ etcd: { local: { dataDir: '/srv/etcd' } } }))(
    'restore into the dataDir of %s, and resume an init over it',
    (_, hatch) => {
      const { hostText, script } = outputThrough(hatch);
      expect(hostText('cp-1', CARE)).toContain('\nDATA=/srv/etcd\n');
      expect(script('cp-1')).toContain('DirAvailable--srv-etcd');
    },
  );

  test.each<[string, string, Hatch]>([
    [
      'a strategic patch',
      'cp-1',
      volumePatch('strategic', {
        spec: { volumes: [{ name: 'etcd-data', hostPath: { path: '/srv/etcd' } }] },
      }),
    ],
    [
      'a kubeadm JSON patch',
      'cp-1',
      volumePatch('json', [
        { op: 'replace', path: '/spec/volumes/1/hostPath/path', value: '/srv/etcd' },
      ]),
    ],
    [
      "a patch of a member's pod",
      'etcd-1',
      {
        props: ONE_MEMBER,
        then: (cluster) => cluster.etcd!.pod('etcd-1').addJsonPatch(moveVolume),
      },
    ],
  ])('restore into the volume of %s', (_, host, hatch) => {
    expect(outputThrough(hatch).hostText(host, CARE)).toContain('\nDATA=/srv/etcd\n');
  });

  const below = { 'data-dir': '/var/lib/etcd/data' };
  describe.each([
    ['cp-1', inStaticPod('etcd', below)],
    ['etcd-1', inMember(below)],
  ])('on %s', (host, hatches) => {
    test.each(hatches)('restore into the --data-dir of %s', (_, hatch) => {
      expect(outputThrough(hatch).hostText(host, CARE)).toContain('\nDATA=/var/lib/etcd/data\n');
    });
  });

  test('keep a folder with a space as one word', () => {
    const { hostText } = outputThrough({
      props: { clusterConfig: { etcd: { local: { dataDir: '/srv/my etcd/' } } } },
    });
    expect(hostText('cp-1', CARE)).toContain("\nDATA='/srv/my etcd'\n");
  });

  const moved = {
    'listen-client-urls': 'https://0.0.0.0:12379',
    'advertise-client-urls': 'https://10.0.0.11:12379',
    'listen-peer-urls': 'https://0.0.0.0:12380',
    'initial-advertise-peer-urls': 'https://10.0.0.11:12380',
    'initial-cluster': 'cp-1=https://10.0.0.11:12380',
    'trusted-ca-file': '/etc/kubernetes/pki/etcd/bundle.crt',
  };
  test.each(inStaticPod('etcd', moved))(
    'dial and restore a stacked member as %s has it',
    (_, hatch) => {
      const { hostText, files } = outputThrough(hatch, {
        apiServer: { extraArgs: { 'etcd-servers': 'https://127.0.0.1:12379' } },
      });
      expect(hostText('cp-1', CARE)).toContain(
        "URL='https://127.0.0.1:12379'\nCA=/etc/kubernetes/pki/etcd/bundle.crt\n",
      );
      expect(files['README.md']).toContain('--initial-cluster cp-1=https://10.0.0.11:12380');
    },
  );

  test.each(
    inMember({
      name: 'one',
      'initial-cluster': 'one=https://peer.example.com:2380',
      'initial-advertise-peer-urls': 'https://peer.example.com:2380',
      'advertise-client-urls': 'https://etcd.example.com:2379,https://10.0.0.21:2379',
      'listen-metrics-urls': 'http://127.0.0.1:2381,http://127.0.0.1:12381',
      'cert-file': '/etc/kubernetes/pki/etcd/own.crt',
      'key-file': '/etc/kubernetes/pki/etcd/own.key',
    }),
  )('and certificates follow an external member as %s has it', (_, hatch) => {
    const { hostText, record, files } = outputThrough(hatch, { etcd: { firewall: true } });
    expect(hostText('etcd-1', CARE)).toMatch(
      /URL='https:..etcd.example.com:2379'\n.*\nCERT=.*own.crt\nKEY=.*own.key\n/,
    );
    expect(hostText('etcd-1', '/usr/local/sbin/restart-etcd-on-change.sh')).toContain('own.crt');
    expect(hostText('etcd-1', '/usr/local/sbin/load-cluster-firewall.sh')).toContain(
      'admit etcd_peers peer.example.com',
    );
    expect(record.certificates['etcd-server-etcd-1'].sans).toContain('etcd.example.com');
    expect(record.certificates['etcd-peer-etcd-1'].sans).toContain('peer.example.com');
    expect(files['README.md']).toContain('--initial-cluster one=https://peer.example.com:2380');
  });

  test.each(inMember({ 'listen-metrics-urls': 'http://0.0.0.0:12381' }))(
    'wait on the metrics port of %s',
    (_, hatch) => {
      const waivers = [{ rule: 'failing-probe', reason: 'The probes are patched too.' }];
      expect(outputThrough(hatch, { waivers }).script('etcd-1')).toContain(
        'http://127.0.0.1:12381/health',
      );
    },
  );

  const socket = 'unix:///run/own/containerd.sock';
  test.each<[string, string, Hatch]>([
    ...inNodeConfiguration('cp-1', { nodeRegistration: { criSocket: socket } }).map(
      ([name, hatch]): [string, string, Hatch] => [name, 'cp-1', hatch],
    ),
    [
      'etcd.kubeletConfig',
      'etcd-1',
      {
        props: {
          etcd: { ...ONE_MEMBER.etcd, kubeletConfig: { containerRuntimeEndpoint: socket } },
        },
      },
    ],
  ])('use the containerd socket of %s', (_, host, hatch) => {
    expect(outputThrough(hatch).hostText(host, CARE)).toContain(
      'export CONTAINERD_ADDRESS=/run/own/containerd.sock',
    );
  });

  test("a member's kubelet that would not find its pod is refused", () => {
    const etcd = { ...ONE_MEMBER.etcd, kubeletConfig: { staticPodPath: '/srv/pods' } };
    expect(() => clusterWith({ etcd })).toThrow('staticPodPath of etcd-1 cannot be "/srv/pods"');
  });
});

describe('the CAs', () => {
  const moved = inClusterConfiguration({ certificatesDir: '/srv/pki' });
  const base = {
    controlPlane: machines('cp', 2, 11),
    kubeProxyService: {},
    security: { kubeletServingCertificates: true },
  };
  const authoritiesOn = ({ record }: any, host: string) =>
    Object.keys(record.hosts[host].files).filter((path) => /\/ca\.\w+$/.test(path));

  test.each(moved)('are in the certificatesDir of %s, for all that reads them', (_, hatch) => {
    const output = outputThrough(hatch, base);
    expect(authoritiesOn(output, 'cp-1')).toEqual(
      ['ca.crt', 'ca.key', 'etcd/ca.crt', 'etcd/ca.key'].map((file) => `/srv/pki/${file}`),
    );
    expect(authoritiesOn(output, 'cp-2')).toEqual([]);
    expect(authoritiesOn(output, 'worker-1')).toEqual(['/srv/pki/ca.crt']);
    expect(output.hostText('cp-2', '/usr/local/sbin/etcd-care')).not.toContain(
      '/etc/kubernetes/pki',
    );
    expect(output.hostText('cp-1', '/etc/kubernetes/kube-proxy.conf')).toContain('/srv/pki/ca.crt');
    expect(output.kubeadm('cp-1').Cluster.apiServer.extraArgs).toContainEqual({
      name: 'kubelet-certificate-authority',
      value: '/srv/pki/ca.crt',
    });
  });

  test('are refused a folder that no host file can have, where nodes must join', () => {
    const clusterConfig = { certificatesDir: '/srv/my pki' };
    expect(errorsOf(clusterWith({ clusterConfig, workers: [] }))).toEqual([]);
    expect(() => errorsOf(clusterWith({ clusterConfig }))).toThrow(
      'prod: certificatesDir cannot be "/srv/my pki"',
    );
  });

  test("give way there to the user's own", () => {
    const then = (cluster: any) =>
      new HostFile(cluster, 'ca', { path: '/srv/pki/ca.crt', content: 'mine' });
    expect(outputThrough({ ...moved[0][1], then }).hostText('cp-1', '/srv/pki/ca.crt')).toBe(
      'mine',
    );
  });

  test.each(inNodeConfiguration('worker-1', { caCertPath: '/srv/ca.crt' }))(
    'follow the caCertPath of %s',
    (_, hatch) => {
      const output = outputThrough(hatch, { kubeProxyService: {} });
      expect(output.script('worker-1')).toContain('FileAvailable--srv-ca.crt');
      expect(output.hostText('worker-1', '/etc/kubernetes/kube-proxy.conf')).toContain(
        '/srv/ca.crt',
      );
      // The kubelet still looks in certificatesDir.
      expect(authoritiesOn(output, 'worker-1')).toEqual(['/etc/kubernetes/pki/ca.crt']);
    },
  );
});

describe('the bootstrap script', () => {
  const alone = { workers: [], kubeProxy: { mode: 'off' as const } };

  test.each(inClusterConfiguration({ controlPlaneEndpoint: 'other.example.com:8443' }))(
    'looks for a running cluster at the endpoint of %s',
    (_, hatch) => {
      expect(outputThrough(hatch, alone).script('cp-1')).toContain(
        "'https://other.example.com:8443/livez'",
      );
    },
  );

  test.each(inNodeConfiguration('cp-1', { localAPIEndpoint: { bindPort: 7443 } }))(
    "takes the API server's port from %s",
    (_, hatch) => {
      const cluster = new Cluster(Testing.app(), 'prod', {
        kubernetesVersion: '1.34.3',
        controlPlane: machines('cp', 1, 11),
        ...alone,
        ...hatch.props,
      });
      hatch.then?.(cluster);
      const { script, files } = outputOf(cluster);
      expect(script('cp-1')).toMatch(/Port-7443,[^]*https:..10.0.0.11:7443.livez/);
      expect(files['README.md']).toContain('7443/tcp');
    },
  );

  test.each(
    inKubelet('', 'cert-dir', '/srv/kubelet').filter(([name]) => /extraArgs|HostFile/.test(name)),
  )('sees that a join is done in the cert-dir of %s', (_, hatch) => {
    expect(outputThrough(hatch).script('worker-1')).toContain(
      '/srv/kubelet/kubelet-client-current.pem',
    );
  });
});

test.each(
  inClusterConfiguration({
    apiServer: { certSANs: ['more.example.com'] },
    networking: { serviceSubnet: '10.200.0.0/16', dnsDomain: 'own.local' },
  }),
)("no kubelet gets a certificate for the API's names from %s", (_, hatch) => {
  const { hostText } = outputThrough(hatch, { security: { kubeletServingCertificates: true } });
  const reserved = /^RESERVED=\((.*)\)$/m.exec(
    hostText('cp-1', '/usr/local/sbin/approve-kubelet-certificates.sh'),
  )![1];
  expect(reserved.split(' ')).toEqual(
    expect.arrayContaining(['more.example.com', '10.200.0.1', 'kubernetes.default.svc.own.local']),
  );
});

test.each(inKubeProxy({ clientConnection: { kubeconfig: '/etc/own.conf' } }).slice(3))(
  "kube-proxy's unit restarts with the kubeconfig of %s",
  (_, hatch) => {
    expect(
      outputThrough(hatch).hostText('worker-1', '/etc/systemd/system/kube-proxy-files.path'),
    ).toContain('PathChanged=/etc/own.conf');
  },
);

test.each(inNodeConfiguration('worker-1', { patches: { directory: '/srv/patches' } }))(
  "a node's patches are in the folder of %s",
  (_, hatch) => {
    const workers = [{ name: 'worker-1', kubelet: { config: { failSwapOn: false } } }];
    const { hostYaml, script } = outputThrough(hatch, { workers });
    expect(hostYaml('worker-1', '/srv/patches/kubeletconfiguration+merge.yaml')).toEqual({
      failSwapOn: false,
    });
    expect(script('worker-1')).not.toContain('swapoff');
  },
);
