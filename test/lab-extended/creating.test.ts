// `apply` creates a cluster with an external etcd, in spite of mistakes and interruptions.
import { HOST_PATH } from '../../src/model/host-paths';
import { apply, APPLY, applyUntil, expectInSync, failing, SECRETS } from '../lab/commands';
import { memberNames } from '../lab/operations';
import { Deployment, LabClusterProps, labSuite, LOAD_BALANCER } from '../support/lab';

const CONTROL_PLANE = [1, 2].map((n) => ({ name: `cp-${n}`, address: `10.77.0.1${n}` }));
const MEMBERS = [1, 2, 3].map((n) => ({ name: `etcd-${n}`, address: `10.77.0.2${n}` }));
const asMember = (host: (typeof MEMBERS)[0]) => ({ ...host, role: 'etcd' as const });

let deployment: Deployment;

function describe(change: Partial<LabClusterProps> = {}): void {
  deployment.describe({
    controlPlaneEndpoint: LOAD_BALANCER,
    controlPlane: CONTROL_PLANE,
    etcd: { members: MEMBERS, firewall: true },
    ...change,
  });
}

const step = labSuite('creating', async (lab) => {
  deployment = new Deployment(lab);
  describe();
  await deployment.cli('secrets', deployment.dist, '--out', deployment.secretsFile);
  await lab.addHosts([
    ...CONTROL_PLANE.map((host) => ({ ...host, role: 'control-plane' as const })),
    ...MEMBERS.slice(0, 2).map(asMember),
  ]);
  await lab.startLoadBalancer(CONTROL_PLANE.map(({ address }) => address));
});

step('a silent host, swapped addresses and --dry-run change nothing', async (lab) => {
  expect(await failing(lab, APPLY, 2)).toContain('etcd-3 (10.77.0.23) does not answer');
  await lab.addHosts([asMember(MEMBERS[2])]);

  const [first, second] = CONTROL_PLANE;
  describe({
    controlPlane: [
      { ...first, address: second.address },
      { ...second, address: first.address },
    ],
  });
  expect(await failing(lab, APPLY)).toContain('cp-1 (10.77.0.12) calls itself cp-2');

  describe();
  expect(await apply(lab, '--dry-run')).toContain('creates a new, empty one');
  for (const host of lab.hosts) {
    await host.sh(`[[ ! -e ${HOST_PATH.record} && ! -e ${HOST_PATH.bootstrapScript} ]]`);
  }
});

step('a creation that is killed during init and during a join finishes', async (lab) => {
  await (await applyUntil(lab, /cp-1: \[control-plane\]/)).kill();
  await (await applyUntil(lab, /cp-2: \[certs\]/)).kill();
  await apply(lab);

  await lab.fetchKubeconfig('cp-2');
  await lab.untilNodesReady();
  await expectInSync(lab, SECRETS);
});

step("a member that takes an old one's address stays when the run is repeated", async (lab) => {
  const successor = { name: 'etcd-4', address: MEMBERS[2].address };
  await lab.killHost('etcd-3');
  await lab.addHosts([asMember(successor)]);
  describe({ etcd: { members: [...MEMBERS.slice(0, 2), successor], firewall: true } });
  await (await applyUntil(lab, /> promote[^]*: > /)).kill();
  await apply(lab);

  expect(await memberNames(lab.host('etcd-4'))).toEqual(['etcd-1', 'etcd-2', 'etcd-4']);
  await expectInSync(lab, SECRETS);
});
