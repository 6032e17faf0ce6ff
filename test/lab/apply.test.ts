import * as fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { HOST_PATH } from '../../src/model/host-paths';
import {
  Deployment,
  Lab,
  LabClusterProps,
  labSuite,
  startWeb,
  until,
  untilWebAnswers,
} from '../support/lab';
import { leaksIn } from '../support/leaks';
import {
  apply,
  APPLY,
  applyUntil,
  expectInSync,
  failing,
  fetchSnapshot,
  logs,
  problems,
  RESTORE,
  SECRETS,
  serviceAccountToken,
  statusOf,
  userOfToken,
} from './commands';
import { configMapNames, installFromLab, processes, QUICK_STOP, whileWriting } from './operations';

const [OLD, NEW] = ['1.32.3', '1.33.4'];
const CONTROL_PLANE = { name: 'cp-1', address: '10.77.0.11' };
const WORKER = { name: 'w-1', address: '10.77.0.31' };

let deployment: Deployment;
let props: LabClusterProps = {
  kubernetesVersion: OLD,
  controlPlane: [CONTROL_PLANE],
  workers: [WORKER],
  hosts: { ssh: { user: 'admin', port: 2222 } },
  apiServer: { extraArgs: QUICK_STOP },
  security: { encryption: {} },
  etcd: { snapshots: {} },
};

function describe(change: Partial<LabClusterProps> = {}): void {
  props = { ...props, ...change };
  deployment.describe(props, installFromLab);
}

const step = labSuite('apply', async (lab) => {
  deployment = new Deployment(lab);
  describe();
  await deployment.cli('secrets', deployment.dist, '--out', deployment.secretsFile);
  await lab.addHosts([
    { ...CONTROL_PLANE, role: 'control-plane', version: OLD },
    { ...WORKER, role: 'worker', version: OLD },
  ]);
});

step('one apply takes blank hosts to a Service, and a second does nothing', async (lab) => {
  const secrets = fs.readFileSync(deployment.secretsFile, 'utf8');
  const output = await apply(lab);
  await lab.operator.sh(
    `cdk8s-kubeadm kubeconfig dist/lab ${SECRETS} --user ada --group kubeadm:cluster-admins >kubeconfig`,
  );
  await startWeb(lab);
  await untilWebAnswers(lab.host('w-1'));

  const written = () =>
    Promise.all(
      lab.hosts.map((host) =>
        host.sh(`find /etc /usr/local ${HOST_PATH.state} -type f -printf '%p %C@\\n' | sort`),
      ),
    );
  const before = await written();
  await expectInSync(lab, SECRETS);
  expect(await written()).toEqual(before);
  expect(fs.readFileSync(deployment.secretsFile, 'utf8')).toBe(secrets);
  expect(await lab.operator.sh('grep -rl "PRIVATE KEY" . --exclude-dir .ssh')).toBe(
    './lab.secrets.yaml',
  );
  deployment.renderedSecrets.push(deployment.secrets());
  expect(leaksIn(secrets, deployment)).toContain('bootstrapToken');
  expect(leaksIn([output, ...logs(lab)].join('\n'), deployment)).toEqual([]);
  expect(await lab.kubectl(['-n', 'kube-system', 'get', 'secrets', '-o', 'name'])).toBe(
    `secret/bootstrap-token-${deployment.secrets().bootstrapToken.slice(0, 6)}`,
  );
});

step(
  'status finds a hand edit, a stopped timer and a skipped change, and its remedies work',
  async (lab) => {
    await lab.host('w-1').sh(`echo 'net.core.somaxconn = 77' >>${HOST_PATH.sysctls}`);
    await lab.host('cp-1').sh('systemctl stop etcd-snapshot.timer');
    describe({ workers: [{ ...WORKER, labels: { disk: 'ssd' } }] });
    const report = await statusOf(lab);
    expect(report.problems.map(({ id, host }) => `${id} ${host}`)).toEqual([
      'drift w-1',
      'behind w-1',
      'unit cp-1',
    ]);

    await lab.host('cp-1').sh(/"(.+)"/.exec(report.problems[2].remedy)![1]);
    expect(await apply(lab)).toContain('has drifted, and is left as it is');
    expect(await problems(lab)).toEqual(['drift w-1']);
    await apply(lab, '--overwrite-drift');

    expect((await lab.get('node', 'w-1')).metadata.labels.disk).toBe('ssd');
    expect(await lab.host('w-1').sh(`cat ${HOST_PATH.overwritten}${HOST_PATH.sysctls}`)).toContain(
      '= 77',
    );
    expect(await problems(lab)).toEqual([]);
  },
);

