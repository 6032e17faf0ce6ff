// What three stacked control planes do by themselves: renew their certificates, and take and ship snapshots.
import { EtcdSnapshotOptions } from '../../src';
import { HOST_PATH, stampPath } from '../../src/model/host-paths';
import { RENEWAL } from '../../src/model/renewal';
import { SNAPSHOT_UNIT } from '../../src/model/snapshots';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import { apply, APPLY, failing, problems, statusOf } from '../lab/commands';
import {
  configMapNames,
  everyProcess,
  processes,
  QUICK_STOP,
  shorten,
  whileWriting,
} from '../lab/operations';
import { Deployment, isReady, Lab, LabHost, labSuite, LOAD_BALANCER, until } from '../support/lab';

const CONTROL_PLANE = [1, 2, 3].map((n) => ({ name: `cp-${n}`, address: `10.77.0.1${n}` }));
const PODS = ['etcd', 'kube-apiserver', 'kube-controller', 'kube-scheduler'];
const PKI = DEFAULT_PATH.pki;
const UNFINISHED = `${PKI}/${RENEWAL.unfinished}`;
const RENEW = `systemctl start ${RENEWAL.service}`;
const IS_RENEWED = `openssl x509 -in ${PKI}/apiserver.crt -noout -checkend ${300 * 86400} && [[ ! -e ${UNFINISHED} ]]`;
const SNAPSHOTS = '/var/backups/etcd';
/** It fails while the folder is missing. */
const SHIP = { afterSnapshot: ['cp "$1" /srv/shipped/'] };

let deployment: Deployment;

function describe(renewCertificates: boolean, snapshots?: EtcdSnapshotOptions): void {
  deployment.describe({
    controlPlaneEndpoint: LOAD_BALANCER,
    controlPlane: CONTROL_PLANE,
    apiServer: { extraArgs: QUICK_STOP },
    etcd: { snapshots },
    renewCertificates,
  });
}

const onAll = (lab: Lab, script: string) => Promise.all(lab.hosts.map((host) => host.sh(script)));
const endingIn = (days: number, stem = 'apiserver', ca = 'ca') =>
  shorten(`${PKI}/${stem}`, `${PKI}/${ca}.crt`, `${PKI}/${ca}.key`, days);
const podsOn = (host: LabHost) => Promise.all(PODS.map((pod) => host.sh(`pgrep -x ${pod}`)));
const untilHealthy = (lab: Lab) =>
  until('status finds no problem', async () => expect(await problems(lab)).toEqual([]));

/** Has the timer fire sooner than a test can wait for. */
function hurry(root: '/etc' | '/run', settings: string): string {
  const folder = `${root}/systemd/system/${RENEWAL.timer}.d`;
  return `mkdir -p ${folder}
    printf '%s\\n' [Timer] AccuracySec=1ms ${settings} >${folder}/hurry.conf
    systemctl daemon-reload`;
}

const step = labSuite('timers', async (lab) => {
  deployment = new Deployment(lab);
  describe(false);
  await deployment.cli('secrets', deployment.dist, '--out', deployment.secretsFile);
  await lab.addHosts(CONTROL_PLANE.map((host) => ({ ...host, role: 'control-plane' as const })));
  await lab.startLoadBalancer(CONTROL_PLANE.map(({ address }) => address));
  await apply(lab);
  await lab.fetchKubeconfig('cp-1');
  await lab.untilNodesReady();

  // Installing the timers on a running cluster restarts nothing, and neither does a run with nothing due.
  const before = await everyProcess(lab);
  describe(true, SHIP);
  await onAll(lab, 'mkdir -p /srv/shipped');
  await apply(lab);
  await onAll(lab, RENEW);
  expect(await everyProcess(lab)).toEqual(before);
});

step('timers that fire at once take turns, and no write fails', async (lab) => {
  const before = await Promise.all(lab.hosts.map(podsOn));
  await onAll(lab, endingIn(100));
  const traffic = await whileWriting(lab, 'renewing', async () => {
    await onAll(lab, hurry('/run', 'OnActiveSec=1 OnUnitActiveSec=10'));
    await onAll(lab, `systemctl restart ${RENEWAL.timer}`);
    let mostAtOnce = 0;
    await until('all have renewed', async () => {
      const busy = await onAll(lab, `[[ ! -e ${UNFINISHED} ]] || echo busy`);
      mostAtOnce = Math.max(mostAtOnce, busy.filter(Boolean).length);
      await onAll(lab, IS_RENEWED);
    });
    expect(mostAtOnce).toBe(1);
    await until('the last has given its turn back', async () => {
      const turn = ['get', 'event', RENEWAL.owner, '--ignore-not-found'];
      return (await lab.kubectl(turn)) === '';
    });
  });
  await onAll(lab, `rm -r /run/systemd/system/${RENEWAL.timer}.d; systemctl daemon-reload`);

  expect(traffic.failed).toEqual([]);
  expect(await configMapNames(lab)).toEqual(expect.arrayContaining(traffic.acknowledged));
  const after = await Promise.all(lab.hosts.map(podsOn));
  after.forEach((pids, host) =>
    pids.forEach((pid, pod) => expect(pid).not.toBe(before[host][pod])),
  );
  await untilHealthy(lab);
});

