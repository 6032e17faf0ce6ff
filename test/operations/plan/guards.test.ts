import { spawnSync } from 'node:child_process';
import { Calico, Flannel, HostFile } from '../../../src';
import { asText } from '../../../src/operations/plan/format/text';
import { scriptOf } from '../../../src/operations/plan/format/wording';
import {
  commandsOn,
  cp,
  Description,
  inOrder,
  members,
  outline,
  planOf,
  PrintedPlan,
  worker,
} from './support';

const keys = (...names: string[]) => ({ security: { encryption: { keys: names } } });

describe('a drain comes first', () => {
  test.each<[string, Description, string]>([
    [
      'for another containerd',
      { hosts: { containerdPackage: 'containerd.io=2.3.1-1' } },
      'flock -o /run/cdk8s-kubeadm.busy /usr/local/sbin/install-kubernetes.sh 2>&1 | tee -p',
    ],
    [
      "for the CPU manager's policy",
      { kubelet: { config: { cpuManagerPolicy: 'static', reservedSystemCPUs: '0' } } },
      'systemctl stop kubelet\n  rm -f /var/lib/kubelet/cpu_manager_state',
    ],
  ])('%s', (_, change, command) => {
    const commands = commandsOn(planOf({}, change), 'w-1');
    expect(commands).toMatch(inOrder('kubectl drain w-1', command, 'kubectl uncordon w-1'));
    expect(commands).not.toMatch(/kubeadm upgrade node($|')|kubeletVersion/m);
  });

  test('but not for another package', () => {
    expect(commandsOn(planOf({}, { hosts: { extraPackages: ['jq'] } }), 'w-1')).not.toContain(
      'drain',
    );
  });
});

describe('a file that the description no longer provides', () => {
  const deleted = (plan: PrintedPlan) =>
    plan.steps.flatMap(({ actions }) =>
      actions.flatMap((action) => (action.type === 'remove-files' ? action.paths : [])),
    );

  test.each([
    [{ configureContainerd: false }, 'config.toml'],
    [{ configureKernel: false }, 'sysctl.d'],
  ])('stays with hosts: %j', (hosts, name) => {
    const plan = planOf({}, { hosts });
    expect(deleted(plan)).toEqual([]);
    expect(plan.notes).toContainEqual(expect.stringContaining(name));
  });

  test("stays while etcd's manifest names it", () => {
    const files = (stem: string) => ({
      caFile: '/etc/kubernetes/pki/etcd/ca.crt',
      certFile: `/etc/kubernetes/pki/etcd/${stem}.crt`,
      keyFile: `/etc/kubernetes/pki/etcd/${stem}.key`,
    });
    const { etcd } = members(1, 2, 3);
    const own = { certificates: files('server'), peerCertificates: files('peer') };
    const apiServerCertificates = {
      ...files('server'),
      certFile: '/etc/kubernetes/pki/apiserver-etcd-client.crt',
      keyFile: '/etc/kubernetes/pki/apiserver-etcd-client.key',
    };
    const plan = planOf({ etcd }, { etcd: { ...etcd, ...own, apiServerCertificates } });
    expect(plan.refusals).toEqual([]);
    expect(deleted(plan).filter((path) => path.includes('/pki/'))).toEqual([]);
  });

  test('goes when nothing names it', () => {
    expect(deleted(planOf({ security: { audit: {} } }, { security: {} }))).toContain(
      '/etc/kubernetes/audit/policy.yaml',
    );
  });
});

test('no undo is offered once a key writes that the old files lack', () => {
  const wayBack = (before: Description) =>
    planOf(before, keys('key2', 'key1')).steps.find(({ restarts }) => restarts.length > 0)?.wayBack;
  expect(wayBack({ ...keys('key1'), controlPlane: [cp(1)] })).toMatch(/^There is none/);
  expect(wayBack(keys('key1', 'key2'))).toContain('undo.sh');
});

test('the keys are compared before a new control plane gets them', () => {
  const [first] = planOf(keys('key1'), { controlPlane: [1, 2, 3, 4].map(cp) }).steps;
  expect(first.actions.filter(({ type }) => type === 'compare-keys')).toHaveLength(3);
});

test('renamed workers take turns', () => {
  const workers = [1, 2].map((n) => ({ ...worker(n), name: `new-${n}` }));
  const hosts = planOf({}, { workers }).steps.map(({ host }) => host);
  expect(hosts.slice(-4)).toEqual(['w-1', 'new-1', 'w-2', 'new-2']);
});

test('a pool leaves only once its successor has a machine', () => {
  const pool = (name: string): Description => ({
    extend: (cluster) => cluster.addNodePool(name, { labels: { pool: name } }),
  });
  const [check, remove] = planOf(pool('a'), pool('b')).steps.slice(-2);
  expect([check.host, remove.host]).toEqual(['b', 'a']);
  const { status, stderr } = spawnSync('bash', ['-c', `ssh() { :; }; ${scriptOf(check)}`], {
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([1, 'No node belongs to the pool b.\n']);
});

test.each<[Description, Description, string]>([
  [
    { cni: new Flannel() },
    { cni: new Flannel({ backend: 'wireguard' }) },
    'from vxlan to wireguard',
  ],
  [{ cni: new Calico() }, { cni: undefined }, 'calico is no longer described'],
  [
    { controlPlaneEndpoint: '10.0.0.10:6443', kubeVip: { address: '10.0.0.10' } },
    { kubeVip: undefined },
    'still reaches the API at 10.0.0.10',
  ],
  [{}, { controlPlane: [cp(1), cp(2), cp(4)] }, 'Snapshots on cp-3 stay'],
  [{}, { extend: (cluster) => cluster.addNodePool('p') }, 'tokenTtl'],
  [{ controlPlane: [cp(1)] }, { kubernetesVersion: '1.33.5' }, 'emptyDir'],
])('a note warns (%#)', (before, change, text) => {
  expect(planOf(before, change).notes).toContainEqual(expect.stringContaining(text));
});

describe('with --apply-first', () => {
  test('a minor is one change', () => {
    const plan = planOf({}, { kubernetesVersion: '1.34.3' }, { applyFirst: true });
    expect(plan.refusals).toEqual([]);
    const held = planOf({}, { kubernetesVersion: '1.34.3', kubeProxy: { version: '1.33.4' } });
    // The first step names its own folder, and a step's subject is a host of that folder.
    const rest = ({ steps }: PrintedPlan) =>
      steps.slice(1).map((step) => ({ ...step, subject: undefined }));
    expect(rest(plan)).toEqual(rest(held));
    expect(asText([plan])).toContain('Merge once they are done');
  });

  test('kube-proxy still may not pass the API servers', () => {
    const plan = planOf({}, { kubeProxy: { version: '1.34.3' } }, { applyFirst: true });
    expect(plan.refusals).toMatchObject([{ id: 'kube-proxy-ahead' }]);
  });

  test('what waits for Argo CD comes last', () => {
    const change: Description = {
      kubeProxy: { mode: 'nftables' },
      workers: [worker(1), worker(3)],
    };
    expect(outline(planOf({}, change, { applyFirst: true })).at(-1)).toMatch(/^See kube-proxy/);
  });
});

test.each([
  ['an assignment', (word: string) => `API_TOKEN=${word}\n`],
  ['a field', (word: string) => `db:\n  password: ${word}\n`],
  ['a URL', (word: string) => `proxy https://user:${word}@proxy.example.com\n`],
  ['a long key', (word: string) => `${'Ab3'.repeat(14)}${word}\n`],
])('a secret in %s is masked', (_, content) => {
  const holding = (word: string): Description => ({
    extend: (cluster) =>
      new HostFile(cluster, 'file', { path: '/etc/agent.yaml', content: content(word) }),
  });
  const text = asText([planOf(holding('hunter1'), holding('hunter2'))]);
  expect(text).toContain('********');
  expect(text).not.toContain('hunter');
});

test('a restarting pod needs the files of earlier changes, but not those of the first boot', () => {
  const extraVolumes = [{ name: 'all', hostPath: '/etc/kubernetes', mountPath: '/all' }];
  const before = { initialized: false, security: { audit: {} }, apiServer: { extraVolumes } };
  const [first] = planOf(before, { apiServer: { extraVolumes, extraArgs: { v: '1' } } }).steps;
  const paths = first.actions.flatMap((action) =>
    action.type === 'require-files' ? action.paths : [],
  );
  expect(paths).toContain('/etc/kubernetes/audit/policy.yaml');
  expect(paths.filter((path) => path.includes('/bootstrap/'))).toEqual([]);
});
