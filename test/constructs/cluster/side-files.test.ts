// What lies beside a document follows the finished document, however a value got into it.
import { inClusterConfiguration, inKubelet, inKubeProxy, outputThrough } from './hatches';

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
