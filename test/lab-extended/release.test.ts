// A cluster with an external etcd, booted from what the first release wrote.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { App } from 'cdk8s';
import { Cluster } from '../../src';
import { HOST_PATH } from '../../src/model/host-paths';
import {
  apply,
  APPLY,
  expectInSync,
  failing,
  fetchSnapshot,
  problems,
  RESTORE,
  SECRETS,
  serviceAccountToken,
  userOfToken,
} from '../lab/commands';
import { configMapNames, everyProcess, memberNames, processes, shorten } from '../lab/operations';
import { Deployment, Lab, labSuite, startWeb, until, untilWebAnswers } from '../support/lab';

const FIXTURE = path.join(__dirname, '../fixtures/format-1');
const PROPS = JSON.parse(fs.readFileSync(path.join(FIXTURE, 'lab/props.json'), 'utf8'));
const [CONTROL_PLANE, WORKER, MEMBERS] = [
  PROPS.controlPlane[0],
  PROPS.workers[0],
  PROPS.etcd.members,
];
const controlPlane = { ...CONTROL_PLANE, role: 'control-plane' as const };
const members = MEMBERS.map((member: object) => ({ ...member, role: 'etcd' as const }));

let deployment: Deployment;

const describe = (change: object = {}) =>
  deployment.synth((app: App) => new Cluster(app, 'lab', { ...PROPS, ...change }));

async function replaceMachines(lab: Lab, specs: any[]): Promise<void> {
  await Promise.all(specs.map(({ name }) => lab.killHost(name)));
  await lab.addHosts(specs);
}

const step = labSuite('release', async (lab) => {
  deployment = new Deployment(lab);
  fs.cpSync(path.join(FIXTURE, 'lab/dist'), path.dirname(deployment.dist), { recursive: true });
  const secrets = fs.readFileSync(path.join(FIXTURE, 'secrets.yaml'), 'utf8');
  fs.writeFileSync(deployment.secretsFile, secrets.replace(/^cluster: .*/m, 'cluster: lab'));
  await deployment.cli(
    'secrets',
    deployment.dist,
    '--out',
    deployment.secretsFile,
    '--renew-certificates',
  );
  await deployment.render();
  await deployment.bootstrap(
    await lab.addHosts([controlPlane, { ...WORKER, role: 'worker' }, ...members]),
  );
  await lab.fetchKubeconfig('cp-1');
  await lab.untilNodesReady();
  await startWeb(lab);
  await untilWebAnswers(lab.host(WORKER.name));
});

step("today's library takes it over, and restarts nothing", async (lab) => {
  await lab.operator.sh('kubectl -n kube-system rollout status daemonset/kube-proxy');
  const before = await everyProcess(lab);
  describe();
  expect(await failing(lab, `${APPLY} --from previous`)).toContain('add --adopt');
  await apply(lab, '--adopt --from previous');

  await expectInSync(lab);
  expect(await everyProcess(lab)).toEqual(before);
});

step('a change to the secrets file alone reaches the members, one at a time', async (lab) => {
  const before = await processes(lab, 'etcd');
  await deployment.cli(
    'secrets',
    deployment.dist,
    '--out',
    deployment.secretsFile,
    '--renew-certificates',
  );
  await apply(lab);

  expect((await processes(lab, 'etcd')).filter((line) => before.includes(line))).toEqual([]);
  await deployment.render();
  const certificate = '/etc/kubernetes/pki/etcd/server.crt';
  expect(`${await lab.host('etcd-2').sh(`cat ${certificate}`)}\n`).toBe(
    fs.readFileSync(deployment.tree('etcd-2') + certificate, 'utf8'),
  );
  await expectInSync(lab);
});

step('a ServiceCIDR gives more addresses where the Service range cannot change', async (lab) => {
  describe({ serviceCidrs: ['10.112.0.0/16'] });
  expect(await failing(lab, APPLY)).toContain('add a ServiceCIDR object');
  describe();
  await lab.apply({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'ServiceCIDR',
    metadata: { name: 'more' },
    spec: { cidrs: ['10.112.0.0/16'] },
  });
  await until('it gives addresses', () =>
    lab.operator.sh('kubectl create service clusterip more --tcp 80 --clusterip 10.112.0.9'),
  );
});

