// A cluster that booted from user data, with workers and a pool.
import * as fs from 'node:fs';
import { NodePoolOptions } from '../../src';
import { HOST_PATH } from '../../src/model/host-paths';
import {
  apply,
  APPLY,
  applyUntil,
  expectInSync,
  failing,
  logs,
  problems,
  SECRETS,
  statusOf,
} from '../lab/commands';
import { installFromLab, processes, QUICK_STOP } from '../lab/operations';
import { BUSYBOX_IMAGE, Deployment, Lab, LabClusterProps, labSuite, until } from '../support/lab';

const [OLD, NEW] = ['1.32.3', '1.33.4'];
const CONTROL_PLANE = { name: 'cp-1', address: '10.77.0.11' };
const WORKERS = [1, 2].map((n) => ({ name: `w-${n}`, address: `10.77.0.3${n}` }));
const [EARLY, LATE] = [1, 2].map((n) => ({ name: `general-${n}`, address: `10.77.0.4${n}` }));
const asWorker = (host: typeof EARLY) => ({ ...host, role: 'worker' as const, version: OLD });

let deployment: Deployment;
let pool: NodePoolOptions | undefined = { labels: { pool: 'general' } };
let props: LabClusterProps = {
  kubernetesVersion: OLD,
  controlPlane: [CONTROL_PLANE],
  workers: WORKERS,
  apiServer: { extraArgs: QUICK_STOP },
  etcd: { quotaBytes: 16 * 2 ** 20 },
};

function describe(change: Partial<LabClusterProps> = {}): void {
  props = { ...props, ...change };
  deployment.describe(props, (cluster) => {
    installFromLab(cluster);
    if (pool) {
      cluster.addNodePool('general', pool);
    }
  });
}

const maxPods = async (lab: Lab, name: string) =>
  (await lab.get('node', name)).status.capacity.pods;

const step = labSuite('workers', async (lab) => {
  deployment = new Deployment(lab);
  describe();
  await deployment.render();
  const hosts = await lab.addHosts([
    { ...CONTROL_PLANE, role: 'control-plane', version: OLD },
    ...[...WORKERS, EARLY].map(asWorker),
  ]);
  await deployment.bootstrap(hosts, { [EARLY.name]: 'general' });
  await lab.fetchKubeconfig('cp-1');
  await lab.untilNodesReady();
});

step(
  "the script's record is enough for status, and the keys that kubeadm made are fetched",
  async (lab) => {
    expect(await statusOf(lab)).toMatchObject({
      ok: true,
      pools: [{ name: 'general', machines: 1, canJoin: true }],
    });
    expect(await problems(lab, SECRETS)).toEqual(['secrets null']);
    await lab.operator.sh('cdk8s-kubeadm secrets dist/lab --out lab.secrets.yaml --fetch-keys');
    expect(await problems(lab, SECRETS)).toEqual([]);
  },
);

step('a first change needs --from, and reaches the pool', async (lab) => {
  describe({ kubelet: { config: { maxPods: 60 } } });
  expect(await failing(lab, APPLY)).toContain('with --from');
  await apply(lab, '--from previous --parallel 3');

  await until('all have the setting', async () =>
    (await Promise.all(lab.hosts.map(({ name }) => maxPods(lab, name)))).every(
      (pods) => pods === '60',
    ),
  );
  await expectInSync(lab, SECRETS);
});

step(
  'a pool whose token is gone can join again, and a machine from an older template is caught up',
  async (lab) => {
    await lab.operator.sh(
      'kubectl -n kube-system delete secrets --field-selector type=bootstrap.kubernetes.io/token',
    );
    expect(await problems(lab)).toEqual(['pool-token general']);
    pool = { labels: { pool: 'general', tier: 'batch' }, kubelet: { config: { maxPods: 40 } } };
    describe({ kubeadm: { tokenTtl: '0s' } });
    await apply(lab);

    await deployment.bootstrap(await lab.addHosts([asWorker(LATE)]), { [LATE.name]: 'general' });
    await lab.untilNodesReady();
    expect(await problems(lab)).toEqual([`behind ${LATE.name}`]);
    await apply(lab);
    await until('it has the setting', async () => (await maxPods(lab, LATE.name)) === '40');
    expect((await lab.get('node', LATE.name)).metadata.labels.tier).toBe('batch');
    await expectInSync(lab);
  },
);

step('a worker that does not answer is left out, and caught up later', async (lab) => {
  await lab.host('w-2').sh('nft -f -', {
    input:
      'table ip away { chain input { type filter hook input priority 0; tcp dport 22 reject; }; }',
  });
  describe({ kubelet: { config: { maxPods: 70 } } });
  expect(await apply(lab, '--parallel 3')).toContain('warning: w-2 is left out');
  expect(await problems(lab)).toEqual(['unreachable w-2']);

  await lab.host('w-2').sh('nft delete table ip away');
  const others = async () =>
    (await processes(lab, 'kubelet')).filter((line) => !line.startsWith('w-2'));
  const before = await others();
  expect(await apply(lab)).toContain('An earlier change never reached w-2');
  await until('it has the setting', async () => (await maxPods(lab, 'w-2')) === '70');
  expect(await others()).toEqual(before);
});

step('a run that hangs loses its lock to --break-lock, and does not go on', async (lab) => {
  describe({ kubelet: { config: { maxPods: 80 } } });
  const hanging = await applyUntil(lab, /> run-init-phase/);
  await hanging.signal('STOP');
  expect(await failing(lab, APPLY)).toContain('add --break-lock');
  await apply(lab, '--break-lock --parallel 4');
  await hanging.signal('CONT');

  expect(await hanging.ended).toMatchObject({
    status: 1,
    output: expect.stringContaining('is locked by'),
  });
  await expectInSync(lab);
});

