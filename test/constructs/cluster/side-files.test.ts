// What lies beside a document follows the finished document, however a value got into it.
import {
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
    [...rules.matchAll(/dport \{ (.*) \} drop/g)].flatMap(([, ports]) => ports.split(', '));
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
        expect(hostText(host, RULES)).toMatch(/set etcd_clients_v4 .*10\.0\.5\.11/);
      },
    );
  });
});
