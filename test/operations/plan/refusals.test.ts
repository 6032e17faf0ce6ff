import { AwsCloud, Calico, Flannel, HetznerCloud } from '../../../src';
import { cp, Description, members, planOf } from './support';

const held = { kubeProxy: { version: '1.33.4' } };
const upgrade = { kubernetesVersion: '1.34.3', ...held };
const keys = (...names: string[]) => ({ security: { encryption: { keys: names } } });
const decryptOnly = { security: { encryption: { decryptOnly: true } } };
const etcd = (version: string) => ({ etcd: { ...members(1, 2, 3).etcd, version } });
const external = members(1, 2, 3);

test.each<[string, Description, Description, RegExp]>([
  ['skipped-minor', held, { kubernetesVersion: '1.35.0' }, /1\.34 first/],
  ['downgrade', {}, { kubernetesVersion: '1.32.3' }, /snapshot/],
  ['downgrade', {}, { kubernetesVersion: '1.33.3' }, /Stay on 1\.33\.4/],
  ['kube-proxy-ahead', {}, { kubernetesVersion: '1.34.3' }, /kubeProxy\.version to "1\.33\.4"/],
  ['kube-proxy-ahead', {}, { kubeProxy: { version: '1.34.3' } }, /kubeProxy\.version/],
  ['cloud-controller-ahead', { cloud: new AwsCloud() }, upgrade, /cloudControllerManager\.version/],
  [
    'cloud-controller-ahead',
    { kubernetesVersion: '1.32.3', kubeProxy: { version: '1.32.3' }, cloud: new HetznerCloud() },
    { kubernetesVersion: '1.33.4' },
    /cloudControllerManager\.version to "1\.32\.3"/,
  ],
  [
    'upgrade-with-new-control-plane',
    {},
    { ...upgrade, controlPlane: [cp(1), cp(2), cp(4)] },
    /one after/,
  ],
  [
    'kubeadm-takes-kube-proxy',
    { kubernetesVersion: '1.31.3', kubeProxy: { configMapName: 'kube-proxy' } },
    { kubernetesVersion: '1.31.4' },
    /configMapName/,
  ],
  [
    'kubeadm-takes-dns',
    { kubernetesVersion: '1.31.3', dns: {} },
    { kubernetesVersion: '1.31.4' },
    /configMapName/,
  ],
  [
    'kubeadm-takes-dns',
    { kubernetesVersion: '1.31.3' },
    { kubernetesVersion: '1.31.4', dns: { configMapName: 'own' } },
    /only sets/,
  ],
  [
    'kubeadm-takes-dns',
    {
      kubernetesVersion: '1.31.3',
      kubeProxy: { version: '1.31.3' },
      dns: { configMapName: 'own' },
    },
    { kubernetesVersion: '1.32.0' },
    /later patch/,
  ],
  ['upgrade-with-dns-hand-back', { dns: {} }, { ...upgrade, dns: undefined }, /one after/],
  ['cidr', {}, { podCidrs: ['10.245.0.0/16'] }, /new cluster/],
  ['cidr', {}, { serviceCidrs: ['10.112.0.0/12'] }, /ServiceCIDR/],
  [
    'cidr',
    {},
    { apiServer: { extraArgs: { 'service-cluster-ip-range': '10.112.0.0/12' } } },
    /Keep/,
  ],
  ['dns-domain', {}, { dnsDomain: 'example.local' }, /CoreDNS/],
  ['endpoint', {}, { controlPlaneEndpoint: 'other.example.com:6443' }, /certSans/],
  ['certificates-dir', {}, { clusterConfig: { certificatesDir: '/srv/pki' } }, /Keep/],
  ['selector', {}, { kubeProxy: { selector: { app: 'proxy' } } }, /orphan/],
  [
    'second-founder',
    { initialized: false },
    { controlPlane: [cp(4), cp(2), cp(3)] },
    /initialized: true/,
  ],
  ['second-founder', {}, { initialized: false }, /initialized: true/],
  ['etcd-topology', {}, external, /restore/],
  ['etcd-topology', external, { etcd: undefined }, /restore/],
  ['etcd-skipped-minor', etcd('3.5.21'), etcd('3.7.0'), /3\.6/],
  ['etcd-skipped-patch', etcd('3.5.31'), etcd('3.6.5'), /"3\.5\.32"/],
  [
    'etcd-skipped-patch',
    { ...external, kubernetesVersion: '1.36.7', kubeProxy: { version: '1.36.7' } },
    { kubernetesVersion: '1.37.3' },
    /"3\.6\.11"/,
  ],
  ['etcd-downgrade', etcd('3.6.5'), etcd('3.5.21'), /etcd\.version/],
  ['etcd-data-dir', {}, { etcd: { dataDir: '/srv/etcd' } }, /mount/],
  ['etcd-data-dir', external, { etcd: { ...external.etcd, dataDir: '/srv/etcd' } }, /mount/],
  ['quorum', external, members(1), /one in each change/],
  ['quorum', external, members(1, 4, 5), /one in each change/],
  ['quorum', members(1), members(2), /Add the new hosts/],
  ['quorum', {}, { controlPlane: [cp(1)] }, /one in each change/],
  ['no-control-plane', external, { controlPlane: [cp(4)] }, /Add the new hosts/],
  ['operating-system', {}, { hosts: { os: 'rhel' } }, /new nodes/],
  ['cgroup-driver', {}, { kubelet: { config: { cgroupDriver: 'cgroupfs' } } }, /new nodes/],
  ['kubelet-folder', {}, { kubelet: { extraArgs: { 'root-dir': '/data/kubelet' } } }, /new nodes/],
  ['kubelet-folder', {}, { kubelet: { extraArgs: { 'cert-dir': '/data/pki' } } }, /new nodes/],
  [
    'containerd-storage',
    {},
    { hosts: { containerdConfig: { root: '/data/containerd' } } },
    /new nodes/,
  ],
  ['etcd-prefix', {}, { apiServer: { extraArgs: { 'etcd-prefix': '/other' } } }, /new cluster/],
  [
    'service-account-issuer',
    {},
    { apiServer: { extraArgs: { 'service-account-issuer': 'https://id.example.com' } } },
    /twice/,
  ],
  ['pod-network', { cni: new Flannel() }, { cni: new Calico() }, /Keep flannel/],
  [
    'pod-network',
    { cni: new Calico({ encapsulation: 'None' }), cloud: new AwsCloud() },
    { cloud: new AwsCloud({ routes: true }) },
    /ipam: { type: "Calico" }/,
  ],
  [
    'endpoint-leaves',
    { controlPlaneEndpoint: '10.0.0.11:6443' },
    { controlPlane: [cp(2), cp(3)] },
    /keeps cp-1 and moves the endpoint/,
  ],
  ['encryption-key-unknown', keys('key1'), keys('key2', 'key1'), /new key last/],
  ['encryption-key-unknown', {}, keys('key1'), /decryptOnly/],
  ['encryption-key-dropped', keys('key1'), keys('key2'), /three changes/],
  ['encryption-key-dropped', keys('key1'), { security: {} }, /decryptOnly/],
])('refuses: %s (%#)', (id, before, change, safeRoute) => {
  const plan = planOf(before, change);
  expect(plan.refusals).toMatchObject([{ id, safeRoute: expect.stringMatching(safeRoute) }]);
  expect(plan.steps).toEqual([]);
  expect(plan.changes).not.toEqual([]);
});

