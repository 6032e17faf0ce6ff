// From user data to Argo CD with nobody present, and then an upgrade beside Argo CD's self-heal.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { ClusterProps, HelmAddon, HelmOptions } from '../../src';
import { ADD_ONS_UNIT } from '../../src/model/helm';
import { HOST_PATH } from '../../src/model/host-paths';
import { apply, expectInSync, problems } from '../lab/commands';
import { installFromLab, QUICK_STOP } from '../lab/operations';
import { Applications, argoCdScripts, COMMIT } from '../support/argocd';
import { Deployment, Lab, labSuite, startWeb, until, untilWebAnswers } from '../support/lab';
import { SERVER, serveCharts } from '../support/lab/charts';
import { leaksIn } from '../support/leaks';

const [OLD, NEW] = ['1.32.3', '1.33.4'];
const CONTROL_PLANE = { name: 'cp-1', address: '10.77.0.11' };
const WORKER = { name: 'worker-1', address: '10.77.0.31' };
/** The worker's sshd serves it, to the holder of a key that only the secrets file has. */
const REPOSITORY = `ssh://admin@${WORKER.address}/home/admin/clusters.git`;
const APPLICATIONS = ['lab-bootstrap', 'lab-network', 'lab-argocd'];

let deployment: Deployment;
let applications: Applications;
let helm: HelmOptions;

function describe(props: Partial<ClusterProps>, values = {}): void {
  deployment.describe(
    {
      kubernetesVersion: OLD,
      controlPlane: [CONTROL_PLANE],
      workers: [WORKER],
      apiServer: { extraArgs: QUICK_STOP },
      helm,
      argoCd: { repoUrl: REPOSITORY, chartRepository: SERVER, chartVersion: '1.0.0' },
      ...props,
    },
    (cluster) => {
      installFromLab(cluster);
      const chart = { repo: SERVER, chart: 'lab-cni', version: '1.0.0', namespace: 'network' };
      new HelmAddon(cluster, 'network', { ...chart, podNetwork: true, values });
    },
  );
}

async function merge(lab: Lab): Promise<void> {
  await lab.operator.sh(`${COMMIT}\ngit push --quiet ${REPOSITORY} main`);
}

async function untilAllSynced(): Promise<void> {
  for (const name of APPLICATIONS) {
    await applications.untilSynced(name);
  }
}

/** Those of kube-proxy and the CNI, each with its id and its number of restarts. */
async function daemonPods(lab: Lab): Promise<string[]> {
  const { items } = await lab.get('pods', '-A', '-l', 'controller-revision-hash');
  return items.map(({ metadata, status }: any) =>
    [metadata.name, metadata.uid, status.containerStatuses?.[0].restartCount].join(),
  );
}

const installerLog = (lab: Lab) => lab.host('cp-1').sh(`journalctl -u ${ADD_ONS_UNIT} -o cat`);

const step = labSuite('add-ons', async (lab) => {
  const { operator } = lab;
  helm = await serveCharts(lab);

  const hosts = await lab.addHosts([
    { ...CONTROL_PLANE, role: 'control-plane', version: OLD, cni: false },
    { ...WORKER, role: 'worker', version: OLD, cni: false },
  ]);
  await Promise.all(hosts.map((host) => host.pullImages(NEW)));
  const argoCdSshKey = await operator.sh(`ssh-keygen -q -t ed25519 -N '' -f deploy-key
    ssh admin@${WORKER.address} 'cat >>.ssh/authorized_keys; git init -q --bare -b main clusters.git' <deploy-key.pub
    cat deploy-key; rm deploy-key`);

  deployment = new Deployment(lab);
  applications = new Applications((args) => lab.kubectl(args));
  describe({});
  await deployment.render({ argoCdSshKey });
  await merge(lab);
});

step('the init node installs the CNI on itself while it is NotReady', async (lab) => {
  await deployment.bootstrap([lab.host('cp-1')]);
  await lab.fetchKubeconfig('cp-1');
  await lab.kubectl(['wait', 'node/cp-1', '--for=condition=Ready', '--timeout=5m']);

  expect(await lab.kubectl(['-n', 'network', 'logs', 'job/lab-cni-hook'])).toBe('the hook ran');
  expect((await lab.get('-n', 'network', 'bridge', 'cni0')).spec).toEqual({ word: 'first' });
});

step("Argo CD's chart waits for a worker, also through a power cut", async (lab) => {
  await until('the hook waits', () => lab.get('-n', 'argocd', 'job', 'argocd-hook'));
  await lab.host('cp-1').powerCycle();
  await deployment.bootstrap([lab.host('worker-1')]);
  await until('the add-ons are installed', async () =>
    (await installerLog(lab)).includes('The add-ons are installed.'),
  );

  await startWeb(lab);
  await untilWebAnswers(lab.host('cp-1'));
  await lab.kubectl(['delete', 'pod', 'web']);
  const { items } = await lab.get('-n', 'argocd', 'applications');
  expect(items.map(({ metadata }: any) => metadata.name)).toEqual(['lab-bootstrap']);
  expect(leaksIn(await lab.host('cp-1').logs(), deployment)).toEqual([]);
});

step(
  'real Argo CD opens the repository with its key, and takes all over with no restart',
  async (lab) => {
    await lab.untilNodesReady();
    const before = await daemonPods(lab);
    expect(before).toHaveLength(4);
    const folder = path.join(lab.folder, 'argocd');
    const scripts = argoCdScripts(folder, lab.operator.kubeconfig);
    const hostKey = fs.readFileSync(`${lab.operator.hostKey}.pub`);
    fs.writeFileSync(`${folder}/ssh_known_hosts`, `${WORKER.address} ${hostKey}`);
    scripts.forEach((script) => lab.operator.start(script));

    await untilAllSynced();
    expect(await daemonPods(lab)).toEqual(before);
  },
);

step(
  "apply leaves an add-on's change to Argo CD, and takes the first boot's files away",
  async (lab) => {
    const word = async () => (await lab.get('-n', 'network', 'bridge', 'cni0')).spec.word;
    describe({ initialized: true }, { word: 'second' });
    expect(await apply(lab, '--from previous/lab')).toMatch(/merge/i);
    expect(await word()).toBe('first');
    await lab.host('cp-1').sh(`test ! -e ${HOST_PATH.bootstrapFolder}`);

    await merge(lab);
    await untilAllSynced();
    expect(await word()).toBe('second');
    await expectInSync(lab);
  },
);

step('with self-heal on, a minor upgrade by apply and merge ends in sync', async (lab) => {
  const proxyImage = async () =>
    (await lab.get('-n', 'kube-system', 'daemonset', 'kube-proxy')).spec.template.spec.containers[0]
      .image;
  const lastSync = async () =>
    (await applications.refreshed('lab-bootstrap')).status.operationState.startedAt;
  const before = await lastSync();

  describe({ initialized: true, kubernetesVersion: NEW }, { word: 'second' });
  expect(await apply(lab)).toMatch(/merge/i);
  // Neither kubeadm nor apply has written anything that Argo CD had to revert.
  await untilAllSynced();
  expect(await lastSync()).toBe(before);
  expect(await proxyImage()).toContain(OLD);
  expect(await problems(lab)).toEqual(['behind null']);

  await merge(lab);
  await untilAllSynced();
  await apply(lab);
  expect(await proxyImage()).toContain(NEW);
  const { items } = await lab.get('nodes');
  expect(items.map(({ status }: any) => status.nodeInfo.kubeletVersion.slice(1, 7))).toEqual([
    NEW,
    NEW,
  ]);
  await expectInSync(lab);
});