step('members whose certificates have expired get new ones', async (lab) => {
  const ca = deployment.secrets().ca.etcd;
  for (const { name } of MEMBERS) {
    await lab.host(name).sh(
      `cd /etc/kubernetes/pki/etcd; cat >/root/ca.key
      for stem in server peer; do ${shorten('$stem', 'ca.crt', '/root/ca.key', -1)}; done
      sed -i '/pki.etcd.\\(server\\|peer\\).crt/d' ${HOST_PATH.record}; pkill -x etcd`,
      { input: ca.key },
    );
  }
  expect(await problems(lab)).toEqual(
    expect.arrayContaining(['certificate etcd-1', 'etcd etcd-3']),
  );
  await deployment.cli(
    'secrets',
    deployment.dist,
    '--out',
    deployment.secretsFile,
    '--renew-certificates',
  );
  await apply(lab);
  await apply(lab);
  await lab.untilNodesReady();
  await expectInSync(lab);
});

step('a member whose new flag cannot start is rolled back', async (lab) => {
  describe({ etcd: { ...PROPS.etcd, extraArgs: { 'log-outputs': '/nowhere/etcd.log' } } });
  expect(await failing(lab, `${APPLY} --timeout 20`)).toContain('etcd-1 was rolled back');
  describe();
  await apply(lab);
  await expectInSync(lab);
});

step(
  "with the release's secrets file and no snapshot, a lost control plane is rebuilt on etcd's data",
  async (lab) => {
    await lab.kubectl(['create', 'configmap', 'kept']);
    await replaceMachines(lab, [controlPlane]);
    expect(await failing(lab, APPLY)).toContain('cdk8s-kubeadm restore');
    expect(await lab.operator.sh(RESTORE)).toContain('every existing token stops working');

    expect(await configMapNames(lab)).toContain('kept');
    await lab.operator.sh('kubectl delete service web');
    await startWeb(lab);
    await lab.operator.sh('kubectl -n kube-system rollout status daemonset/kube-proxy');
    await untilWebAnswers(lab.host('cp-1'));
    expect(await problems(lab, SECRETS)).toEqual(['secrets null']);
    await lab.operator.sh('cdk8s-kubeadm secrets dist/lab --out lab.secrets.yaml --fetch-keys');
  },
);

step('every machine is lost, and the cluster is restored onto new ones', async (lab) => {
  const token = await serviceAccountToken(lab);
  await lab.operator.sh('kubectl delete pod web');
  await fetchSnapshot(lab, 'etcd-1');
  await replaceMachines(lab, [controlPlane, { ...WORKER, role: 'worker' }, ...members]);
  describe({ initialized: true });
  expect(await failing(lab, APPLY)).toContain('every host is blank');
  await lab.operator.sh(`${RESTORE} --snapshot snapshot.db`, { timeout: 1_000_000 });

  expect(await memberNames(lab.host('etcd-3'))).toEqual(['etcd-1', 'etcd-2', 'etcd-3']);
  expect(await configMapNames(lab)).toContain('kept');
  expect(await userOfToken(lab, token)).toBe('system:serviceaccount:default:default');
  await startWeb(lab);
  await untilWebAnswers(lab.host(WORKER.name));
  await expectInSync(lab, SECRETS);
});

step('a snapshot of an external etcd is restored as a stacked one', async (lab) => {
  await fetchSnapshot(lab, 'etcd-1');
  await Promise.all(members.map(({ name }: any) => lab.killHost(name)));
  await replaceMachines(lab, [controlPlane]);
  describe({ initialized: true, etcd: {} });
  await lab.operator.sh(`${RESTORE} --snapshot snapshot.db`);

  expect(await memberNames(lab.host('cp-1'))).toEqual(['cp-1']);
  expect(await configMapNames(lab)).toContain('kept');
  await expectInSync(lab, SECRETS);
});
