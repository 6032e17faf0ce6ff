import { ControlPlane, untilServiceAnswers, untilSlowly, VmLab, vmSuite } from '../support/vm';

let controlPlane: ControlPlane;

const step = vmSuite('reboot', async (lab) => {
  controlPlane = new ControlPlane(lab);
  await controlPlane.restore();
});

async function expectServiceBesideFirewall(lab: VmLab): Promise<void> {
  await untilServiceAnswers(lab);
  const tables = await controlPlane.sh('nft list tables');
  expect(tables).toMatch(/^table ip kube-proxy$/m);
  expect(tables).toMatch(/^table inet cdk8s_kubeadm$/m);
  // etcd listens there, so only the firewall can leave a connection without any answer.
  const connect = `timeout 10 bash -c '</dev/tcp/${controlPlane.address}/2379'`;
  await controlPlane.sh(connect);
  expect(await lab.operator.run(connect)).toMatchObject({ status: 124 });
}

async function expectKernelSetUp(): Promise<void> {
  const state = await controlPlane.sh(`echo "swap: $(swapon --show --noheadings)."
    grep swapfile /etc/fstab
    ls -d /sys/module/{br_netfilter,overlay}
    sysctl net.ipv4.ip_forward net.ipv6.conf.all.forwarding net.bridge.bridge-nf-call-iptables
    stat --file-system --format %T /sys/fs/cgroup`);
  expect(state.split('\n')).toEqual([
    'swap: .',
    '/swapfile none swap sw 0 0',
    '/sys/module/br_netfilter',
    '/sys/module/overlay',
    'net.ipv4.ip_forward = 1',
    'net.ipv6.conf.all.forwarding = 1',
    'net.bridge.bridge-nf-call-iptables = 1',
    'cgroup2fs',
  ]);
  expect(await controlPlane.sh('ip -6 route show default')).toMatch(/ dev eth0 proto ra /);
}

step(
  'a Service answers by name in nftables mode, beside the firewall',
  expectServiceBesideFirewall,
);

step('swap is off, modules and sysctls are set, and the IPv6 route is there', expectKernelSetUp);

step('a reboot keeps those, and does not run the bootstrap script again', async () => {
  await controlPlane.reboot();
  await untilSlowly('the kubelet runs', () => controlPlane.sh('systemctl is-active kubelet'));
  await expectKernelSetUp();
  expect(controlPlane.console).not.toContain('bootstrap: ');
});

step('the Service answers again', expectServiceBesideFirewall);
