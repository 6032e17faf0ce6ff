// The instructions are followed into trouble, on the README's first cluster: one control plane.
import * as fs from 'node:fs';
import { Cluster, HostFile } from '../../src';
import { HOST_PATH } from '../../src/model/host-paths';
import { scriptOf } from '../../src/operations/plan/format/wording';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import { carryOut, memberNames, plan, QUICK_STOP, restoreProcedure } from '../lab/operations';
import { Deployment, Lab, LabClusterProps, labSuite, until } from '../support/lab';

const [FIRST, SECOND] = [1, 2].map((n) => ({ name: `cp-${n}`, address: `10.77.0.1${n}` }));
const WORKER = { name: 'worker-1', address: '10.77.0.31' };
const POOL_MACHINE = { name: 'general-x7k2p', address: WORKER.address };
const ENCRYPTION = '/etc/kubernetes/encryption/config.yaml';

let deployment: Deployment;
let extend: ((cluster: Cluster) => unknown) | undefined;
let props: LabClusterProps = {
  controlPlane: [FIRST],
  workers: [WORKER],
  apiServer: { extraArgs: QUICK_STOP },
  etcd: { firewall: true, snapshots: {} },
  security: { audit: {}, encryption: { keys: ['key1'] } },
};

function describeCluster(changed: Partial<LabClusterProps> = {}): void {
  props = { ...props, ...changed };
  deployment.describe(props, (cluster) => {
    cluster.addNodePool('general', { labels: { pool: 'general' } });
    extend?.(cluster);
  });
}

async function change(lab: Lab, changed: Partial<LabClusterProps>): Promise<void> {
  describeCluster(changed);
  await carryOut(lab, await plan(lab));
}

const withKeys = (...keys: string[]) => ({ security: { encryption: { keys } } });
const untilSecretReads = (lab: Lab) =>
  until(
    'the Secret reads',
    async () => atob((await lab.get('secret', 'sample')).data.key) === 'value',
  );

const step = labSuite('guards', async (lab) => {
  deployment = new Deployment(lab);
  describeCluster();
  await deployment.render();
  await deployment.bootstrap(
    await lab.addHosts([
      { ...FIRST, role: 'control-plane' },
      { ...WORKER, role: 'worker' },
    ]),
  );
  await lab.fetchKubeconfig(FIRST.name);
  await lab.untilNodesReady();
  await lab.kubectl(['create', 'secret', 'generic', 'sample', '--from-literal=key=value']);
  await change(lab, { initialized: true });
});

step(
  'an API server that cannot start is undone with no API, even after a second try',
  async (lab) => {
    const working = props;
    const path = '/etc/kubernetes/pki/webhook.yaml';
    extend = (cluster) =>
      new HostFile(cluster, 'webhook', { path, content: 'broken\n', roles: ['control-plane'] });
    // The audit policy, which the old manifest needs, goes in the same change.
    describeCluster({
      ...withKeys('key1'),
      apiServer: { extraArgs: { ...QUICK_STOP, 'authentication-token-webhook-config-file': path } },
    });
    const steps = await plan(lab);
    const restart = steps.at(-1)!;
    await carryOut(lab, steps.slice(0, -1));
    const impatient = scriptOf(restart).replaceAll('-lt 300', '-lt 5');
    expect((await lab.operator.run(impatient)).status).toBe(1);
    expect((await lab.operator.run(impatient)).status).toBe(1);
    expect((await lab.operator.run('kubectl get --raw /readyz')).status).toBe(1);

    await lab.operator.sh(/"(ssh .*)"/.exec(restart.wayBack)![1]);
    await untilSecretReads(lab);
    expect((await lab.host(FIRST.name).run(`test -e ${path}`)).status).toBe(1);

    extend = undefined;
    await change(lab, working);
    await untilSecretReads(lab);
    expect(
      (await lab.get('configmap', '-n', 'kube-system', 'kubeadm-config')).data.ClusterConfiguration,
    ).not.toContain(path);
  },
);

