// The README's first cluster grows to three control planes, and is then looked after and lost in part.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { condaBin, unpackedDebian } from '../../projenrc/programs/install';
import { HOST_PATH } from '../../src/model/host-paths';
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
  statusOf,
} from '../lab/commands';
import {
  configMapNames,
  memberNames,
  processes,
  QUICK_STOP,
  shorten,
  whileWriting,
} from '../lab/operations';
import { Deployment, Lab, LabClusterProps, labSuite, LOAD_BALANCER, until } from '../support/lab';

const [FIRST, SECOND, THIRD] = [1, 2, 3].map((n) => ({
  name: `cp-${n}`,
  address: `10.77.0.1${n}`,
}));
const WORKER = { name: 'w-1', address: '10.77.0.31' };
const asControlPlane = (host: typeof FIRST) => ({ ...host, role: 'control-plane' as const });

let deployment: Deployment;
let props: LabClusterProps = {
  controlPlane: [FIRST],
  workers: [WORKER],
  hosts: { ssh: { user: 'admin' } },
  apiServer: { extraArgs: QUICK_STOP },
};

function describe(change: Partial<LabClusterProps> = {}): void {
  props = { ...props, ...change };
  deployment.describe(props);
}

const fetchKubeconfig = (lab: Lab) =>
  lab.operator.sh(
    `cdk8s-kubeadm kubeconfig dist/lab ${SECRETS} --user ada --group kubeadm:cluster-admins >kubeconfig`,
  );

const step = labSuite('growing', async (lab) => {
  deployment = new Deployment(lab);
  describe();
  await deployment.cli('secrets', deployment.dist, '--out', deployment.secretsFile);
  await lab.addHosts([asControlPlane(FIRST), { ...WORKER, role: 'worker' }]);

  lab.operator.install(path.join(condaBin('go-sops=3.13.1'), 'sops'));
  lab.operator.install(path.join(unpackedDebian(['age']), 'usr/bin/age-keygen'));
  await lab.operator.sh(`mkdir -p .config/sops/age; age-keygen -o .config/sops/age/keys.txt
    sops --encrypt --age "$(age-keygen -y .config/sops/age/keys.txt)" --in-place lab.secrets.yaml`);
});

step('a cluster is created from a SOPS file, through a jump host', async (lab) => {
  fs.appendFileSync(
    lab.operator.sshConfig,
    `Host ${FIRST.address}\n  ProxyJump ${WORKER.address}\n`,
  );
  const onlyFromWorker = `table ip bastion { chain input { type filter hook input priority 0; tcp dport 22 ip saddr != ${WORKER.address} reject; }; }`;
  await lab.host('cp-1').sh('nft -f -', { input: onlyFromWorker });
  await failing(lab, `ssh -o ProxyJump=none ${FIRST.address} true`, 255);
  await apply(lab);
  await fetchKubeconfig(lab);

  await lab.untilNodesReady();
  await expectInSync(lab, SECRETS);
  expect((await lab.operator.run('grep -rl "PRIVATE KEY" . --exclude-dir .ssh')).stdout).toBe('');
  await lab.host('cp-1').sh('nft delete table ip bastion');
  await lab.operator.sh(`sed -i /ProxyJump/d ${lab.operator.sshConfig}`);
});

step('it grows to three control planes behind a load balancer, in one change', async (lab) => {
  await lab.addHosts([SECOND, THIRD].map(asControlPlane));
  await lab.startLoadBalancer([FIRST, SECOND, THIRD].map(({ address }) => address));
  describe({ controlPlane: [FIRST, SECOND, THIRD], controlPlaneEndpoint: LOAD_BALANCER });
  await apply(lab);
  await fetchKubeconfig(lab);

  expect(await memberNames(lab.host('cp-3'))).toEqual(['cp-1', 'cp-2', 'cp-3']);
  expect(await lab.host('w-1').sh('grep server: /etc/kubernetes/kubelet.conf')).toContain(
    LOAD_BALANCER,
  );
  expect(await lab.host('cp-1').sh('grep server: /etc/kubernetes/admin.conf')).toContain(
    LOAD_BALANCER,
  );
  await lab.operator.sh('kubectl -n kube-system rollout status daemonset/kube-proxy');
  expect(await lab.kubectl(['get', 'configmaps', '--all-namespaces', '-o', 'yaml'])).not.toContain(
    `https://${FIRST.address}:6443`,
  );
  await expectInSync(lab, SECRETS);
});

step(
  'a flag that cannot start is rolled back on the first of three, and the API never fails',
  async (lab) => {
    const others = async () =>
      (await processes(lab, 'kube-apiserver')).filter((line) => !line.startsWith('cp-1'));
    const before = await others();
    describe({
      apiServer: {
        extraArgs: {
          ...QUICK_STOP,
          'authentication-token-webhook-config-file': '/etc/kubernetes/pki/ca.crt',
        },
      },
    });
    const traffic = await whileWriting(lab, 'flag', async () => {
      expect(await failing(lab, `${APPLY} --timeout 20`)).toContain('cp-1 was rolled back');
    });

    expect(traffic.failed).toEqual([]);
    expect(await others()).toEqual(before);
    await lab.kubectl(['--server', `https://${FIRST.address}:6443`, 'get', '--raw', '/readyz']);
  },
);