step('bad input is refused before anything changes', async (lab) => {
  await lab.operator.sh('cdk8s-kubeadm secrets dist/lab --out other.yaml');
  expect(await failing(lab, APPLY.replace(SECRETS, '--secrets other.yaml'))).toContain(
    'has another CA than other.yaml',
  );

  await lab.operator.sh(
    `sed 's|key1: .*|key1: ${Buffer.alloc(32).toString('base64')}|' lab.secrets.yaml >lost-key.yaml`,
  );
  expect(await failing(lab, APPLY.replace(SECRETS, '--secrets lost-key.yaml'))).toContain(
    'The encryption key key1 is not the one that cp-1 has',
  );

  const sudoers = '/etc/sudoers.d/admin';
  await lab.host('w-1').sh(`cp ${sudoers} /root; sed -i s/NOPASSWD:// ${sudoers}`);
  expect(await failing(lab, APPLY, 2)).toContain('admin cannot use sudo without a password');
  await lab.host('w-1').sh(`cp /root/admin ${sudoers}`);

  const key = '/etc/ssh/ssh_host_ed25519_key';
  await lab.host('w-1').sh(`mv ${key}* /root; ssh-keygen -q -t ed25519 -N '' -f ${key}`);
  expect(await failing(lab, APPLY, 2)).toContain('w-1 (10.77.0.31): its host key has changed');
  await lab.host('w-1').sh('mv /root/ssh_host_* /etc/ssh');
});

step('an API server flag that cannot start is rolled back with no API', async (lab) => {
  describe({
    apiServer: {
      extraArgs: {
        ...QUICK_STOP,
        'authentication-token-webhook-config-file': '/etc/kubernetes/pki/ca.crt',
      },
    },
  });
  const output = await failing(lab, `${APPLY} --timeout 15`);
  expect(output).toMatch(/kube-apiserver last said:[^]*cp-1 was rolled back/);
  expect(await lab.kubectl(['get', '--raw', '/readyz'])).toBe('ok');
  expect(await problems(lab)).toEqual(['unfinished cp-1', 'unfinished null']);

  expect(await apply(lab, '--rollback')).toMatch(/- .*token-webhook[^]*revert the description/);
  const { data } = await lab.get('configmap', '-n', 'kube-system', 'kubeadm-config');
  expect(data.ClusterConfiguration).not.toContain('token-webhook');
  describe({ apiServer: { extraArgs: QUICK_STOP } });
  expect(await problems(lab)).toEqual([]);
});

/** The actions of the upgrade at which a run may be killed, in order. */
const LANDMARKS = [
  ...[
    'install-packages',
    'kubeadm-upgrade',
    'drain',
    'reconfigure-kubelet',
    'restart-pod',
    'uncordon',
  ].map((action) => `cp-1: > ${action}`),
  ...['kubeadm-upgrade', 'drain', 'reconfigure-kubelet'].map((action) => `w-1: > ${action}`),
];

async function noteDrains(lab: Lab): Promise<() => Promise<string[]>> {
  const host = lab.host('cp-1');
  const drain = '/usr/bin/kubectl "$@" | tee -p -a /var/log/drains';
  await host.write(
    '/usr/local/bin/kubectl',
    `#!/bin/bash\nset -o pipefail\nif [[ $* == *" drain "* ]]; then ${drain}; else exec /usr/bin/kubectl "$@"; fi\n`,
    '0755',
  );
  return async () => (await host.sh("grep -E '^node/[^ ]+ cordoned' /var/log/drains")).split('\n');
}

