import * as fs from 'node:fs';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import {
  Deployment,
  isReady,
  Lab,
  LabHost,
  labSuite,
  LOAD_BALANCER,
  startWeb,
  until,
  untilWebAnswers,
} from '../support/lab';
import { expectNoSecretToShow, expectSecondRunToChangeNothing } from './every-cluster';

const CONTROL_PLANE = [1, 2].map((n) => ({ name: `cp-${n}`, address: `10.77.0.1${n}` }));
const MEMBERS = [1, 2, 3].map((n) => ({ name: `etcd-${n}`, address: `10.77.0.2${n}` }));
const WORKER = { name: 'general-x7k2p', address: '10.77.0.31' };
const OPERATOR = '10.77.0.1';

let deployment: Deployment;

function describeCluster(mode: 'iptables' | 'nftables'): void {
  const props = {
    controlPlaneEndpoint: LOAD_BALANCER,
    controlPlane: CONTROL_PLANE,
    etcd: { members: MEMBERS, firewall: true },
    kubeProxy: { mode },
    monitoring: { sources: [OPERATOR] },
  };
  deployment.describe(props, (cluster) =>
    cluster.addNodePool('general', {
      labels: { 'example.com/pool': 'general' },
      kubelet: { config: { maxPods: 42 } },
    }),
  );
}

const step = labSuite('external-etcd', async (lab) => {
  deployment = new Deployment(lab);
  describeCluster('iptables');
  await deployment.render();
  const hosts = await lab.addHosts([
    ...CONTROL_PLANE.map((host) => ({ ...host, role: 'control-plane' as const })),
    ...MEMBERS.map((host) => ({ ...host, role: 'etcd' as const })),
    { ...WORKER, role: 'worker' },
  ]);
  await lab.startLoadBalancer(CONTROL_PLANE.map(({ address }) => address));
  await deployment.bootstrap(hosts, { [WORKER.name]: 'general' });
  await lab.fetchKubeconfig('cp-1');
});

function nodesOf(lab: Lab): LabHost[] {
  return lab.hosts.filter(({ role }) => role !== 'etcd');
}

/** Asks etcd's JSON gateway from a control plane, with the API server's certificate. */
async function askEtcd(lab: Lab, address: string, method: string): Promise<any> {
  const client = `${DEFAULT_PATH.pki}/apiserver-etcd-client`;
  const tls = `--cacert ${DEFAULT_PATH.pki}/etcd/ca.crt --cert ${client}.crt --key ${client}.key`;
  const url = `https://${address}:2379/v3/${method}`;
  return JSON.parse(await lab.host('cp-2').sh(`curl -sSf -m 20 ${tls} -d {} ${url}`));
}

async function untilProxiesServe(lab: Lab, mode: string): Promise<void> {
  for (const node of nodesOf(lab)) {
    const modeOf = () => node.sh('curl -sSf -m 5 http://127.0.0.1:10249/proxyMode');
    await until(`${node.name} is in ${mode} mode`, async () => (await modeOf()) === mode);
    // Otherwise the rules of the other mode could be what answers.
    await until(`${node.name} has only ${mode} rules for the Service`, async () => {
      const tables = { iptables: 'iptables-save -t nat', nftables: 'nft list table ip kube-proxy' };
      const serving = [];
      for (const [name, list] of Object.entries(tables)) {
        serving.push(...((await node.run(list)).stdout.includes('default/web') ? [name] : []));
      }
      return `${serving}` === mode;
    });
    await untilWebAnswers(node);
  }
}

step('two control planes behind HAProxy and a pool worker are Ready', async (lab) => {
  await lab.untilNodesReady();
  expect(await lab.kubectl(['config', 'view'])).toContain(`server: https://${LOAD_BALANCER}`);
  const { items } = await lab.get('nodes', '--selector=node-role.kubernetes.io/control-plane');
  expect(items.map((node: any) => node.metadata.name)).toEqual(['cp-1', 'cp-2']);
  await until('both API servers are ready', async () => {
    const pods = await lab.get('pods', '-n', 'kube-system', '--selector=component=kube-apiserver');
    return pods.items.filter(isReady).length === 2;
  });
});

step('etcd has three members, on hosts that are not nodes', async (lab) => {
  const { members } = await askEtcd(lab, MEMBERS[0].address, 'cluster/member/list');
  expect(members.map(({ name }: any) => name).sort()).toEqual(['etcd-1', 'etcd-2', 'etcd-3']);
  expect((await lab.get('pods', '-A', '--selector=component=etcd')).items).toEqual([]);
});

