// Add-ons in a cluster that `apply` creates, and the ways out when a chart cannot be installed.
import { HelmAddon, HelmOptions } from '../../src';
import { apply, APPLY, expectInSync, failing, problems } from '../lab/commands';
import { Deployment, labSuite } from '../support/lab';
import { SERVER, serveCharts } from '../support/lab/charts';

const NODE = { name: 'cp-1', address: '10.77.0.11', taints: [] };

let deployment: Deployment;
let helm: HelmOptions;

function describe(version: string, initialized = false): void {
  deployment.describe({ controlPlane: [NODE], helm, initialized }, (cluster) => {
    const network = { repo: SERVER, chart: 'lab-cni', version: '1.0.0', namespace: 'network' };
    new HelmAddon(cluster, 'network', { ...network, podNetwork: true });
    new HelmAddon(cluster, 'tools', {
      repo: SERVER,
      chart: 'argo-cd',
      version,
      namespace: 'tools',
    });
  });
}

const step = labSuite('add-on-remedies', async (lab) => {
  helm = await serveCharts(lab);
  await lab.addHosts([{ ...NODE, role: 'control-plane', cni: false }]);
  deployment = new Deployment(lab);
  describe('9.9.9');
  await deployment.cli('secrets', deployment.dist, '--out', deployment.secretsFile);
});

step('apply creates the cluster with its network, and says which chart is stuck', async (lab) => {
  expect(await failing(lab, `${APPLY} --timeout 30`)).toContain('could not install tools');
  await lab.fetchKubeconfig(NODE.name);
  await lab.untilNodesReady();
  expect(await problems(lab)).toContain('unfinished cp-1');
});

step('initialized is refused meanwhile, until one gives up as the message says', async (lab) => {
  describe('9.9.9', true);
  const refusal = await failing(lab, `${APPLY} --dry-run`);
  await lab.host(NODE.name).sh(/To give up on them, run "(.*?)"/s.exec(refusal)![1]);
  await apply(lab, '--dry-run');
});

step('with the description corrected, apply finishes the add-ons', async (lab) => {
  describe('1.0.0');
  await apply(lab);
  expect(await lab.kubectl(['-n', 'tools', 'logs', 'job/argocd-hook'])).toBe('the hook ran');
  await expectInSync(lab);
});
