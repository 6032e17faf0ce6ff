// The safe routes that hold a version back, on a cluster with a cloud and an external etcd.
import { JsonPatch } from 'cdk8s';
import { AwsCloud, Cluster } from '../../src';
import { ETCD_MANIFEST } from '../../src/model/host-paths';
import { apply, APPLY, expectInSync, failing, RESTORE, SECRETS } from '../lab/commands';
import {
  carryOut,
  configMapNames,
  installFromLab,
  plan,
  processes,
  QUICK_STOP,
} from '../lab/operations';
import { Deployment, Lab, LabClusterProps, labSuite, until } from '../support/lab';

const [OLD, NEW] = ['1.32.3', '1.33.4'];
const CONTROL_PLANE = {
  name: 'cp-1',
  address: '10.77.0.11',
  providerId: 'aws:///eu-west-1a/i-0123',
};
const MEMBER = { name: 'etcd-1', address: '10.77.0.21' };
const UNINITIALIZED = 'node.cloudprovider.kubernetes.io/uninitialized';

let deployment: Deployment;
let props: LabClusterProps = {
  kubernetesVersion: OLD,
  controlPlane: [CONTROL_PLANE],
  apiServer: { extraArgs: QUICK_STOP },
  etcd: { members: [MEMBER] },
  cloud: new AwsCloud(),
};

function describe(change: Partial<LabClusterProps> = {}, keeps = true): void {
  const changed = { ...props, ...change };
  props = keeps ? changed : props;
  deployment.describe(changed, (cluster) => {
    installFromLab(cluster);
    if (changed.etcd?.version?.startsWith('3.6.')) {
      dropFlagsOf36(cluster);
    }
  });
}

/** Debian's etcd 3.5 stands in for every release, and does not know these. */
function dropFlagsOf36(cluster: Cluster): void {
  const path = '/spec/containers/0/command/18';
  for (const flag of [
    '--feature-gates=InitialCorruptCheck=true',
    '--watch-progress-notify-interval=5s',
  ]) {
    cluster.etcd!.pod(MEMBER.name).addJsonPatch(JsonPatch.test(path, flag), JsonPatch.remove(path));
  }
}

/** What the cloud's controller would do. Its image is not there, so nothing asks a cloud. */
function initializeNodes(lab: Lab): Promise<unknown> {
  return until('the node is initialized', () =>
    lab.kubectl(['taint', 'nodes', '--all', `${UNINITIALIZED}-`]),
  );
}

async function controllerImage(lab: Lab): Promise<string> {
  const { spec } = await lab.get('daemonset', 'aws-cloud-controller-manager', '-n', 'kube-system');
  return spec.template.spec.containers[0].image;
}

const step = labSuite('pinned', async (lab) => {
  deployment = new Deployment(lab);
  describe();
  await deployment.render();
  const hosts = await lab.addHosts([
    { ...CONTROL_PLANE, role: 'control-plane', version: OLD },
    { ...MEMBER, role: 'etcd', version: OLD },
  ]);
  await Promise.all(hosts.map((host) => host.pullImages(NEW)));
  await deployment.bootstrap(hosts);
  await lab.fetchKubeconfig('cp-1');
  await initializeNodes(lab);
  await lab.untilNodesReady();
});

step("the cloud's controller is held back for an upgrade, and then follows", async (lab) => {
  describe({ kubernetesVersion: NEW, kubeProxy: { version: OLD } }, false);
  expect(await failing(lab, 'cdk8s-kubeadm plan previous dist')).toContain(
    `Set cloudControllerManager.version to "${OLD}"`,
  );

  describe();
  const held = { version: OLD };
  describe({ kubernetesVersion: NEW, kubeProxy: held, cloudControllerManager: held });
  await deployment.sync();
  await carryOut(lab, await plan(lab));
  expect(JSON.parse(await lab.kubectl(['get', '--raw', '/version'])).minor).toBe('33');
  expect(await controllerImage(lab)).toContain(':v1.32.');

  describe({ kubeProxy: undefined, cloudControllerManager: undefined });
  await deployment.sync();
  await carryOut(lab, await plan(lab));
  expect(await controllerImage(lab)).toContain(':v1.33.');
});

step('a restore registers the Node of a new machine afresh, for the cloud to find', async (lab) => {
  const before = await lab.get('node', 'cp-1');
  await lab.kubectl(['create', 'configmap', 'earlier']);
  await lab.operator.sh('cdk8s-kubeadm secrets dist/lab --out lab.secrets.yaml --fetch-keys');
  await lab.killHost('cp-1');
  await lab.addHosts([{ ...CONTROL_PLANE, role: 'control-plane', version: NEW }]);
  await lab.operator.sh(RESTORE);

  const after = await lab.get('node', 'cp-1');
  expect(after.metadata.uid).not.toBe(before.metadata.uid);
  expect(after.metadata.labels).toEqual(before.metadata.labels);
  expect(after.spec.taints.map(({ key }: any) => key)).toContain(UNINITIALIZED);
  await initializeNodes(lab);
  expect(await configMapNames(lab)).toContain('earlier');
  await expectInSync(lab, SECRETS);
});

step('etcd reaches its next minor through the patch between, and is kept there', async (lab) => {
  const member = lab.host(MEMBER.name);
  for (const tag of ['3.5.32-0', '3.6.4-0']) {
    await member.loadImage('etcd', `registry.k8s.io/etcd:${tag}`);
  }
  const expectRefused = async (version: string | undefined, route: string) => {
    describe({ etcd: { members: [MEMBER], version } }, false);
    expect(await failing(lab, APPLY)).toContain(route);
  };
  const moveTo = async (version: string) => {
    describe({ etcd: { members: [MEMBER], version } });
    const before = await processes(lab, 'etcd');
    await apply(lab);
    expect(await member.sh(`cat ${ETCD_MANIFEST}`)).toContain(`etcd:${version}-0`);
    expect(await processes(lab, 'etcd')).not.toEqual(before);
  };

  await expectRefused('3.7.0', 'Set etcd.version to a release of 3.5 or 3.6');
  await expectRefused('3.6.4', 'only sets etcd.version to "3.5.32"');
  await moveTo('3.5.32');
  await moveTo('3.6.4');
  await expectRefused(undefined, 'Set etcd.version to a release of 3.6 or 3.7');
  describe();

  expect(await configMapNames(lab)).toContain('earlier');
  await expectInSync(lab, SECRETS);
});