step(
  'a key that was lost from the secrets file is not overwritten, and is got back',
  async (lab) => {
    const saved = fs.readFileSync(deployment.secretsFile);
    await change(lab, withKeys('key2', 'key1'));
    fs.writeFileSync(deployment.secretsFile, saved);
    describeCluster(withKeys('key2'));
    const steps = await plan(lab);
    await expect(carryOut(lab, steps)).rejects.toThrow('copy it from the EncryptionConfiguration');

    await deployment.cli(
      'secrets',
      deployment.dist,
      '--out',
      deployment.secretsFile,
      '--add-encryption-key',
      'key2',
    );
    const { status, output } = await lab.operator.run(scriptOf(steps[0]));
    expect([status, output]).toEqual([
      1,
      expect.stringContaining(`Copy its value from ${ENCRYPTION}`),
    ]);

    const [, real] = /name: key2\s+secret: "?([^"\s]+)/.exec(
      await lab.host(FIRST.name).sh(`cat ${ENCRYPTION}`),
    )!;
    const wrong = deployment.secrets().encryptionKeys.key2;
    expect([real, wrong].filter((key) => output.includes(key))).toEqual([]);
    fs.writeFileSync(
      deployment.secretsFile,
      fs.readFileSync(deployment.secretsFile, 'utf8').replace(wrong, real),
    );
    await carryOut(lab, steps);
    await untilSecretReads(lab);
  },
);

step('a plan that builds on a skipped change stops before any host changes', async (lab) => {
  const working = props;
  describeCluster({ security: { ...props.security, podSecurity: {} } });
  describeCluster({ apiServer: { extraArgs: { ...QUICK_STOP, v: '1' } } });
  const [first] = await plan(lab);
  const { status, stderr } = await lab.operator.run(scriptOf(first));
  expect([status, stderr]).toEqual([1, expect.stringContaining('cp-1 lacks /etc/kubernetes/')]);
  describeCluster(working);
});

step('units that were turned off come on again', async (lab) => {
  const { etcd } = props;
  const state = 'systemctl is-active etcd-snapshot.timer cluster-firewall.service';
  await change(lab, { etcd: {} });
  expect((await lab.host(FIRST.name).run(state)).stdout).toBe('inactive\ninactive\n');
  await change(lab, { etcd });
  expect(await lab.host(FIRST.name).sh(state)).toBe('active\nactive');
});

step('settings that the user takes over stay on the hosts', async (lab) => {
  const sums = `cksum ${DEFAULT_PATH.containerdConfig} ${HOST_PATH.sysctls} ${HOST_PATH.modules}`;
  const before = await lab.host(WORKER.name).sh(sums);
  await change(lab, { hosts: { configureContainerd: false, configureKernel: false } });
  expect(await lab.host(WORKER.name).sh(sums)).toBe(before);
  await change(lab, { hosts: {} });
});

step(
  "the CPU manager's policy changes under a drain, which lifts only its own cordon",
  async (lab) => {
    const config = { cpuManagerPolicy: 'static', reservedSystemCPUs: '0' };
    const cordoned = async () => (await lab.get('node', WORKER.name)).spec.unschedulable;
    const checkpoint = () => lab.host(WORKER.name).sh('cat /var/lib/kubelet/cpu_manager_state');
    await change(lab, { workers: [{ ...WORKER, kubelet: { config } }] });
    expect([await checkpoint(), await cordoned()]).toEqual([
      expect.stringContaining('"static"'),
      undefined,
    ]);

    await lab.kubectl(['cordon', WORKER.name]);
    await change(lab, { workers: [WORKER] });
    expect([await checkpoint(), await cordoned()]).toEqual([
      expect.stringContaining('"none"'),
      true,
    ]);
  },
);

