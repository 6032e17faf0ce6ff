import { Cilium, Cluster, HostFile, KubeletCloudDropIn } from '../../../src';
import {
  commandsOn,
  cp,
  Description,
  inOrder,
  member,
  members,
  outline,
  planOf,
  worker,
} from './support';

const CONTROL_PLANES = ['cp-1', 'cp-2', 'cp-3'];
const onEach = (hosts: string[], action: string) => hosts.map((host) => `${host}: ${action}`);
const file = (path: string, content: string, hosts: string[]) => (cluster: Cluster) =>
  new HostFile(cluster, 'file', { path, content, hosts });
const pool = (options: object, other?: object): Description => ({
  extend: (cluster) => [
    cluster.addNodePool('a', options),
    other && cluster.addNodePool('b', other),
  ],
});

describe('the control plane', () => {
  test('a flag is uploaded, and restarts only its own pod, on one host after the other', () => {
    const plan = planOf({}, { scheduler: { extraArgs: { v: '4' } } });
    expect(plan.changes).toEqual([
      {
        subject: 'ClusterConfiguration',
        hosts: CONTROL_PLANES,
        field: 'scheduler.extraArgs[v]',
        kind: 'added',
        after: '4',
      },
    ]);
    expect(outline(plan)).toEqual([
      'cp-1: Upload kubeadm-config',
      ...onEach(CONTROL_PLANES, 'Restart kube-scheduler'),
    ]);
    expect(commandsOn(plan, 'cp-2')).toMatch(
      inOrder(
        'phases/cluster.yaml',
        'old=$(pgrep',
        'control-plane scheduler',
        '--pid=$old',
        ':10259/healthz',
      ),
    );
  });

  test("a flag's file restarts the API server, and needs no upload", () => {
    const withPolicy = (content: string): Description => ({
      apiServer: { extraVolumes: [{ name: 'own', hostPath: '/etc/own' }] },
      extend: file('/etc/own/tokens.csv', content, CONTROL_PLANES),
    });
    const plan = planOf(withPolicy('a\n'), withPolicy('b\n'));
    expect(outline(plan)).toEqual(onEach(CONTROL_PLANES, 'Restart kube-apiserver'));
    expect(commandsOn(plan, 'cp-2')).toMatch(
      inOrder(
        './etc/own/tokens.csv',
        'kill $old',
        'https://10.0.0.12:6443 get --raw /readyz',
        'sleep 30',
      ),
    );
    expect(plan.notUnderstood).toEqual([]);
  });

  test('a new SAN reissues the certificate', () => {
    const plan = planOf({}, { apiServer: { certSans: ['new.example.com'] } });
    expect(commandsOn(plan, 'cp-3')).toMatch(
      inOrder(
        'pki/apiserver.key',
        'undo.sh',
        'rm -f /etc/kubernetes/pki/apiserver.crt',
        'certs apiserver',
        '/readyz',
      ),
    );
  });

  test("one host's patch touches that host alone", () => {
    const patches = [
      { target: 'kube-apiserver' as const, patch: { metadata: { labels: { a: 'b' } } } },
    ];
    const plan = planOf({}, { controlPlane: [cp(1), { ...cp(2), kubeadm: { patches } }, cp(3)] });
    expect(outline(plan)).toEqual(['cp-2: Restart kube-apiserver']);
  });

  test("kube-vip's manifest is copied on its own, and the new pod is waited for", () => {
    const base = { controlPlaneEndpoint: undefined, kubeVip: { address: '10.0.0.10' } };
    const plan = planOf(base, { kubeVip: { address: '10.0.0.10', interfaceName: 'eth1' } });
    expect(outline(plan)).toEqual(onEach(CONTROL_PLANES, 'Restart kube-vip'));
    expect(commandsOn(plan, 'cp-2')).toMatch(
      inOrder('uid=', './etc/kubernetes/manifests/kube-vip.yaml |', 'wait'),
    );
  });

  test('marking a cluster initialized restarts nothing, and leaves kubeadm its CAs', () => {
    const plan = planOf({ initialized: false }, { initialized: true });
    expect(outline(plan)).toEqual(['cp-1: Update the files']);
    expect(commandsOn(plan, 'cp-1')).toMatch(
      inOrder('./etc/kubernetes/kubeadm.yaml', 'rm -rf /etc/kubernetes/bootstrap'),
    );
    expect(commandsOn(plan, 'cp-1')).not.toContain('pki');

    const external = planOf({ initialized: false, ...members(1, 2, 3) }, { initialized: true });
    expect(outline(external)).toEqual(['cp-1: Update the files']);
    expect([...plan.notUnderstood, ...external.notUnderstood]).toEqual([]);
  });
});

