// Hosts that find their own addresses lose power at first boot, and finish with nobody logged in.
import { HOST_PATH } from '../../src/model/host-paths';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import { apply, expectInSync } from '../lab/commands';
import { QUICK_STOP } from '../lab/operations';
import {
  Deployment,
  LabClusterProps,
  LabHost,
  labSuite,
  LOAD_BALANCER,
  until,
} from '../support/lab';

const ADDRESSES = { 'cp-1': '10.77.0.11', 'cp-2': '10.77.0.12', 'w-1': '10.77.0.31' };
const addressFrom = { cidr: '10.77.0.0/24' };
const node = (name: keyof typeof ADDRESSES) => ({ name, addressFrom, sshAddress: ADDRESSES[name] });

let deployment: Deployment;

function describe(change: Partial<LabClusterProps> = {}): void {
  deployment.describe({
    controlPlaneEndpoint: LOAD_BALANCER,
    controlPlane: [node('cp-1'), node('cp-2')],
    workers: [{ ...node('w-1'), addressFrom: { interfaceName: 'eth0' } }],
    apiServer: { extraArgs: QUICK_STOP },
    ...change,
  });
}

/** The lab's disks lose nothing, so `unflushed` names the files that a real one would leave empty. */
async function cutPower(host: LabHost, landmark: string, unflushed: string): Promise<void> {
  await host.copyTree(deployment.tree(host.name));
  await host.sh(`https_proxy=http://127.0.0.1:9 setsid ${HOST_PATH.bootstrapScript} &>/var/log/bootstrap.log &
    until grep -q '${landmark}' /var/log/bootstrap.log; do sleep 0.05; done
    pkill -STOP -x kubeadm
    cd /etc/kubernetes
    truncate -s 0 ${unflushed}`);
  await host.powerCycle();
  await until(`${host.name} has resumed`, () => host.sh(`[[ ! -e ${HOST_PATH.unfinished} ]]`));
}

const step = labSuite('interrupted', async (lab) => {
  deployment = new Deployment(lab);
  describe();
  await deployment.render();
  await lab.addHosts(
    Object.entries(ADDRESSES).map(([name, address]) => ({
      name,
      address,
      role: name.startsWith('cp') ? 'control-plane' : 'worker',
    })),
  );
  await lab.startLoadBalancer([ADDRESSES['cp-1'], ADDRESSES['cp-2']]);
});

step(
  'init is resumed, and stores neither its resolver nor a proxy for other nodes',
  async (lab) => {
    const init = lab.host('cp-1');
    await init.write(
      '/etc/systemd/system/systemd-resolved.service',
      '[Service]\nRuntimeDirectory=systemd/resolve\nExecStartPre=touch /run/systemd/resolve/resolv.conf\nExecStart=sleep infinity\n[Install]\nWantedBy=network-online.target\n',
    );
    await init.sh('systemctl enable --now systemd-resolved');
    await cutPower(
      init,
      'Starting the kubelet',
      '*admin.conf kubelet.conf pki/apiserver.crt pki/sa.pub',
    );
    await lab.fetchKubeconfig('cp-1');

    expect(await init.sh(`cat ${DEFAULT_PATH.kubeletConfig}`)).toContain('/run/systemd/resolve');
    const { data } = await lab.get('-n', 'kube-system', 'configmap', 'kubelet-config');
    expect(data.kubelet).not.toContain('/run/systemd/resolve');
  },
);

step("a worker's join and a control plane's are resumed", async (lab) => {
  await Promise.all([
    cutPower(lab.host('w-1'), 'Starting the kubelet', `pki/ca.crt ${DEFAULT_PATH.kubeletConfig}`),
    cutPower(lab.host('cp-2'), 'Starting the kubelet', 'scheduler.conf pki/etcd/peer.key'),
  ]);
  await lab.untilNodesReady();
});

step(
  'a later change keeps the addresses, whatever the shell and the links have by then',
  async (lab) => {
    await lab.host('cp-2').sh('ip address add 10.77.0.112/32 dev eth0');
    describe({
      apiServer: { extraArgs: { ...QUICK_STOP, v: '1' }, certSans: ['api.test'] },
      kubelet: { extraArgs: { v: '1' } },
    });
    await apply(lab, '--from previous/lab');
    await lab
      .host('cp-2')
      .sh('https_proxy=http://127.0.0.1:9 kubeadm-phase control-plane scheduler');

    for (const [name, address] of Object.entries(ADDRESSES)) {
      const files = `${DEFAULT_PATH.kubeletFlags} ${DEFAULT_PATH.staticPods}/*`;
      const { stdout } = await lab.host(name).run(`cat ${files}`);
      const found = stdout.match(/(?<=--(node-ip|advertise-address)=)[\d.]+/g);
      expect(found).toEqual(name === 'w-1' ? [address] : [address, address]);
      expect(stdout).not.toContain('https_proxy');
    }
    await expectInSync(lab);
  },
);

step('a host that was reset stays out, also if it had not finished', async (lab) => {
  const worker = lab.host('w-1');
  for (const before of ['true', `echo >${HOST_PATH.unfinished}`]) {
    await worker.sh(`${before}; kubeadm reset --force`);
    await worker.powerCycle();
    await until('it has booted', () => worker.sh('systemctl is-active multi-user.target'));
    const result =
      'systemctl show bootstrap-node.service --value -p ConditionResult -p ActiveState';
    expect((await worker.sh(result)).split('\n').sort()).toEqual(['inactive', 'no']);
  }
});
