import { NodePoolOptions } from '../../src';
import { HOST_PATH } from '../../src/model/host-paths';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import {
  carryOut,
  configMapNames,
  installFromLab,
  memberNames,
  plan,
  processes,
  QUICK_STOP,
  restoreProcedure,
  whileWriting,
} from '../lab/operations';
import {
  Deployment,
  Lab,
  LabClusterProps,
  labSuite,
  LOAD_BALANCER,
  startWeb,
  until,
  untilWebAnswers,
} from '../support/lab';

const [OLD, NEW] = ['1.32.3', '1.33.4'];
const [FIRST, SECOND, THIRD, FOURTH] = [1, 2, 3, 4].map((n) => ({
  name: `cp-${n}`,
  address: `10.77.0.1${n}`,
}));
const [WORKER, NEW_WORKER] = [1, 2].map((n) => ({ name: `worker-${n}`, address: `10.77.0.3${n}` }));
const POOL_MACHINE = { name: 'general-x7k2p', address: '10.77.0.41' };
const ASK_MODE = 'curl -sSf http://127.0.0.1:10249/proxyMode';

let deployment: Deployment;
let pool: NodePoolOptions | undefined = { labels: { 'example.com/pool': 'general' } };
let props: LabClusterProps = {
  kubernetesVersion: OLD,
  controlPlaneEndpoint: LOAD_BALANCER,
  controlPlane: [FIRST, SECOND, THIRD],
  workers: [WORKER],
  apiServer: { extraArgs: QUICK_STOP },
  etcd: { firewall: true },
  security: { encryption: { keys: ['key1'] } },
};

function describeCluster(): void {
  deployment.describe(props, (cluster) => {
    installFromLab(cluster);
    if (pool) {
      cluster.addNodePool('general', pool);
    }
  });
}

/** Changes the description, plays Argo CD's part, and runs the plan. */
async function change(lab: Lab, changed: Partial<LabClusterProps>, ...options: string[]) {
  props = { ...props, ...changed };
  describeCluster();
  await deployment.sync();
  await carryOut(lab, await plan(lab, ...options));
}

async function commandLines(lab: Lab, program: string): Promise<string[]> {
  const hosts = lab.hosts.filter(({ role }) => role === 'control-plane');
  return Promise.all(hosts.map((host) => host.sh(`pgrep -a ${program}`)));
}

const onAllThree = (text: string) => Array(3).fill(expect.stringContaining(text));

const step = labSuite('stacked', async (lab) => {
  deployment = new Deployment(lab);
  describeCluster();
  await deployment.render();
  const hosts = await lab.addHosts([
    ...[FIRST, SECOND, THIRD].map((host) => ({
      ...host,
      role: 'control-plane' as const,
      version: OLD,
    })),
    ...[WORKER, POOL_MACHINE].map((host) => ({ ...host, role: 'worker' as const, version: OLD })),
  ]);
  await lab.startLoadBalancer([FIRST, SECOND, THIRD, FOURTH].map(({ address }) => address));
  await deployment.bootstrap(hosts, { [POOL_MACHINE.name]: 'general' });
  await lab.fetchKubeconfig(FIRST.name);
  await lab.untilNodesReady();
  await lab.kubectl(['create', 'secret', 'generic', 'sample', '--from-literal=key=value']);
});

step('the first control plane is replaced, and no acknowledged write is lost', async (lab) => {
  await lab.addHosts([{ ...FOURTH, role: 'control-plane', version: OLD }]);
  const traffic = await whileWriting(lab, 'founder', () =>
    change(lab, { initialized: true, controlPlane: [SECOND, THIRD, FOURTH] }),
  );

  expect((await lab.host(FIRST.name).run(`ls ${DEFAULT_PATH.pki}/ca.key`)).status).not.toBe(0);
  await lab.killHost(FIRST.name);
  await lab.untilNodesReady();
  expect(await memberNames(lab.host(FOURTH.name))).toEqual(['cp-2', 'cp-3', 'cp-4']);
  expect(traffic.acknowledged.length).toBeGreaterThan(10);
  expect(await configMapNames(lab)).toEqual(expect.arrayContaining(traffic.acknowledged));
});

step('a dead control plane is built anew under its name and address', async (lab) => {
  await lab.killHost(SECOND.name);
  const [host] = await lab.addHosts([{ ...SECOND, role: 'control-plane', version: OLD }]);
  await change(lab, {}, '--replace', SECOND.name);

  await lab.untilNodesReady();
  expect(await memberNames(host)).toEqual(['cp-2', 'cp-3', 'cp-4']);
});

step(
  'a SAN and flags of etcd, the scheduler and the controller-manager take effect',
  async (lab) => {
    await change(lab, {
      apiServer: { ...props.apiServer, certSans: ['api.example.com'] },
      controllerManager: { extraArgs: { 'terminated-pod-gc-threshold': '77' } },
      scheduler: { extraArgs: { v: '1' } },
      etcd: { ...props.etcd, snapshotCount: 7777 },
    });

    expect(await commandLines(lab, 'etcd')).toEqual(onAllThree('--snapshot-count=7777'));
    expect(await commandLines(lab, 'kube-controller')).toEqual(onAllThree('gc-threshold=77'));
    expect(await commandLines(lab, 'kube-scheduler')).toEqual(onAllThree('--v=1'));
    for (const { address } of props.controlPlane) {
      const served = `openssl s_client -connect ${address}:6443 </dev/null | openssl x509 -text`;
      expect(await lab.operator.sh(served)).toContain('DNS:api.example.com');
    }
  },
);