describe('kubelets and hosts', () => {
  test('a shared setting skips the node that overrides it', () => {
    const own = { ...worker(2), kubelet: { config: { maxPods: 9 } } };
    const plan = planOf({ workers: [worker(1), own] }, { kubelet: { config: { maxPods: 50 } } });
    expect(outline(plan)).toEqual([
      'cp-1: Upload kubelet-config',
      ...onEach([...CONTROL_PLANES, 'w-1'], 'Reconfigure the kubelet'),
    ]);
  });

  test("a node's own setting is applied as a patch, and taken away again", () => {
    const own = { workers: [worker(1), { ...worker(2), kubelet: { config: { maxPods: 9 } } }] };
    expect(commandsOn(planOf({}, own), 'w-2')).toMatch(
      inOrder(
        'kubeletconfiguration+merge.yaml',
        'kubelet-config --patches /etc/kubernetes/patches',
        'restart kubelet',
      ),
    );
    const back = commandsOn(planOf(own, { workers: [worker(1), worker(2)] }), 'w-2');
    expect(back).toMatch(inOrder('rm -rf /etc/kubernetes/patches/', 'phase kubelet-config\n'));
  });

  test('labels and taints go through the API, and restart nothing', () => {
    const node = (labels: Record<string, string>, key: string) => ({
      workers: [
        { ...worker(1), labels, taints: [{ key, value: 'v', effect: 'NoSchedule' as const }] },
      ],
    });
    const plan = planOf(node({ a: '1', b: '2' }, 'old'), node({ a: '3' }, 'new'));
    expect(commandsOn(plan, 'w-1')).toMatch(
      inOrder('new=v:NoSchedule', 'old:NoSchedule-', 'label node w-1 --overwrite a=3 b-'),
    );
    expect(plan.steps.flatMap(({ restarts }) => restarts)).toEqual([]);
  });

  test("containerd's config restarts it, and a registry mirror restarts nothing", () => {
    const plan = planOf({}, { hosts: { containerdConfig: { oom_score: -999 } } });
    expect(plan.steps.slice(1).map(({ restarts }) => restarts)).toEqual(
      Array(5).fill(['containerd']),
    );
    expect(plan.changes).toMatchObject([
      { subject: '/etc/containerd/config.toml', lines: ['+oom_score = -999'] },
    ]);
    const mirror = planOf(
      {},
      { hosts: { registryMirrors: { 'docker.io': 'https://m.example.com' } } },
    );
    expect(mirror.steps.find(({ host }) => host === 'w-1')?.actions).toMatchObject([
      { type: 'save-files' },
      { type: 'copy-files', files: [{ path: expect.stringMatching(/hosts\.toml$/) }] },
      { type: 'accept-files' },
    ]);
    expect(mirror.notUnderstood).toEqual([]);
  });

  test('a timer that leaves is stopped before its files go', () => {
    const plan = planOf({ etcd: { snapshots: {} } }, { etcd: {} });
    expect(commandsOn(plan, 'cp-1')).toMatch(
      inOrder('disable --now etcd-snapshot.timer', 'rm -rf', 'daemon-reload'),
    );
  });

  test("kube-proxy's unit is removed by the script, which also clears its rules", () => {
    const plan = planOf({ kubeProxyService: {} }, { kubeProxyService: { present: false } });
    const commands = commandsOn(plan, 'w-1');
    expect(commands).toMatch(inOrder('10.0.1.1 /usr/local/sbin/bootstrap-node.sh', 'rm -rf'));
    expect(commands.split('10.0.1.1 /usr/local/sbin/bootstrap-node.sh')).toHaveLength(2);
  });

  test('the drop-in for a cloud restarts the kubelets that get it', () => {
    const plan = planOf(
      {},
      { extend: (c) => new KubeletCloudDropIn(c, 'cloud', { hosts: ['w-2'] }) },
    );
    expect(plan.steps.slice(1)).toMatchObject([{ host: 'w-2', restarts: ['kubelet'] }]);
  });

  test('a file that nothing known reads is copied, and shown as not understood', () => {
    const plan = planOf({}, { extend: file('/etc/motd', 'hello', ['w-1']) });
    expect(outline(plan)).toEqual(['w-1: Update the files']);
    expect(plan.notUnderstood).toMatchObject([{ subject: '/etc/motd', hosts: ['w-1'] }]);
  });

  test('a setting of kubeadm that the plan does not know is uploaded, and shown as such', () => {
    const plan = planOf({}, { clusterConfig: { featureGates: { NodeLocalCRISocket: true } } });
    expect(plan.notUnderstood).toMatchObject([
      { subject: 'ClusterConfiguration featureGates.NodeLocalCRISocket' },
    ]);
    expect(outline(plan)[0]).toBe('cp-1: Upload kubeadm-config');
  });
});

