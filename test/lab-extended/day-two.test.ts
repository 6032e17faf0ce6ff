import { HOST_PATH } from '../../src/model/host-paths';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import { Deployment, Lab, LabClusterProps, labSuite, LOAD_BALANCER, until } from '../support/lab';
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

const [OLD, NEW] = ['1.32.3', '1.33.4'];
const CONTROL_PLANE = [1, 2].map((n) => ({ name: `cp-${n}`, address: `10.77.0.1${n}` }));
const [FIRST, SECOND, THIRD, FOURTH] = [1, 2, 3, 4].map((n) => ({
  name: `etcd-${n}`,
  address: `10.77.0.2${n}`,
}));
const SNAPSHOTS = '/var/backups/etcd';

let deployment: Deployment;
let props: LabClusterProps = {
  kubernetesVersion: OLD,
  controlPlaneEndpoint: LOAD_BALANCER,
  controlPlane: CONTROL_PLANE,
  apiServer: { extraArgs: QUICK_STOP },
  etcd: { members: [FIRST, SECOND, THIRD], firewall: true },
};

/** Changes the description, and plays Argo CD's part. */
async function merge(change: Partial<LabClusterProps>): Promise<void> {
  props = { ...props, ...change };
  deployment.describe(props, installFromLab);
  await deployment.sync();
}

const step = labSuite('day-two', async (lab) => {
  deployment = new Deployment(lab);
  deployment.describe(props, installFromLab);
  await deployment.render();
  const hosts = await lab.addHosts([
    ...CONTROL_PLANE.map((host) => ({ ...host, role: 'control-plane' as const, version: OLD })),
    ...[FIRST, SECOND, THIRD].map((host) => ({ ...host, role: 'etcd' as const, version: OLD })),
  ]);
  await lab.startLoadBalancer(CONTROL_PLANE.map(({ address }) => address));
  await deployment.bootstrap(hosts);
  await lab.fetchKubeconfig('cp-1');
  await lab.untilNodesReady();
  await until('kube-proxy runs', async () => (await processes(lab, 'kube-proxy')).length === 2);
  for (const { address } of CONTROL_PLANE) {
    await until(`the API server at ${address} admits pods`, () => tolerationSeconds(lab, address));
  }
});

/** What one API server writes into a new pod, which a flag decides. */
async function tolerationSeconds(lab: Lab, address: string): Promise<number> {
  const run = ['run', 'probe', '--image=none', '--dry-run=server', '--output=json'];
  const { spec } = JSON.parse(await lab.kubectl(['--server', `https://${address}:6443`, ...run]));
  return spec.tolerations.find(({ key }: any) => key.endsWith('not-ready')).tolerationSeconds;
}

step(
  'marking the cluster initialized takes the founding files away, and restarts nothing',
  async (lab) => {
    const running = async () => [
      await processes(lab, 'etcd'),
      await processes(lab, 'kube-apiserver'),
    ];
    const before = await running();
    await merge({ initialized: true });
    await carryOut(lab, await plan(lab));

    const founder = lab.host('cp-1');
    expect((await founder.run("grep -rl '^kind: InitConfiguration' /etc/kubernetes")).stdout).toBe(
      '',
    );
    await founder.sh(`test -s ${DEFAULT_PATH.pki}/ca.key`);
    expect(await running()).toEqual(before);
  },
);

step(
  'an API server flag takes effect on each control plane in turn, while the API answers',
  async (lab) => {
    const ask = () => Promise.all(CONTROL_PLANE.map((cp) => tolerationSeconds(lab, cp.address)));
    await merge({
      apiServer: { extraArgs: { ...QUICK_STOP, 'default-not-ready-toleration-seconds': '77' } },
    });
    const steps = await plan(lab);
    const seen: number[][] = [];
    const traffic = await whileWriting(lab, 'flag', () =>
      carryOut(lab, steps, async () => void seen.push(await ask())),
    );

    expect(steps.map(({ host }) => host)).toEqual([null, 'cp-1', 'cp-1', 'cp-2']);
    expect(seen.slice(1)).toEqual([
      [300, 300],
      [77, 300],
      [77, 77],
    ]);
    expect(traffic.failed).toEqual([]);
    expect(traffic.acknowledged.length).toBeGreaterThan(10);
    const { data } = await lab.get('configmap', '-n', 'kube-system', 'kubeadm-config');
    expect(data.ClusterConfiguration).toContain('default-not-ready-toleration-seconds');
  },
);