async function fillEtcd(lab: Lab, key: string): Promise<void> {
  const put = `ctr -n k8s.io tasks exec --exec-id fill$n $task etcdctl --cacert $pki/ca.crt --cert $pki/peer.crt --key $pki/peer.key put ${key} $value`;
  await lab.host('cp-1')
    .sh(`pki=/etc/kubernetes/pki/etcd value=$(head -c 90000 /dev/urandom | base64 -w0) n=0
    task=$(ctr -n k8s.io tasks list | awk -v pid="$(pgrep -x etcd)" '$2 == pid { print $1 }')
    while ${put} >/dev/null; do n=$((n + 1)); done`);
  expect(await problems(lab)).toContain('etcd-full cp-1');
}

step(
  'an etcd that is full of history is compacted, and one that is full of data gets a larger quota',
  async (lab) => {
    await fillEtcd(lab, '/same');
    await apply(lab);
    await lab.kubectl(['create', 'configmap', 'after-compaction']);

    await fillEtcd(lab, '/other/$n');
    describe({ etcd: { quotaBytes: 2 ** 30 } });
    await apply(lab);
    await lab.kubectl(['create', 'configmap', 'after-quota']);
    // apply waits for etcd, not for the API server, which takes writes again before it reports ready.
    await until('the API server is ready', () => lab.kubectl(['get', '--raw', '/readyz']));
    await lab.untilNodesReady();
    await expectInSync(lab);
  },
);

step('an upgrade that moved nothing is rolled back', async (lab) => {
  describe({ kubernetesVersion: NEW });
  // No host has the new images yet.
  expect(await failing(lab, APPLY)).toContain('It failed at "kubeadm upgrade"');
  await apply(lab, '--rollback --parallel 4');
  describe({ kubernetesVersion: OLD });
  expect(await lab.host('cp-1').sh('kubeadm version -o short')).toContain(OLD);
  await expectInSync(lab);
});

step('--parallel upgrades workers together, within a disruption budget', async (lab) => {
  const labels = { app: 'guarded' };
  const container = { name: 'main', image: BUSYBOX_IMAGE, command: ['sleep', '1d'] };
  const spread = {
    maxSkew: 1,
    topologyKey: 'kubernetes.io/hostname',
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: { matchLabels: labels },
  };
  const template = {
    metadata: { labels },
    spec: {
      containers: [container],
      terminationGracePeriodSeconds: 0,
      topologySpreadConstraints: [spread],
    },
  };
  const [metadata, selector] = [{ name: 'guarded' }, { matchLabels: labels }];
  const budget = (minAvailable: number) => ({
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata,
    spec: { selector, minAvailable },
  });
  await lab.apply(
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { replicas: 4, selector, template },
    },
    budget(4),
  );
  await lab.operator.sh('kubectl rollout status deployment/guarded');
  await Promise.all(lab.hosts.map((host) => host.pullImages(NEW)));
  describe({ kubernetesVersion: NEW });

  expect(await failing(lab, `${APPLY} --parallel 2 --drain-timeout 20`)).toMatch(
    /disruption budget[^]*w-\d takes pods again/,
  );
  expect(await lab.kubectl(['get', 'nodes'])).not.toContain('SchedulingDisabled');
  expect(await failing(lab, `${APPLY} --rollback`)).toContain(
    `Kubernetes would go back from ${NEW}`,
  );

  await lab.apply(budget(3));
  const watch = lab.operator.start(
    `timeout 600 kubectl get deployment guarded --watch -o 'jsonpath={.status.readyReplicas}{"\\n"}' >ready & echo $! >watch.pid; wait`,
  );
  await apply(lab, '--parallel 2');
  await lab.operator.sh('kill $(cat watch.pid)');
  await watch.ended;

  const ready = fs
    .readFileSync(`${lab.operator.home}/ready`, 'utf8')
    .trim()
    .split('\n')
    .map(Number);
  expect(Math.min(...ready)).toBe(3);
  const order = logs(lab)
    .at(-1)!
    .match(/(?<=(w|general)-\d: > )(drain|uncordon)/g)!;
  expect(order.slice(0, 2)).toEqual(['drain', 'drain']);
  await expectInSync(lab);
});

step('where Argo CD tracks the manifests, apply leaves them to it', async (lab) => {
  const mode = async () =>
    /mode: (\w+)/.exec(
      await lab.kubectl(['-n', 'kube-system', 'get', 'configmaps', '-o', 'yaml']),
    )![1];
  await lab.operator.sh(
    'kubectl -n kube-system annotate daemonset kube-proxy argocd.argoproj.io/tracking-id=lab:apps/DaemonSet:kube-system/kube-proxy',
  );
  describe({ kubeProxy: { mode: 'nftables' } });
  expect(await apply(lab)).toMatch(/Merge now.*Then run apply again/);
  expect(await mode()).toBe('iptables');

  await deployment.sync();
  expect(await apply(lab)).toContain('See kube-proxy from the iptables mode to nftables');
  await expectInSync(lab);
});

step('a pool and a worker that leave the description are removed', async (lab) => {
  await lab.operator.sh('kubectl delete deployment,poddisruptionbudget guarded');
  pool = undefined;
  describe({ workers: [WORKERS[0]] });
  await apply(lab, '--parallel 3');

  expect(await lab.kubectl(['get', 'nodes', '-o', 'name'])).toBe('node/cp-1\nnode/w-1');
  await lab.host(EARLY.name).sh(`! test -e /etc/kubernetes/kubelet.conf -o -e ${HOST_PATH.state}`);
  await expectInSync(lab);
});