describe('pools', () => {
  const changed = { kubelet: { config: { maxPods: 9 } } };

  test("a pool's machines are found by its labels, without those of a narrower pool", () => {
    const labels = { tier: 'web' };
    const other = { labels: { ...labels, gpu: 'yes' } };
    const plan = planOf(pool({ labels }, other), pool({ labels, ...changed }, other));
    expect(outline(plan)).toEqual(['a: Reconfigure the kubelet, one machine at a time']);
    expect(commandsOn(plan, 'a')).toMatch(
      inOrder(
        "-l 'tier=web,!node-role.kubernetes.io/control-plane,gpu!=yes' -o",
        'for node',
        'root@"$address"',
        'done',
      ),
    );
    expect(plan.notes.join()).toContain('user data');
  });

  test('a pool without labels leaves the named workers out', () => {
    expect(commandsOn(planOf(pool({}), pool(changed)), 'a')).toContain(
      'metadata.name!=w-1,metadata.name!=w-2',
    );
  });

  test('where two pools look alike, the step asks and does not guess', () => {
    const commands = commandsOn(planOf(pool({}, {}), pool(changed, {})), 'a');
    expect(commands).toContain('nodes=${POOL_a:?');
  });
});

describe('adding and removing', () => {
  test('a new worker joins before an old one leaves', () => {
    const plan = planOf({}, { workers: [worker(1), worker(3)] });
    expect(outline(plan)).toEqual([
      'cp-1: Publish the bootstrap token',
      'w-3: Join the new worker',
      'w-2: Remove the node',
    ]);
    expect(commandsOn(plan, null)).toMatch(inOrder('--renew-token', 'render'));
    expect(commandsOn(plan, 'w-2')).toMatch(
      inOrder('drain w-2', 'kubeadm reset', 'delete node w-2'),
    );
  });

  test('a worker with a new address is another machine, and the old one leaves first', () => {
    const plan = planOf({}, { workers: [worker(1), { ...worker(2), address: '10.0.1.9' }] });
    expect(commandsOn(plan, 'w-2')).toMatch(
      inOrder('root@10.0.1.2', 'kubeadm reset', 'root@10.0.1.9'),
    );
  });

  test('stating the address of a node for the first time does not replace it', () => {
    const plan = planOf({ workers: [{ name: 'w-1' }] }, { workers: [worker(1)] });
    expect(outline(plan)).toEqual(['w-1: Reconfigure the kubelet']);
  });

  test.each([
    ['another name', [cp(4), cp(2), cp(3)], [], 'cp-4'],
    ['its own name', [cp(1), cp(2), cp(3)], ['cp-1'], 'cp-1'],
  ])(
    'the first control plane is replaced under %s, from one that stays',
    (_, controlPlane, replace, name) => {
      const plan = planOf({ initialized: false }, { initialized: true, controlPlane }, { replace });
      expect(outline(plan)).toEqual([
        'cp-2: Take a snapshot of etcd',
        'cp-1: Remove the node and its etcd member',
        'cp-2: Publish the bootstrap token and, for two hours, the certificates',
        `${name}: Join the new control plane`,
      ]);
      expect(commandsOn(plan, 'cp-1')).toContain('kubectl() { ssh -n root@10.0.0.12 ');
    },
  );
});

