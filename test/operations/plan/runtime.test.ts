import { RECORD_FILE } from '../../../src/model/layout';
import {
  commandsOn,
  Description,
  filesOf,
  inOrder,
  members,
  planFiles,
  planOf,
  PrintedPlan,
} from './support';

const CRI_O = { kubeadm: { criSocket: 'unix:///var/run/crio/crio.sock' } };
const ON_CGROUP_V1: Description = {
  kubelet: { config: { failCgroupV1: false } },
  kubeadm: { ignorePreflightErrors: ['SystemVerification'] },
};
const INSTALL_ALL = 'install-kubernetes.sh 2>&1';

function upgrade(from: string, to: string, description: Description = {}): PrintedPlan {
  const before = { ...description, kubernetesVersion: from };
  const plan = planOf(before, { kubernetesVersion: to }, { applyFirst: true });
  expect(plan.refusals).toEqual([]);
  return plan;
}

/** The hosts that the first step checks so. */
function checked({ steps }: PrintedPlan, type: string): string[] {
  return steps[0].actions
    .flatMap((action) => (action.type === 'for-each-machine' ? action.actions : [action]))
    .flatMap((action) => (action.type === type && 'on' in action ? action.on.host : []))
    .sort();
}

test('the first step of an upgrade checks every kind of host', () => {
  const plan = upgrade('1.37.3', '1.38.0', {
    ...members(1),
    extend: (cluster) => cluster.addNodePool('pool'),
  });
  const all = ['cp-1', 'cp-2', 'cp-3', 'etcd-1', 'pool', 'w-1', 'w-2'];
  expect(checked(plan, 'require-cgroup-v2')).toEqual(all);
  expect(checked(plan, 'require-containerd')).toEqual(all);
});

test.each<[string, string, Description, boolean, boolean]>([
  ['1.33.4', '1.34.3', {}, false, false],
  ['1.34.3', '1.35.6', {}, true, false],
  ['1.34.3', '1.35.6', ON_CGROUP_V1, false, false],
  ['1.36.3', '1.36.7', {}, false, false],
  ['1.36.7', '1.37.3', {}, true, false],
  ['1.37.3', '1.38.0', CRI_O, true, false],
])('from %s to %s with %j, cgroups: %s, containerd: %s', (from, to, props, cgroups, runtime) => {
  const plan = upgrade(from, to, props);
  expect(checked(plan, 'require-cgroup-v2').includes('w-1')).toBe(cgroups);
  expect(checked(plan, 'require-containerd').includes('w-1')).toBe(runtime);
  expect(commandsOn(plan, 'w-1')).not.toContain(INSTALL_ALL);
});

test('a kubelet that is no longer told to accept cgroup v1 is checked', () => {
  const [before, after] = [ON_CGROUP_V1, {}].map((props) =>
    filesOf({ kubernetesVersion: '1.36.3', ...props }),
  );
  expect(checked(planFiles(before, after), 'require-cgroup-v2')).toContain('w-1');
});

test.each(['cp-1', 'w-1'])(
  'on %s, containerd moves after kubeadm and before the kubelet',
  (host) => {
    expect(commandsOn(upgrade('1.37.3', '1.38.0'), host)).toMatch(
      inOrder(
        'kubeadm upgrade',
        'ContainerRuntimeVersion',
        `drain ${host}`,
        INSTALL_ALL,
        'systemctl restart kubelet',
        `uncordon ${host}`,
      ),
    );
  },
);

test('a version that is no longer named moves nothing', () => {
  const plan = planOf({ hosts: { containerdVersion: '2.3.6' } }, { hosts: {} });
  expect(commandsOn(plan, 'w-1')).not.toMatch(new RegExp(`drain|${INSTALL_ALL}`));
});

test('a newer library moves nothing, though it knows of a floor', () => {
  const files = filesOf({ kubernetesVersion: '1.38.0' });
  const record = files[RECORD_FILE].replaceAll('containerd>=2.0', 'containerd');
  expect(record).not.toBe(files[RECORD_FILE]);
  expect(planFiles({ ...files, [RECORD_FILE]: record }, files).steps).toEqual([]);
});

test('ipset is installed for a move to IPVS, and not for a newer library', () => {
  const ipvs: Description = { kubeProxy: { mode: 'ipvs' } };
  expect(commandsOn(planOf({}, ipvs), 'w-1')).toContain(INSTALL_ALL);
  const files = filesOf(ipvs);
  const record = files[RECORD_FILE].replace(/,\s*"ipset"/g, '');
  expect(record).not.toBe(files[RECORD_FILE]);
  expect(planFiles({ ...files, [RECORD_FILE]: record }, files).steps).toEqual([]);
});

test('a package step outside a drain may not move containerd, and naming a version drains', () => {
  const hosts = { containerdVersion: '2.3.6' };
  const more = planOf({ hosts }, { hosts: { ...hosts, extraPackages: ['jq'] } });
  const takenOver = planOf({ hosts: { ...hosts, installPackages: false } }, { hosts });

  expect(commandsOn(more, 'w-1')).toMatch(inOrder('KEEP_CONTAINERD=1', INSTALL_ALL));
  expect(commandsOn(takenOver, 'w-1')).toMatch(inOrder('drain', INSTALL_ALL));
  expect(commandsOn(takenOver, 'w-1')).not.toContain('KEEP_CONTAINERD');
});