step('a second issuer keeps old tokens working', async (lab) => {
  const token = await lab.kubectl(['create', 'token', 'default']);
  const issuers = ['https://id.example.com', 'https://kubernetes.default.svc.cluster.local'];
  const flags = [
    ...Object.entries(QUICK_STOP),
    ...issuers.map((url) => ['service-account-issuer', url]),
  ];
  await change(lab, {
    clusterConfig: { apiServer: { extraArgs: flags.map(([name, value]) => ({ name, value })) } },
  });

  const ask = `curl -skf -H @- https://${FIRST.address}:6443/apis`;
  expect(await lab.operator.sh(ask, { input: `Authorization: Bearer ${token}` })).toContain(
    'APIGroupList',
  );
  const [, claims] = (await lab.kubectl(['create', 'token', 'default'])).split('.');
  expect(JSON.parse(Buffer.from(claims, 'base64url').toString()).iss).toBe(issuers[0]);
});

step(
  "a lasting token lets a pool join again, and a dead node's removal spares its heir",
  async (lab) => {
    await lab.kubectl([
      'delete',
      'secrets',
      '-n',
      'kube-system',
      '--field-selector',
      'type=bootstrap.kubernetes.io/token',
    ]);
    await change(lab, { kubeadm: { tokenTtl: '0s' } });
    await lab.killHost(WORKER.name);
    await deployment.render();
    const [heir] = await lab.addHosts([{ ...POOL_MACHINE, role: 'worker' }]);
    await deployment.bootstrap([heir], { [heir.name]: 'general' });
    const kubelet = await heir.sh('pgrep -x kubelet');

    await change(lab, { workers: [] });
    await lab.untilNodesReady();
    expect(await heir.sh('pgrep -x kubelet')).toBe(kubelet);

    await expect(change(lab, { workers: [WORKER] })).rejects.toThrow(
      /^this machine is another node/m,
    );
    expect(await heir.sh(`cat ${HOST_PATH.kubeadmConfig}`)).not.toContain(WORKER.name);
    describeCluster({ workers: [] });
  },
);

step(
  "the README's restore spares the operator's copy, and stores today's settings",
  async (lab) => {
    const [fetch, ...restore] = restoreProcedure(deployment);
    await lab.host(FIRST.name).sh(`${HOST_PATH.etcdCare} snapshot`);
    await lab.operator.sh(fetch);
    const copy = await lab.operator.sh('cksum snapshot.db');
    await lab.host(FIRST.name).sh('rm /var/backups/etcd/*');
    expect((await lab.operator.run(fetch)).status).toBe(1);
    expect(await lab.operator.sh('cksum snapshot.db')).toBe(copy);

    await change(lab, { kubelet: { config: { maxPods: 77 } } });
    for (const commands of restore) {
      await lab.operator.sh(commands);
    }
    await untilSecretReads(lab);
    expect(
      (await lab.get('configmap', '-n', 'kube-system', 'kubelet-config')).data.kubelet,
    ).toContain('maxPods: 77');
  },
);

step(
  'the learner of a machine that died while joining is removed, and the next one joins',
  async (lab) => {
    await change(lab, { controlPlaneEndpoint: `${FIRST.address}:6443` });
    describeCluster({ controlPlane: [FIRST, SECOND] });
    const first = lab.host(FIRST.name);
    await first.sh(
      `${HOST_PATH.etcdCare} etcdctl member add x --learner --peer-urls https://${SECOND.address}:2380`,
    );
    await change(lab, { controlPlane: [FIRST] });
    expect(await memberNames(first)).toEqual([FIRST.name]);

    await lab.addHosts([{ ...SECOND, role: 'control-plane' }]);
    await change(lab, { controlPlane: [FIRST, SECOND] });
    await lab.untilNodesReady();
    expect(await memberNames(first)).toEqual([FIRST.name, SECOND.name]);
  },
);

step('an API server is not restarted while the other is down', async (lab) => {
  const before = await lab.host(FIRST.name).sh('pgrep -x kube-apiserver');
  const second = lab.host(SECOND.name);
  await second.sh(`mv ${DEFAULT_PATH.staticPods}/kube-apiserver.yaml /tmp`);
  await until('it has gone', () => second.sh('! pgrep -x kube-apiserver'));
  await expect(change(lab, { apiServer: { certSans: ['api.example.com'] } })).rejects.toThrow(
    /^(ok)?the API server at 10.77.0.12 is down/m,
  );
  expect(await lab.host(FIRST.name).sh('pgrep -x kube-apiserver')).toBe(before);
});