describe('external etcd', () => {
  const guarded = (...numbers: number[]) => ({
    etcd: { members: numbers.map(member), firewall: true },
  });

  test('a member is replaced without a restart of the others', () => {
    const plan = planOf(guarded(1, 2, 3), guarded(2, 3, 4));
    expect(outline(plan)).toEqual([
      'etcd-2: Take a snapshot of etcd',
      'etcd-1: Remove the etcd member',
      ...onEach(['etcd-2', 'etcd-3'], 'Load the new firewall rules'),
      'etcd-4: Add the etcd member as a learner, and promote it',
      // Each member's watcher has a delay that follows from its place in the list.
      ...onEach(['etcd-2', 'etcd-3'], 'Update the files'),
      'cp-1: Upload kubeadm-config',
      ...onEach(CONTROL_PLANES, 'Restart kube-apiserver'),
    ]);
    expect(commandsOn(plan, 'etcd-3')).not.toContain('etcd.yaml');
    expect(commandsOn(plan, 'etcd-4')).toMatch(
      inOrder('--learner', 'bootstrap-node.sh', 'promote'),
    );
    expect(commandsOn(plan, 'etcd-4')).not.toContain('sed');
  });

  test('each of two new members starts with the list of its own moment', () => {
    const plan = planOf(members(1, 2, 3), members(1, 2, 3, 4, 5));
    expect(commandsOn(plan, 'etcd-4')).toMatch(
      /--initial-cluster=etcd-1=\S*,etcd-4=https:\/\/10.0.0.24:2380\|/,
    );
    expect(commandsOn(plan, 'etcd-5')).not.toContain('sed');
  });

  test('a new member joins even when its files say that etcd is new', () => {
    const plan = planOf({ initialized: false, ...members(1, 2, 3) }, members(1, 2, 4));
    expect(commandsOn(plan, 'etcd-4')).toContain('--initial-cluster-state=existing');
  });

  test('a flag restarts one member at a time, each between two health checks', () => {
    const plan = planOf(members(1, 2, 3), { etcd: { ...members(1, 2, 3).etcd, latencyMs: 50 } });
    expect(outline(plan).slice(1)).toEqual(onEach(['etcd-1', 'etcd-2', 'etcd-3'], 'Restart etcd'));
    expect(commandsOn(plan, 'etcd-2')).toMatch(
      inOrder('etcd-care wait', 'old=', 'tar -C /', '--pid=$old', 'etcd-care wait'),
    );
  });
});

describe('moving the endpoint', () => {
  const move = { controlPlaneEndpoint: 'new.example.com:6443' };
  const withOldName = { ...move, apiServer: { certSans: ['api.example.com'] } };

  test.each<[string, Description, boolean, RegExp]>([
    ['after the merge', withOldName, false, /--apply-first/],
    ['without the old name', move, true, /Add api\.example\.com to apiServer\.certSans/],
    ['in an upgrade', { ...withOldName, kubernetesVersion: '1.33.5' }, true, /one after the other/],
  ])('is refused %s', (_, change, applyFirst, safeRoute) => {
    expect(planOf({}, change, { applyFirst })).toMatchObject({
      refusals: [{ id: 'endpoint', safeRoute: expect.stringMatching(safeRoute) }],
      steps: [],
    });
  });

  test("needs no SAN for a control plane's own address", () => {
    const plan = planOf({ controlPlaneEndpoint: '10.0.0.11:6443' }, move, { applyFirst: true });
    expect(plan.refusals).toEqual([]);
  });

  test('certificates come before kubeconfigs, and the publication before joins', () => {
    const grown = { controlPlane: [1, 2, 3, 4].map(cp), workers: [1, 2, 3].map(worker) };
    const plan = planOf({}, { ...withOldName, ...grown }, { applyFirst: true });
    const moving = (hosts: string[]) => onEach(hosts, 'Move to the new endpoint');
    expect(outline(plan).join('\n')).toMatch(
      inOrder(
        ...moving(CONTROL_PLANES),
        'cp-1: Publish the new endpoint',
        'cp-4: Join',
        ...moving(['w-1', 'w-2']),
        'w-3: Join',
      ),
    );
    const kubeconfigs = ['--server https://new.example.com:6443', 'sed -i', 'restart kubelet'];
    expect(commandsOn(plan, 'cp-2')).toMatch(inOrder('certs apiserver', '/readyz', ...kubeconfigs));
    expect(commandsOn(plan, 'w-1')).toMatch(inOrder(...kubeconfigs));
  });
});