step('an etcd member is replaced, and no acknowledged write is lost', async (lab) => {
  await lab.addHosts([{ ...FOURTH, role: 'etcd', version: OLD }]);
  const others = (await processes(lab, 'etcd')).filter((line) => !line.startsWith(FIRST.name));
  await merge({ etcd: { ...props.etcd, members: [SECOND, THIRD, FOURTH] } });
  const steps = await plan(lab);
  const traffic = await whileWriting(lab, 'member', () => carryOut(lab, steps));

  expect(await memberNames(lab.host(SECOND.name))).toEqual(['etcd-2', 'etcd-3', 'etcd-4']);
  expect(await processes(lab, 'etcd')).toEqual([...others, expect.stringMatching(/^etcd-4 /)]);
  expect(traffic.acknowledged.length).toBeGreaterThan(10);
  expect(await configMapNames(lab)).toEqual(expect.arrayContaining(traffic.acknowledged));
  const ownCopy = 'get --consistency s --keys-only --prefix /registry/configmaps/default/';
  const keys = await lab.host(FOURTH.name).sh(`${HOST_PATH.etcdCare} etcdctl ${ownCopy}`);
  expect(keys.split(/[/\n]/)).toEqual(expect.arrayContaining(traffic.acknowledged));
  for (const { name } of CONTROL_PLANE) {
    const command = await lab.host(name).sh('pgrep -ax kube-apiserver');
    expect(command.match(/10\.77\.0\.2\d(?=:2379)/g)).toEqual(
      [SECOND, THIRD, FOURTH].map((m) => m.address),
    );
  }
  await lab.killHost(FIRST.name);
});

step('an upgrade from 1.32 to 1.33 leaves our kube-proxy alone', async (lab) => {
  const kubeProxy = async () => {
    const { items } = await lab.get('daemonsets,configmaps', '-n', 'kube-system');
    const objects = items
      .filter(({ metadata }: any) => metadata.name.startsWith('kube-proxy'))
      .map(({ metadata, spec, data }: any) => [metadata.uid, metadata.generation, spec, data]);
    return { objects, processes: await processes(lab, 'kube-proxy') };
  };
  const before = await kubeProxy();
  const oldMembers = await processes(lab, 'etcd');
  await Promise.all(lab.hosts.map((host) => host.pullImages(NEW)));
  await merge({ kubernetesVersion: NEW, kubeProxy: { version: OLD } });
  await carryOut(lab, await plan(lab));

  for (const { address } of CONTROL_PLANE) {
    const version = await lab.kubectl([
      '-s',
      `https://${address}:6443`,
      'get',
      '--raw',
      '/version',
    ]);
    expect(JSON.parse(version).minor).toBe('33');
  }
  const { items } = await lab.get('nodes');
  expect(
    items.map(({ status, spec }: any) => [status.nodeInfo.kubeletVersion, spec.unschedulable]),
  ).toEqual(CONTROL_PLANE.map(() => [expect.stringContaining(NEW), undefined]));
  expect(await lab.host(SECOND.name).sh(`cat ${DEFAULT_PATH.staticPods}/etcd.yaml`)).toContain(
    'etcd:3.5.21-0',
  );
  const restarted = (await processes(lab, 'etcd')).filter((line) => !oldMembers.includes(line));
  expect(restarted).toHaveLength(3);
  expect(before.processes).toHaveLength(2);
  expect(await kubeProxy()).toEqual(before);
});

step('all of etcd is destroyed, and restored from a scheduled snapshot', async (lab) => {
  await lab.kubectl(['create', 'configmap', 'earlier', '--from-literal', 'state=saved']);
  await merge({ etcd: { ...props.etcd, snapshots: { schedule: '*:*:0/10', keep: 1 } } });
  const holder = lab.host(SECOND.name);
  const snapshots = async () =>
    (await holder.run(`ls ${SNAPSHOTS}/*Z.db`)).stdout.trim().split('\n');
  const byPlans = await snapshots();
  await carryOut(lab, await plan(lab));
  const byTimer = async () => (await snapshots()).filter((file) => file.includes('/etcd-'));
  const first = await until(
    'the timer has written a snapshot',
    async () => (await byTimer())[0] ?? false,
  );
  await until('the next one has taken its place', async () => {
    const files = await byTimer();
    return files.length === 1 && files[0] !== first;
  });
  expect(await snapshots()).toEqual(expect.arrayContaining(byPlans));

  // The snapshot leaves its host before the disaster, as a backup would.
  const [fetch, ...restore] = restoreProcedure(deployment);
  await until('a snapshot is fetched', () => lab.operator.sh(fetch));
  await lab.kubectl(['delete', 'configmap', 'earlier']);
  await lab.kubectl(['create', 'configmap', 'later']);
  for (const { name } of [SECOND, THIRD, FOURTH]) {
    await lab
      .host(name)
      .sh('kill -STOP $(pgrep -x etcd); rm -rf /var/lib/etcd/*; kill -KILL $(pgrep -x etcd)');
  }
  expect(
    (await lab.operator.run('kubectl get configmap later --request-timeout 3s')).status,
  ).not.toBe(0);
  for (const commands of restore) {
    await lab.operator.sh(commands);
  }

  const names = await until('the API answers', () => configMapNames(lab));
  expect(names).toContain('earlier');
  expect(names).not.toContain('later');
  expect(await memberNames(lab.host(SECOND.name))).toEqual(['etcd-2', 'etcd-3', 'etcd-4']);
  await lab.kubectl(['create', 'configmap', 'afterwards']);
});