step('a run that is killed while that server is down is undone by --rollback', async (lab) => {
  await (await applyUntil(lab, /cp-1: > wait-for-api-server/)).kill();
  expect(await problems(lab)).toEqual(
    expect.arrayContaining(['api-server cp-1', 'unfinished cp-1']),
  );
  expect(await apply(lab, '--rollback')).toContain('cp-1: Put the earlier files back');

  describe({ apiServer: { extraArgs: QUICK_STOP } });
  await expectInSync(lab);
});

step('--renew-certificates gives every API server a new one', async (lab) => {
  const serials = () =>
    lab.operator.sh(
      `for n in 1 2 3; do openssl s_client -connect 10.77.0.1$n:6443 </dev/null 2>/dev/null | openssl x509 -noout -serial; done`,
    );
  await lab.host('cp-2').sh(`cd /etc/kubernetes/pki
    ${shorten('front-proxy-client', 'front-proxy-ca.crt', 'front-proxy-ca.key', 9)}`);
  expect((await statusOf(lab)).problems).toEqual([
    expect.objectContaining({
      host: 'cp-2',
      remedy: expect.stringContaining('--renew-certificates'),
    }),
  ]);
  const before = (await serials()).split('\n');
  await apply(lab, '--renew-certificates');

  expect((await serials()).split('\n').filter((serial) => before.includes(serial))).toEqual([]);
  expect(await problems(lab)).toEqual([]);
});

step('--reboot restarts each machine once, also when it is killed halfway', async (lab) => {
  const bootIds = () => Promise.all(lab.hosts.map((host) => host.bootId()));
  const before = await bootIds();
  const earlier = logs(lab).length;
  const traffic = await whileWriting(lab, 'reboot', async () => {
    await (
      await applyUntil(lab, /cp-2: > wait-for-etcd[^]*cp-2: > wait-for-etcd/, '--reboot')
    ).kill();
    await apply(lab, '--reboot');
  });

  expect((await bootIds()).filter((id) => before.includes(id))).toEqual([]);
  expect(
    logs(lab)
      .slice(earlier)
      .join('')
      .match(/\S+(?=: > reboot)/g),
  ).toEqual(['cp-1', 'cp-2', 'cp-3', 'w-1']);
  expect(await configMapNames(lab)).toEqual(expect.arrayContaining(traffic.acknowledged));
  expect(await problems(lab)).toEqual([]);
});

step('the first control plane is lost, and a blank machine takes its place', async (lab) => {
  await lab.killHost('cp-1');
  describe({ initialized: true });
  expect(await failing(lab, APPLY, 2)).toContain('cp-1 (10.77.0.11) does not answer');
  await lab.addHosts([asControlPlane(FIRST)]);
  expect(await failing(lab, APPLY)).toContain('add --replace cp-1');
  await apply(lab, '--replace cp-1');

  expect(await memberNames(lab.host('cp-1'))).toEqual(['cp-1', 'cp-2', 'cp-3']);
  await expectInSync(lab, SECRETS);
});

step('the quorum is lost, and restore rebuilds on the survivor', async (lab) => {
  await lab.kubectl(['create', 'configmap', 'saved']);
  await Promise.all(['cp-1', 'cp-3'].map((name) => lab.killHost(name)));
  await fetchSnapshot(lab, 'cp-2');
  expect(await failing(lab, `${RESTORE} --snapshot snapshot.db`, 2)).toContain(
    'take it out of the description',
  );
  describe({ controlPlane: [SECOND] });
  expect(await failing(lab, `${APPLY} --timeout 1`)).toContain('cdk8s-kubeadm restore');

  const run = lab.operator.start(`echo $$ >restore.pid; exec ${RESTORE} --snapshot snapshot.db`);
  await until('the restore is halfway', () => /restore the data/.test(logs(lab).at(-1)!));
  await lab.operator.sh('kill -KILL $(cat restore.pid)');
  await run.ended;
  expect(await failing(lab, APPLY)).toContain('A restore of cp-2 is unfinished');
  await lab.operator.sh(`${RESTORE} --snapshot snapshot.db`);

  expect(await configMapNames(lab)).toContain('saved');
  await lab.untilNodesReady();
  await expectInSync(lab, SECRETS);
});

step('a learner whose machine died is removed, and then a control plane joins', async (lab) => {
  await lab
    .host('cp-2')
    .sh(
      `${HOST_PATH.etcdCare} etcdctl member add gone --learner --peer-urls https://10.77.0.19:2380`,
    );
  expect(await problems(lab)).toEqual(['etcd-learner null']);
  await lab.addHosts([asControlPlane(THIRD)]);
  describe({ controlPlane: [SECOND, THIRD] });
  await apply(lab);

  expect(await memberNames(lab.host('cp-3'))).toEqual(['cp-2', 'cp-3']);
  await expectInSync(lab);
});