step('an upgrade that is killed five times, and loses its host once, finishes', async (lab) => {
  const [[landmarks, delays]] = fc.sample(
    fc.tuple(
      fc.subarray(LANDMARKS, { minLength: 5, maxLength: 5 }),
      fc.array(fc.nat(300), { minLength: 5, maxLength: 5 }),
    ),
    { seed: Number(process.env.KILL_SEED ?? 1), numRuns: 1 },
  );
  const drains = await noteDrains(lab);
  await Promise.all(lab.hosts.map((host) => host.pullImages(NEW)));
  describe({ kubernetesVersion: NEW });

  const traffic = await whileWriting(lab, 'upgrade', async () => {
    const first = await applyUntil(lab, /snapshot-etcd/);
    await first.signal('STOP');
    expect(await failing(lab, APPLY)).toMatch(/cp-1 .* is locked by root@/);
    await first.kill();
    for (const [index, landmark] of landmarks.entries()) {
      const run = await applyUntil(lab, new RegExp(landmark), '--drain-force');
      await sleep(delays[index]);
      await Promise.all([run.kill(), index === 2 && lab.host('cp-1').powerCycle()]);
    }
    await apply(lab, '--drain-force');
  });

  const { items } = await lab.get('nodes');
  expect(
    items.map(({ status, spec }: any) => [status.nodeInfo.kubeletVersion, spec.unschedulable]),
  ).toEqual(lab.hosts.map(() => [expect.stringContaining(NEW), undefined]));
  expect(await drains()).toEqual(['node/cp-1 cordoned', 'node/w-1 cordoned']);
  expect(traffic.acknowledged.length).toBeGreaterThan(10);
  expect(await configMapNames(lab)).toEqual(expect.arrayContaining(traffic.acknowledged));
  const { spec } = await lab.get('daemonset', '-n', 'kube-system', 'kube-proxy');
  expect(spec.template.spec.containers[0].image).toContain(NEW);
  await expectInSync(lab);
});

step('the only control plane is destroyed, and restored onto a blank host', async (lab) => {
  await lab.kubectl(['create', 'secret', 'generic', 'kept', '--from-literal', 'word=swordfish']);
  const token = await serviceAccountToken(lab);
  await lab.operator.sh('kubectl -n kube-system rollout status daemonset/kube-proxy');
  await fetchSnapshot(lab, 'cp-1');
  const proxy = (await processes(lab, 'kube-proxy')).filter((line) => line.startsWith('w-1'));
  await lab.killHost('cp-1');
  await lab.addHosts([{ ...CONTROL_PLANE, role: 'control-plane' }]);
  describe({ scheduler: { extraArgs: { v: '1' } } });

  expect(await failing(lab, APPLY)).toMatch(/would make a new, empty one.*w-1.*restore/);
  await lab.operator.sh('head -c -1 snapshot.db >short.db');
  expect(await failing(lab, `${RESTORE} --snapshot short.db`, 2)).toContain(
    'short.db: this is damaged',
  );
  await lab.host('cp-1').sh(`! test -e /etc/kubernetes -o -e ${HOST_PATH.state}`);
  await lab.operator.sh(`${RESTORE} --snapshot snapshot.db`);

  expect(await lab.operator.sh('grep -c swordfish snapshot.db || true')).toBe('0');
  expect((await lab.get('secret', 'kept')).data.word).toBe(
    Buffer.from('swordfish').toString('base64'),
  );
  expect(await userOfToken(lab, token)).toBe('system:serviceaccount:default:default');
  const { data } = await lab.get('configmap', '-n', 'kube-system', 'kubeadm-config');
  expect(data.ClusterConfiguration).toContain('name: v\n');
  await lab.operator.sh(
    'kubectl delete service web; kubectl create service clusterip fresh --tcp 81:8080 --clusterip 10.96.0.81',
  );
  await lab.operator.sh('kubectl set selector service fresh app=web');
  await startWeb(lab);
  await until('the new Service answers', () =>
    lab.host('w-1').sh('curl -sSf -m 3 http://10.96.0.81:81'),
  );
  expect(await processes(lab, 'kube-proxy')).toEqual(expect.arrayContaining(proxy));
  await expectInSync(lab, SECRETS);
});