describe("etcd's quota", () => {
  test('a full etcd takes no write, so it restarts and loses its alarm before the upload', () => {
    const plan = planOf({}, { etcd: { quotaBytes: 2 ** 32 } });
    expect(outline(plan)).toEqual([
      'cp-1: Take a snapshot of etcd',
      ...onEach(CONTROL_PLANES, 'Restart etcd'),
      "cp-1: Clear etcd's alarm, if it was full",
      'cp-1: Upload kubeadm-config',
    ]);
    expect(commandsOn(plan, 'cp-1')).toMatch(
      inOrder('etcd-care snapshot before-change', 'etcd local', 'alarm disarm', 'upload-config'),
    );
    // No member is healthy until then.
    expect(commandsOn(plan, 'cp-2')).not.toMatch(/etcd-care wait|endpoint health/);
  });

  test('external members lose the alarm once all have restarted', () => {
    const { etcd } = members(1, 2, 3);
    expect(outline(planOf({ etcd }, { etcd: { ...etcd, quotaBytes: 2 ** 32 } })).slice(1)).toEqual([
      ...onEach(['etcd-1', 'etcd-2', 'etcd-3'], 'Restart etcd'),
      "etcd-1: Clear etcd's alarm, if it was full",
    ]);
  });
});

describe('encryption keys', () => {
  const keys = (...names: string[]) => ({ security: { encryption: { keys: names } } });
  const roll = onEach(CONTROL_PLANES, 'Restart kube-apiserver');
  const snapshot = 'cp-1: Take a snapshot of etcd';

  test('a new key is added to the secrets, and only read', () => {
    const plan = planOf(keys('key1'), keys('key1', 'key2'));
    expect(outline(plan)).toEqual(roll);
    expect(commandsOn(plan, null)).toContain('--add-encryption-key key2');
  });

  test('once it writes everywhere, the data is re-encrypted', () => {
    const plan = planOf(keys('key1', 'key2'), keys('key2', 'key1'));
    expect(outline(plan)).toEqual([snapshot, ...roll, 'Re-encrypt secrets with the new key']);
    expect(plan.changes).toMatchObject([{ field: expect.stringContaining('keys (order)') }]);
  });

  test('before the old key goes, the data is re-encrypted', () => {
    const plan = planOf(keys('key2', 'key1'), keys('key2'));
    expect(outline(plan)).toEqual([
      snapshot,
      'Re-encrypt secrets before the old key is removed',
      ...roll,
    ]);
  });
});