step("a run gives way to apply's lock, and one that is killed is finished", async (lab) => {
  const host = lab.host('cp-2');
  const before = await podsOn(host);
  await host.sh(endingIn(100));
  await host.sh(`flock ${HOST_PATH.lock} ${RENEW}; ! { ${IS_RENEWED}; }`);
  expect(await podsOn(host)).toEqual(before);

  await host.sh(`${RENEW} --no-block
    until [[ -e ${UNFINISHED} && ${DEFAULT_PATH.schedulerKubeconfig} -nt ${UNFINISHED} ]]; do sleep 0.02; done
    systemctl kill --signal STOP ${RENEWAL.service}`);
  expect(await failing(lab, APPLY)).toContain(`is locked by ${RENEWAL.owner}`);
  await host.sh(`systemctl kill --signal KILL ${RENEWAL.service}`);
  const scheduler = await host.sh('pgrep -x kube-scheduler');
  expect(scheduler).toBe(before[3]);

  const remedy = `systemctl restart ${RENEWAL.service}`;
  expect((await statusOf(lab)).problems).toContainEqual(
    expect.objectContaining({ id: 'unit', host: 'cp-2', remedy: expect.stringContaining(remedy) }),
  );
  await until('the renewal is finished', () => host.sh(`${remedy}; ${IS_RENEWED}`));
  expect(await host.sh('pgrep -x kube-scheduler')).not.toBe(scheduler);
  await untilHealthy(lab);
});

step('nothing restarts while another control plane is unhealthy', async (lab) => {
  const [host, other] = [lab.host('cp-1'), lab.host('cp-3')];
  const before = await podsOn(host);
  await other.sh('systemctl stop kubelet; kill -STOP $(pgrep -x etcd)');
  await until(
    'its pods are not Ready',
    async () => !isReady(await lab.get('pod', 'etcd-cp-3', '-n', 'kube-system')),
  );
  await host.sh(endingIn(100));
  expect((await host.run(RENEW)).status).not.toBe(0);
  expect(await podsOn(host)).toEqual(before);

  await other.sh('kill -CONT $(pgrep -x etcd); systemctl start kubelet');
  await until('it has renewed', () => host.sh(`${RENEW}; ${IS_RENEWED}`));
  await untilHealthy(lab);
  await host.sh(`systemctl stop ${RENEWAL.timer}`);
  expect(await problems(lab)).toEqual(['unit cp-1']);
  await host.sh(`systemctl enable --now ${RENEWAL.timer}`);
});

step('a snapshot that fails, is overdue or is not shipped is a problem', async (lab) => {
  const host = lab.host('cp-1');
  const etcd = await processes(lab, 'etcd');
  const messages = async () => (await statusOf(lab)).problems.map(({ message }) => message);
  const take = `systemctl restart ${SNAPSHOT_UNIT.service}`;
  const untilShipped = () =>
    until('all are shipped', () => host.sh(`diff -r ${SNAPSHOTS} /srv/shipped`));

  await host.sh(`rm -r /srv/shipped; ${take}`);
  await until('shipping fails', () => host.sh(`systemctl is-failed ${SNAPSHOT_UNIT.shipping}`));
  expect(await messages()).toEqual([expect.stringContaining('is only on this host')]);
  await host.sh(`mkdir /srv/shipped; ${take}`);
  await untilShipped();
  expect(Number(await host.sh('ls /srv/shipped | wc -l'))).toBeGreaterThanOrEqual(2);

  await host.sh(`touch -d '2 days ago' ${SNAPSHOTS}/* ${stampPath(SNAPSHOT_UNIT.timer)}
    mount --bind -o ro ${SNAPSHOTS} ${SNAPSHOTS}
    ! ${take}`);
  expect(await messages()).toEqual([
    expect.stringContaining('was not taken'),
    expect.stringContaining('is overdue'),
  ]);
  await host.sh(`umount ${SNAPSHOTS}; ${take}`);
  await untilShipped();
  expect(await messages()).toEqual([]);
  expect(await processes(lab, 'etcd')).toEqual(etcd);
});

step('a cluster that was off until its certificates expired comes back', async (lab) => {
  const expire = [
    ...['apiserver', 'apiserver-kubelet-client'].map((stem) => endingIn(0, stem)),
    ...['apiserver-etcd-client', 'etcd/server', 'etcd/peer', 'etcd/healthcheck-client'].map(
      (stem) => endingIn(0, stem, 'etcd/ca'),
    ),
  ];
  await onAll(
    lab,
    `${hurry('/etc', 'OnBootSec=25')}
    rm -f /srv/shipped/*
    touch -d '2 days ago' /var/lib/systemd/timers/stamp-${SNAPSHOT_UNIT.timer}
    ${expire.join('\n')}`,
  );
  await Promise.all(lab.hosts.map((host) => host.powerCycle()));

  await until('all have renewed', () => onAll(lab, IS_RENEWED));
  await until('the missed snapshots are shipped', () => onAll(lab, 'ls /srv/shipped/*Z.db'));
  await untilHealthy(lab);
  expect(await apply(lab)).toMatch(/^No changes\.$/m);
});