const heldCloud = { cloudControllerManager: { version: '1.33.4' } };

test.each<[string, Description, Description[]]>([
  [
    'an upgrade with the add-ons held back',
    { cloud: new AwsCloud() },
    [
      { ...upgrade, ...heldCloud },
      { kubeProxy: {}, cloudControllerManager: {} },
    ],
  ],
  [
    'one control plane grows, at its own address',
    { controlPlane: [cp(1)], controlPlaneEndpoint: undefined },
    [{ controlPlaneEndpoint: '10.0.0.11:6443' }, { controlPlane: [cp(1), cp(2), cp(3)] }],
  ],
  [
    'a default is stated',
    {},
    [
      {
        apiServer: { extraArgs: { 'etcd-prefix': '/registry/' } },
        kubelet: { extraArgs: { 'root-dir': '/var/lib/kubelet' } },
      },
    ],
  ],
  ['from three members to one', external, [members(1, 2), members(1)]],
  ['from one member to another', members(1), [members(1, 2), members(2)]],
  ['two of five members replaced', members(1, 2, 3, 4, 5), [members(1, 2, 3, 6, 7)]],
  ['encryption on and off', {}, [decryptOnly, keys('key1'), decryptOnly, { security: {} }]],
  ['encryption on at once, with one API server', { controlPlane: [cp(1)] }, [keys('key1')]],
])('accepts each stage of a safe route: %s', (_, start, stages) => {
  stages.reduce((before, change) => {
    expect(planOf(before, change)).toMatchObject({ status: 'changed', refusals: [] });
    return { ...before, ...change };
  }, start);
});

test.each([
  ['1.33.4', '3.5.32', '1.34.3'],
  ['1.36.7', '3.6.11', '1.37.3'],
])('from %s, external etcd goes through %s to the default of %s', (from, between, to) => {
  const before = { ...external, kubernetesVersion: from, kubeProxy: { version: from } };
  const pinned = planOf(before, etcd(between));
  const upgraded = planOf({ ...before, ...etcd(between) }, { ...external, kubernetesVersion: to });
  for (const plan of [pinned, upgraded]) {
    expect(plan.refusals).toEqual([]);
    expect(plan.steps.filter(({ restarts }) => restarts.includes('etcd'))).toHaveLength(3);
  }
});

test("kubeadm's own step of stacked etcd is a note, which says to remove the pin", () => {
  const upgrade = {
    kubernetesVersion: '1.37.3',
    kubeProxy: { version: '1.36.7' },
    etcd: undefined,
  };
  const notesFrom = (version?: string) =>
    planOf({ kubernetesVersion: '1.36.7', etcd: { version } }, upgrade).notes.join('\n');
  expect(notesFrom()).toMatch(/only from 3.6.11 on.*Then remove etcd.version/);
  expect(notesFrom('3.6.11')).not.toContain('etcd.version');
});