describe('upgrades', () => {
  const minor = { kubernetesVersion: '1.34.3', kubeProxy: { version: '1.33.4' } };

  test('etcd moves first, then every API server, then the kubelets', () => {
    const { etcd } = members(1, 2, 3);
    const plan = planOf({ etcd: { ...etcd, version: '3.5.32' } }, { ...minor, etcd });
    expect(
      plan.steps.slice(2).map(({ host, restarts }) => `${host} ${restarts.slice(0, 3)}`),
    ).toEqual([
      ...['etcd-1', 'etcd-2', 'etcd-3'].map((host) => `${host} containerd,kubelet,etcd`),
      ...CONTROL_PLANES.map(
        (host) => `${host} kube-apiserver,kube-controller-manager,kube-scheduler`,
      ),
      ...CONTROL_PLANES.map((host) => `${host} containerd,kubelet,kube-apiserver`),
      ...['w-1', 'w-2'].map((host) => `${host} containerd,kubelet,the pods that the drain evicts`),
    ]);
    expect(commandsOn(plan, 'cp-1')).toMatch(
      inOrder('install-kubernetes.sh kubeadm', 'upload-config all', 'upgrade apply v1.34.3'),
    );
    expect(commandsOn(plan, 'w-1')).toMatch(
      inOrder(
        'upgrade node',
        'drain',
        'install-kubernetes.sh kubelet kubectl',
        'restart kubelet',
        'v1.34.3',
        'uncordon',
      ),
    );
    expect(plan.argoCd).toEqual([]);
    expect(plan.notUnderstood).toEqual([]);
  });

  test("a new minor's kubelet restarts the static pods, so the step sees them back", () => {
    const kubeletStep = planOf({}, minor).steps.filter(({ host }) => host === 'cp-2')[1];
    const commands = kubeletStep.commands.join('\n');
    expect(commands).toMatch(
      inOrder(
        'restart kubelet',
        'net etcd',
        'etcd-care wait',
        'net kube-apiserver',
        '/readyz',
        'sleep 30',
      ),
    );
    expect(commands).not.toContain('kubeadm-phase');
  });

  test('kubeadm is given the patches again', () => {
    const patches = [{ target: 'kubeletconfiguration' as const, patch: { maxPods: 9 } }];
    const plan = planOf({ kubeadm: { patches } }, minor);
    for (const host of ['cp-1', 'cp-2', 'w-1']) {
      expect(commandsOn(plan, host)).toMatch(/kubeadm upgrade (node|apply \S+ --yes) --patches /);
    }
  });

  test('a patch release may take kube-proxy along', () => {
    const plan = planOf({}, { kubernetesVersion: '1.33.5' });
    expect(plan.argoCd).toEqual([
      { object: 'DaemonSet kube-system/kube-proxy', action: 'update', rollsPods: true },
    ]);
    expect(commandsOn(plan, 'cp-1')).toContain('upgrade apply v1.33.5');
  });

  test("kubeadm's newer config format is no change of the flags", () => {
    const plan = planOf(
      { kubernetesVersion: '1.30.3', kubeProxy: { version: '1.30.3' } },
      { kubernetesVersion: '1.31.4' },
    );
    expect(plan.changes.filter(({ field }) => field?.includes('xtraArgs'))).toEqual([]);
    expect(plan.notUnderstood).toEqual([]);
  });

  test('where the user installs the packages, the step checks the version', () => {
    const plan = planOf({ hosts: { installPackages: false } }, minor);
    expect(commandsOn(plan, 'w-1')).toContain('install kubeadm 1.34.3 first');
  });
});

describe('add-ons', () => {
  test('what Argo CD does in full leaves no step, even on the init node', () => {
    const plan = planOf({ initialized: false }, { kubeProxy: { config: { oomScoreAdj: -900 } } });
    expect(plan.changes[0]).toMatchObject({ field: 'data.config.conf.oomScoreAdj', after: '-900' });
    expect(plan.argoCd.map(({ rollsPods }) => rollsPods)).toEqual([false, true]);
    expect(plan.steps).toEqual([]);
  });

  test.each([
    ['iptables', 'nftables', false],
    ['ipvs', 'iptables', true],
  ] as const)('from %s to %s, the rollout is waited for; cleaning up: %s', (from, to, cleansUp) => {
    const commands = commandsOn(
      planOf({ kubeProxy: { mode: from } }, { kubeProxy: { mode: to } }),
      null,
    );
    expect(commands).toMatch(inOrder(`mode: ${to}`, 'rollout status'));
    expect(commands.includes('--cleanup')).toBe(cleansUp);
  });

  test('pods that do not roll are replaced one by one', () => {
    const plan = planOf(
      { kubeProxy: { rollOnConfigChange: false } },
      { kubeProxy: { rollOnConfigChange: false, config: { oomScoreAdj: 1 } } },
    );
    expect(commandsOn(plan, null)).toMatch(inOrder('for pod', 'delete "$pod"', 'wait pod'));
  });

  test('Helm runs before the guarded kube-proxy is deleted', () => {
    const plan = planOf({ cni: new Cilium() }, { cni: new Cilium({ kubeProxyReplacement: true }) });
    expect(plan.argoCd.map(({ action }) => action)).toEqual(Array(4).fill('keep'));
    expect(commandsOn(plan, null)).toMatch(
      inOrder(
        'helm upgrade',
        'dist/prod/helm/cilium',
        'daemonset.apps/kube-proxy',
        'serviceaccount/',
      ),
    );
  });
});
