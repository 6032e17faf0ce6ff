// The quickest way to see that a release in KUBERNETES_BIN boots.
import { Deployment, LAB_VERSION, labSuite, startWeb, untilWebAnswers } from '../support/lab';

const NODE = { name: 'cp-1', address: '10.77.0.11' };

const step = labSuite('one-node', async (lab) => {
  const hosts = await lab.addHosts([{ ...NODE, role: 'control-plane' }]);
  const deployment = new Deployment(lab);
  deployment.describe({ controlPlane: [NODE] });
  await deployment.render();
  await deployment.bootstrap(hosts);
  await lab.fetchKubeconfig(NODE.name);
  await lab.untilNodesReady();
});

step(`the API server and the kubelet are ${LAB_VERSION}, and a Service answers`, async (lab) => {
  const { gitVersion } = JSON.parse(await lab.kubectl(['get', '--raw', '/version']));
  const { nodeInfo } = (await lab.get('node', NODE.name)).status;
  expect([gitVersion, nodeInfo.kubeletVersion]).toEqual([`v${LAB_VERSION}`, `v${LAB_VERSION}`]);
  await startWeb(lab);
  await untilWebAnswers(lab.host(NODE.name));
});
