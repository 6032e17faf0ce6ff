// A pool with tokens of its own, in a cluster that booted from user data.
import { apply, expectInSync, problems, statusOf } from '../lab/commands';
import { Deployment, Lab, labSuite, until } from '../support/lab';

const CONTROL_PLANE = { name: 'cp-1', address: '10.77.0.11' };
const SECRETS_COMMAND = 'cdk8s-kubeadm secrets dist/lab --out lab.secrets.yaml';
const TOKENS = [
  '-n',
  'kube-system',
  'secrets',
  '--field-selector=type=bootstrap.kubernetes.io/token',
];

let deployment: Deployment;

function describe(...joinTokens: string[]): void {
  deployment.describe({ controlPlane: [CONTROL_PLANE] }, (cluster) =>
    cluster.addNodePool('general', { labels: { pool: 'general' }, joinTokens }),
  );
}

/** Boots a machine from the files that were last rendered. */
async function addMachine(lab: Lab, n: number): Promise<void> {
  const name = `general-${n}`;
  const hosts = await lab.addHosts([{ name, address: `10.77.0.4${n}`, role: 'worker' }]);
  await deployment.bootstrap(hosts, { [name]: 'general' });
  await lab.untilNodesReady();
}

async function isAccepted(lab: Lab, name: string): Promise<boolean> {
  const spec = { token: deployment.secrets().poolTokens[`general.${name}`] };
  const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenReview', spec };
  const answer = await lab.kubectl(['create', '-f', '-', '-o', 'json'], JSON.stringify(review));
  return JSON.parse(answer).status.authenticated === true;
}

const step = labSuite('pool-token', async (lab) => {
  deployment = new Deployment(lab);
  describe('v1');
  await deployment.render();
  await deployment.bootstrap(await lab.addHosts([{ ...CONTROL_PLANE, role: 'control-plane' }]));
  await lab.fetchKubeconfig('cp-1');
  await lab.untilNodesReady();
});

step("a machine joins with the pool's token once the shared one is gone", async (lab) => {
  const [sharedId] = deployment.secrets().bootstrapToken.split('.');
  await lab.operator.sh(`kubectl -n kube-system delete secret bootstrap-token-${sharedId}`);
  await addMachine(lab, 1);

  expect(await statusOf(lab)).toMatchObject({
    problems: [],
    pools: [{ name: 'general', machines: 1, canJoin: true, token: 'general.v1' }],
  });
});

step('apply publishes a token that is gone, and not the shared one', async (lab) => {
  await lab.kubectl(['delete', ...TOKENS]);
  expect(await problems(lab)).toEqual(['pool-token general']);
  expect(await apply(lab)).toContain('publish general.v1');

  expect((await lab.get(...TOKENS)).items).toHaveLength(1);
  await until('v1 is accepted', () => isAccepted(lab, 'v1'));
});

step('during a rotation the old token works, and a machine joins with the new one', async (lab) => {
  describe('v2', 'v1');
  await lab.operator.sh(`${SECRETS_COMMAND} --add-pool-token general.v2`);
  expect(await apply(lab)).toContain('publish general.v2');
  await deployment.render();
  await addMachine(lab, 2);

  expect(await isAccepted(lab, 'v1')).toBe(true);
});

step('a token that leaves the list is revoked, and its machines stay', async (lab) => {
  describe('v2');
  expect(await problems(lab)).toContain('unrevoked-token null');
  expect(await apply(lab)).toContain('revoke general.v1');

  await until('v1 is refused', async () => !(await isAccepted(lab, 'v1')));
  expect(await isAccepted(lab, 'v2')).toBe(true);
  await lab.untilNodesReady();
  await expectInSync(lab);
});