step("the pool's labels and kubelet settings are in effect, and only there", async (lab) => {
  const { items } = await lab.get('nodes');
  const facts = items.map(({ metadata, status }: any) => [
    metadata.name,
    metadata.labels['example.com/pool'],
    status.capacity.pods,
  ]);
  expect(facts).toEqual([
    ['cp-1', undefined, '110'],
    ['cp-2', undefined, '110'],
    [WORKER.name, 'general', '42'],
  ]);
});

step('a Service answers from every node in iptables mode', async (lab) => {
  await startWeb(lab);
  await untilProxiesServe(lab, 'iptables');
});

step('a change of mode rolls kube-proxy, and the Service answers in nftables mode', async (lab) => {
  describeCluster('nftables');
  await deployment.sync();
  await untilProxiesServe(lab, 'nftables');
});

step("a worker is shut out of etcd's ports, and a control plane of the peer port", async (lab) => {
  const connects = async (from: string, port: number) => {
    const connect = `timeout 3 bash -c ': </dev/tcp/${MEMBERS[0].address}/${port}'`;
    return (await lab.host(from).run(connect)).status === 0;
  };
  await until('a control plane reaches the client port', () => connects('cp-2', 2379));
  await until('a member reaches the peer port', () => connects('etcd-2', 2380));
  const shutOut = [
    connects(WORKER.name, 2379),
    connects(WORKER.name, 2380),
    connects(WORKER.name, 2381),
    connects('cp-2', 2380),
  ];
  expect(await Promise.all(shutOut)).toEqual([false, false, false, false]);
  // The host itself is in reach: a port that the firewall does not guard refuses at once.
  const unguarded = await lab.host(WORKER.name).run(`: </dev/tcp/${MEMBERS[0].address}/2382`);
  expect(unguarded.stderr).toContain('Connection refused');
});

step('the stated source reads the metrics of etcd without a client certificate', async (lab) => {
  for (const { address } of MEMBERS) {
    const metrics = await lab.operator.sh(`curl -sSf -m 60 http://${address}:2381/metrics`);
    expect(metrics).toMatch(/^etcd_server_has_leader /m);
  }
  const proxyMetrics = `curl -sSf -m 60 http://${WORKER.address}:10249/metrics`;
  expect(await lab.operator.sh(proxyMetrics)).toMatch(/^kubeproxy_sync_proxy_rules/m);
});

step('a second run of every bootstrap script changes nothing', expectSecondRunToChangeNothing);

step('a member restarts by itself with renewed certificates', async (lab) => {
  const [member] = MEMBERS;
  const served = `{ openssl s_client -connect ${member.address}:2379 </dev/null || true; } | openssl x509`;
  const before = await lab.host(member.name).sh('pgrep -x etcd');
  const { dist, secretsFile } = deployment;
  await deployment.cli('secrets', dist, '--out', secretsFile, '--renew-certificates');
  await deployment.render();
  await lab.host(member.name).updateTree(deployment.tree(member.name));

  await until(
    'etcd has restarted',
    async () => (await lab.host(member.name).sh('pgrep -x etcd')) !== before,
  );
  await until('it is healthy', () =>
    lab.host(member.name).sh('curl -sSf http://127.0.0.1:2381/health'),
  );
  const renewed = fs.readFileSync(
    `${deployment.tree(member.name)}${DEFAULT_PATH.pki}/etcd/server.crt`,
    'utf8',
  );
  expect(await lab.host('cp-1').sh(served)).toBe(renewed.trim());
});

step('no secret shows in dist, output or logs', (lab) => expectNoSecretToShow(lab, deployment));

step(
  "writes go on through both API servers after the etcd leader's host is killed",
  async (lab) => {
    const leader = await until('etcd has a leader', async () => {
      for (const member of MEMBERS) {
        const status = await askEtcd(lab, member.address, 'maintenance/status');
        if (status.leader === status.header.member_id) {
          return member.name;
        }
      }
      return false;
    });
    const before = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'before' } };
    await until('the API takes a write', () => lab.apply(before));
    await lab.killHost(`${leader}`);

    let written = 0;
    for (const { name, address } of CONTROL_PLANE) {
      const server = [`--server=https://${address}:6443`, '--request-timeout=20s'];
      // In a row, since an API server takes turns among its members.
      await until(`${name} takes three writes in a row`, async () => {
        for (let count = 0; count < 3; count++) {
          await lab.kubectl([...server, 'create', 'configmap', `after-${++written}`]);
        }
      });
    }
    const { items } = await until('old and new writes can be read', () =>
      lab.get('configmaps', 'before', `after-${written}`),
    );
    expect(items).toHaveLength(2);
  },
);
