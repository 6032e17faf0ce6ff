// One control plane, from its first backup to the day when plain kubeadm takes it over.
import { kubernetesBin } from '../../projenrc/programs/install';
import { HOST_PATH } from '../../src/model/host-paths';
import { RENEWAL } from '../../src/model/renewal';
import { SNAPSHOT_UNIT } from '../../src/model/snapshots';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import { apply, applyUntil, expectInSync, failing, RESTORE } from '../lab/commands';
import { installFromLab, processes, QUICK_STOP } from '../lab/operations';
import { codeBlocks } from '../support/docs';
import { Deployment, Lab, labSuite, onHost, startWeb, untilWebAnswers } from '../support/lab';

const [FIRST, SECOND, THIRD] = ['1.31.4', '1.32.3', '1.33.4'];
const NODE = { name: 'cp-1', address: '10.77.0.11' };
const BACKUP = codeBlocks('docs/guides/backup.md', 'sh')
  .find((code) => code.includes('etcd-care snapshot'))!
  .replaceAll('10.0.0.11', NODE.address);
const BACKUP_WITH_SUDO = BACKUP.replace(/root@(\S+)/g, 'admin@$1 sudo');
const UPGRADE = codeBlocks('docs/guides/nodes.md', 'sh')
  .find((code) => code.includes('kubeadm upgrade apply'))!
  .replace(/v1\.\d+\.\d+/, `v${THIRD} --yes --patches ${HOST_PATH.patches}`);

let deployment: Deployment;

function describe(kubernetesVersion: string): void {
  const props = {
    kubernetesVersion,
    controlPlane: [{ ...NODE, kubelet: { config: { maxPods: 77 } } }],
    apiServer: { extraArgs: QUICK_STOP },
    etcd: { snapshots: {} },
  };
  deployment.describe(props, (cluster) => installFromLab(cluster));
}

const serverVersion = async (lab: Lab) =>
  JSON.parse(await lab.kubectl(['get', '--raw', '/version'])).gitVersion;

const step = labSuite('lifetime', async (lab) => {
  deployment = new Deployment(lab);
  describe(FIRST);
  await deployment.cli('secrets', deployment.dist, '--out', deployment.secretsFile);
  const [host] = await lab.addHosts([{ ...NODE, role: 'control-plane', version: FIRST }]);
  await host.pullImages(SECOND);
  await host.pullImages(THIRD);
  await apply(lab);
  await lab.fetchKubeconfig(NODE.name);
  await lab.untilNodesReady();
});

step("the backup guide's command makes a private snapshot, and overwrites none", async (lab) => {
  for (const command of [BACKUP, BACKUP_WITH_SUDO]) {
    await lab.operator.sh(`rm -f snapshot.db\n${command}`);
    expect(await lab.operator.sh('stat -c %a snapshot.db')).toBe('600');
    await lab.operator.sh(`${RESTORE} --snapshot snapshot.db --dry-run`);
  }
  const before = await lab.operator.sh('sha256sum snapshot.db');
  expect(await failing(lab, BACKUP)).toContain('cannot overwrite');
  expect(await lab.operator.sh('sha256sum snapshot.db')).toBe(before);
});

step("an upgrade goes on when the pod of kubeadm's check runs only at a later try", async (lab) => {
  await lab.operator.sh('kubectl -n kube-system create quota no-pods --hard pods=0');
  describe(SECOND);
  const run = await applyUntil(lab, /ERROR CreateJob/);
  await lab.operator.sh('kubectl -n kube-system delete quota no-pods');

  expect(await run.ended).toMatchObject({ status: 0 });
  expect(await serverVersion(lab)).toBe(`v${SECOND}`);
  await expectInSync(lab);
});

step('plain kubeadm upgrades it, and kube-proxy and the timers go on working', async (lab) => {
  const host = lab.host(NODE.name);
  const install = (name: string) =>
    host.sh(`ln -sf ${onHost(kubernetesBin(THIRD))}/${name} /usr/bin`);
  const snapshots = async () => Number(await host.sh('ls /var/backups/etcd | wc -l'));
  // The last upgrade is still rolling kube-proxy, and kubeadm's check needs the controllers to have their leases back.
  await lab.operator.sh('kubectl -n kube-system rollout status daemonset/kube-proxy --timeout 4m');
  const proxy = await processes(lab, 'kube-proxy');

  await install('kubeadm');
  await host.sh(UPGRADE);
  await install('kubelet');
  await host.sh('systemctl restart kubelet');

  expect(await serverVersion(lab)).toBe(`v${THIRD}`);
  expect(await host.sh(`cat ${DEFAULT_PATH.kubeletConfig}`)).toContain('maxPods: 77');
  await startWeb(lab);
  await untilWebAnswers(host);
  expect(proxy).toHaveLength(1);
  expect(await processes(lab, 'kube-proxy')).toEqual(proxy);
  const before = await snapshots();
  await host.sh(`systemctl start ${SNAPSHOT_UNIT.service} ${RENEWAL.service}`);
  expect(await snapshots()).toBeGreaterThan(before);
});