step('kubelet settings, labels and taints take effect, also on a pool', async (lab) => {
  const taints = [{ key: 'example.com/busy', effect: 'PreferNoSchedule' as const }];
  pool = { labels: { ...pool?.labels, tier: 'b' }, taints, kubelet: { config: { maxPods: 42 } } };
  await change(lab, { kubelet: { config: { maxPods: 77 } } });

  await until('the nodes report it', async () => {
    const { items } = await lab.get('nodes');
    return `${items.map(({ status }: any) => status.capacity.pods)}` === '77,77,77,42,77';
  });
  const { metadata, spec } = await lab.get('node', POOL_MACHINE.name);
  expect(metadata.labels.tier).toBe('b');
  expect(spec.taints).toEqual(taints);
});

step('an encryption key is rotated in three changes', async (lab) => {
  for (const keys of [['key1', 'key2'], ['key2', 'key1'], ['key2']]) {
    await change(lab, { security: { encryption: { keys } } });
  }

  const stored = `${HOST_PATH.etcdCare} etcdctl get /registry/secrets/default/sample`;
  expect(await lab.host(SECOND.name).sh(stored)).toContain('k8s:enc:secretbox:v1:key2:');
  for (const { address } of props.controlPlane) {
    const secret = await lab.get('secret', 'sample', `--server=https://${address}:6443`);
    expect(atob(secret.data.key)).toBe('value');
  }
});

step('an upgrade that is merged last reaches stacked etcd, a worker and a pool', async (lab) => {
  await Promise.all(lab.hosts.map((host) => host.pullImages(NEW)));
  props = { ...props, kubernetesVersion: NEW };
  describeCluster();
  await carryOut(lab, await plan(lab, '--apply-first'));
  await deployment.sync();

  const { items } = await lab.get('nodes');
  expect(
    items.map(({ status, spec }: any) => [
      status.nodeInfo.kubeletVersion,
      status.capacity.pods,
      spec.unschedulable,
    ]),
  ).toEqual(
    ['77', '77', '77', '42', '77'].map((pods) => [expect.stringContaining(NEW), pods, undefined]),
  );
  for (const { name } of props.controlPlane) {
    const manifest = await lab.host(name).sh(`cat ${DEFAULT_PATH.staticPods}/etcd.yaml`);
    expect(manifest).toContain('etcd:3.5.21-0');
  }
  expect(await commandLines(lab, 'etcd')).toEqual(onAllThree('--snapshot-count=7777'));
});

step('a worker joins, and another and a pool leave', async (lab) => {
  await lab.addHosts([{ ...NEW_WORKER, role: 'worker' }]);
  pool = undefined;
  await change(lab, { workers: [NEW_WORKER] });

  const { items } = await lab.get('nodes');
  expect(items.map(({ metadata }: any) => metadata.name)).toEqual([
    'cp-2',
    'cp-3',
    'cp-4',
    NEW_WORKER.name,
  ]);
  for (const { name } of [WORKER, POOL_MACHINE]) {
    expect((await lab.host(name).run('pgrep -x kubelet')).stdout).toBe('');
    await lab.killHost(name);
  }
});

step('a Service answers after the proxy mode changes', async (lab) => {
  await startWeb(lab);
  await change(lab, { kubeProxy: { mode: 'nftables' } });

  for (const host of lab.hosts) {
    // A pod counts as rolled out before it listens.
    const mode = await until('kube-proxy listens', () => host.sh(ASK_MODE));
    expect(mode).toBe('nftables');
    await untilWebAnswers(host);
  }
});

step('all members defragment at once, and none restarts', async (lab) => {
  const before = await processes(lab, 'etcd');
  await change(lab, { etcd: { ...props.etcd, defragmentation: {} } });

  const members = props.controlPlane.map(({ name }) => lab.host(name));
  await Promise.all(members.map((host) => host.sh('systemctl start etcd-defragment.service')));
  for (const host of members) {
    expect(await host.sh('journalctl -u etcd-defragment')).toContain('Finished defragmenting');
  }
  expect(await processes(lab, 'etcd')).toEqual(before);
});

step("the README's restore brings stacked etcd back to a snapshot", async (lab) => {
  await lab.kubectl(['create', 'configmap', 'earlier']);
  await lab.host(SECOND.name).sh(`${HOST_PATH.etcdCare} snapshot`);
  await lab.kubectl(['delete', 'configmap', 'earlier']);
  await lab.kubectl(['create', 'configmap', 'later']);
  for (const commands of restoreProcedure(deployment)) {
    await lab.operator.sh(commands);
  }

  const names = await until('the API answers', () => configMapNames(lab));
  expect(names).toContain('earlier');
  expect(names).not.toContain('later');
  expect(await memberNames(lab.host(SECOND.name))).toEqual(['cp-2', 'cp-3', 'cp-4']);
  await lab.untilNodesReady();
});
