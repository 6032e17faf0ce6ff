import { Cluster, HostFile, HostFileProps, SystemdUnit, SystemdUnitProps } from '../../src';
import { HOST_PATH } from '../../src/model/host-paths';
import {
  carryOut,
  configMapNames,
  memberNames,
  plan,
  QUICK_STOP,
  restoreProcedure,
} from '../lab/operations';
import {
  Deployment,
  Lab,
  labSuite,
  LOAD_BALANCER,
  startWeb,
  until,
  untilWebAnswers,
} from '../support/lab';

const CONTROL_PLANES = [1, 2].map((n) => ({ name: `cp-${n}`, address: `10.77.0.1${n}` }));
const WORKER = { name: 'worker-1', address: '10.77.0.31' };
const [PKI, DATA] = ['/etc/own-pki', '/var/lib/own-etcd'];

const UNIT = {
  name: 'agent',
  content: `[Service]
EnvironmentFile=-/etc/default/agent
ExecStart=/bin/sh -c 'echo "said $$WORD" >/run/agent; exec sleep infinity'
[Install]
WantedBy=multi-user.target
`,
};
const saying = (word: string) => ({
  path: '/etc/default/agent',
  content: `WORD=${word}\n`,
  restarts: ['agent'],
  onChange: ['cat >>/run/changes <<END', "it's changed", 'END'],
});

let deployment: Deployment;

function describeWith(unit?: SystemdUnitProps, file?: HostFileProps): void {
  const props = {
    controlPlaneEndpoint: LOAD_BALANCER,
    controlPlane: CONTROL_PLANES,
    workers: [WORKER],
    apiServer: { extraArgs: QUICK_STOP },
    kubeProxy: {},
    security: { kubeletServingCertificates: true },
    clusterConfig: { certificatesDir: PKI, etcd: { local: { dataDir: DATA } } },
  };
  deployment.describe(props, (cluster: Cluster) => {
    if (unit) {
      new SystemdUnit(cluster, 'unit', { ...unit, roles: ['worker'] });
    }
    if (file) {
      new HostFile(cluster, 'file', { ...file, roles: ['worker'] });
    }
  });
}

async function changeTo(lab: Lab, unit?: SystemdUnitProps, file?: HostFileProps): Promise<void> {
  describeWith(unit, file);
  await carryOut(lab, await plan(lab));
}

const untilAgentSays = (lab: Lab, text: string) =>
  until(
    `the agent has ${text}`,
    async () => (await lab.host(WORKER.name).run('cat /run/agent')).stdout.trim() === text,
  );

const step = labSuite('escape-hatches', async (lab) => {
  deployment = new Deployment(lab);
  describeWith(UNIT, saying('one'));
  await deployment.render();
  const hosts = await lab.addHosts([
    ...CONTROL_PLANES.map((host) => ({ ...host, role: 'control-plane' as const })),
    { ...WORKER, role: 'worker' as const },
  ]);
  await lab.startLoadBalancer(CONTROL_PLANES.map(({ address }) => address));
  await deployment.bootstrap(hosts);
  await lab.fetchKubeconfig('cp-1');
  await lab.untilNodesReady();
});

step("with another certificatesDir, every node joins under the secrets file's CA", async (lab) => {
  for (const host of lab.hosts) {
    expect((await host.sh(`cat ${PKI}/ca.crt`)).trim()).toBe(
      deployment.secrets().ca.cluster.crt.trim(),
    );
  }
  await startWeb(lab);
  await untilWebAnswers(lab.host(WORKER.name));
  const health = ['get', '--raw', `/api/v1/nodes/${WORKER.name}/proxy/healthz`];
  await until('the API server and the kubelet trust each other', () => lab.kubectl(health));
});

step("with another dataDir, the README's restore brings the data back", async (lab) => {
  await lab.kubectl(['create', 'configmap', 'before']);
  await lab.host('cp-1').sh(`${HOST_PATH.etcdCare} snapshot`);
  await lab.kubectl(['create', 'configmap', 'after']);
  for (const commands of restoreProcedure(deployment)) {
    await lab.operator.sh(commands);
  }
  await until('the API answers', () => configMapNames(lab));
  expect((await configMapNames(lab)).filter((name) => /^(before|after)$/.test(name))).toEqual([
    'before',
  ]);
  expect(await memberNames(lab.host('cp-2'))).toEqual(['cp-1', 'cp-2']);
});

step("a user's unit runs from the first boot, and a second run leaves it alone", async (lab) => {
  const worker = lab.host(WORKER.name);
  await untilAgentSays(lab, 'said one');
  const state = 'systemctl show agent -p MainPID -p UnitFileState; cat /run/changes';
  const first = await worker.sh(state);
  expect(first).toMatch(/UnitFileState=enabled\nit's changed\s*$/);
  await worker.sh(HOST_PATH.bootstrapScript);
  expect(await worker.sh(state)).toBe(first);
});

step('plans change its file, remove that, remove the unit, and bring both back', async (lab) => {
  const worker = lab.host(WORKER.name);
  await changeTo(lab, UNIT, saying('two'));
  await untilAgentSays(lab, 'said two');
  await changeTo(lab, UNIT);
  await untilAgentSays(lab, 'said');
  await changeTo(lab);
  expect((await worker.run('systemctl is-active agent')).stdout.trim()).toBe('inactive');
  await changeTo(lab, UNIT, saying('two'));
  await untilAgentSays(lab, 'said two');
  expect((await worker.sh('grep -c changed /run/changes')).trim()).toBe('3');
});
