import { Chart, JsonPatch, Testing } from 'cdk8s';
import { ArgoCdApplication, Calico, Cilium, Flannel, HelmAddon } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { clusterWith, findingsOf, outputOf } from '../../support/synth';

const CHART = {
  repo: 'https://charts.example.com',
  chart: 'csi',
  version: '1.2.3',
  namespace: 'storage',
};
const REPO = { repoUrl: 'https://git.example.com/clusters.git' };
const HANDOVER = `${HOST_PATH.bootstrapFolder}/argocd.yaml`;

function withAddOn(props: object = {}, clusterProps = {}) {
  const cluster = clusterWith(clusterProps);
  return { cluster, addOn: new HelmAddon(cluster, 'storage', { ...CHART, ...props }) };
}

test('only the init node gets the installer, and the values with their patches', () => {
  const { cluster, addOn } = withAddOn({ values: { text: '<secret:value.x>' } });
  addOn.values.addJsonPatch(JsonPatch.add('/replicas', 2));
  const output = outputOf(cluster);

  const values = [{ text: '<secret:value.x>', replicas: 2 }];
  expect(output.documents('helm/storage.values.yaml')).toEqual(values);
  expect([
    output.hostYaml('cp-1', `${HOST_PATH.bootstrapFolder}/helm/storage.values.yaml`),
  ]).toEqual(values);
  expect(output.hostHas('worker-1', HOST_PATH.addOnInstaller)).toBe(false);
  expect(output.record.helm).toMatchObject({ baseUrl: 'https://get.helm.sh' });
});

test('the pod network is installed first and Argo CD last', () => {
  const { cluster } = withAddOn({}, { argoCd: REPO });
  new HelmAddon(cluster, 'network', { ...CHART, repo: 'oci://ghcr.io/charts', podNetwork: true });
  const script = outputOf(cluster).hostText('cp-1', HOST_PATH.addOnInstaller);

  expect(script.match(/(?<=helm upgrade --install )\S+ \S+/g)).toEqual([
    'network oci://ghcr.io/charts/csi',
    'storage csi',
    'argocd argo-cd',
  ]);
});

test.each([Cilium, Calico])(
  '%p stays manual until it is unattended, with the same values',
  (Cni) => {
    const [manual, unattended] = [{}, { unattended: true }].map((props) =>
      outputOf(clusterWith({ cni: new Cni(props) })),
    );
    const { valuesFile } = manual.record.helmReleases[0];

    expect(manual.hostHas('cp-1', HOST_PATH.addOnInstaller)).toBe(false);
    expect(manual.files['README.md']).toContain('helm upgrade --install');
    expect(unattended.hostText('cp-1', HOST_PATH.addOnInstaller)).toContain(valuesFile);
    expect(unattended.files[valuesFile]).toBe(manual.files[valuesFile]);
  },
);

test("an add-on has an Application only beside the cluster's own", () => {
  const { cluster } = withAddOn({ values: { unset: null } });
  expect(outputOf(cluster).files).not.toHaveProperty(['argocd/add-ons/storage.yaml']);

  new ArgoCdApplication(cluster, 'argocd', REPO);
  expect(outputOf(cluster).documents('argocd/add-ons/storage.yaml')[0].spec).toMatchObject({
    source: { chart: 'csi', targetRevision: '1.2.3', helm: { values: 'unset: null\n' } },
    destination: { namespace: 'storage' },
  });
});

test.each([
  [{ version: '^1.2' }, /version.*exact version/],
  [{ repo: 'charts.example.com' }, /repo.*Use a URL/],
  [{ chart: 'csi; reboot' }, /chart.*name alone/],
  [{ namespace: 'Storage' }, /namespace/],
  [{ releaseName: 'a'.repeat(54) }, /releaseName.*at most 53/],
  [{ values: 'replicas: 2' }, /values.*Use a map/],
  [{ podNetwork: true }, /flannel is the pod network already/],
  [{ ignoreDifferences: [{ kind: 'Secret', jsonPointers: ['data'] }] }, /ignoreDifferences/],
])('%j is refused', (props, message) => {
  expect(() => withAddOn(props, { cni: new Flannel() })).toThrow(message);
});

test("a repository's password is refused, and not shown", () => {
  const add = () => withAddOn({ repo: 'https://me:Hunter2@charts.example.com' });
  expect(add).toThrow(/repo/);
  expect(add).not.toThrow(/Hunter2/);
});

test('it needs a Cluster, and a name of its own', () => {
  expect(() => new HelmAddon(new Chart(Testing.app(), 'mine'), 'a', CHART)).toThrow(
    /only a Cluster/,
  );
  const twin = { ...CHART, releaseName: 'storage' };
  expect(() => new HelmAddon(withAddOn().cluster, 'other', twin)).toThrow(
    /named "storage" already/,
  );
});

test('another Helm needs its checksums', () => {
  expect(() => clusterWith({ helm: { version: '3.18.0' } })).toThrow(/helm.checksums/);
  expect(() => clusterWith({ helm: { version: '4.0.0' } })).toThrow(/Helm 3/);
});

describe('argoCd', () => {
  test.each([
    [REPO, { password: '<secret:value.argoCdToken>', username: 'git' }],
    [{ repoUrl: 'git@example.com:a/b.git' }, { sshPrivateKey: '<secret:value.argoCdSshKey>' }],
  ])('%j takes its credential from the secrets file', (argoCd, credential) => {
    const output = outputOf(clusterWith({ argoCd }));
    const [secret, application] = output.documents(`hosts/cp-1${HANDOVER}`);

    expect(secret.stringData).toEqual({ type: 'git', url: argoCd.repoUrl, ...credential });
    expect([application]).toEqual(output.documents('argocd/application.yaml'));
  });

  test.each([{ argoCd: { ...REPO, privateRepo: false } }, { argoCd: REPO, initialized: true }])(
    '%j asks for none',
    (props) => expect(outputOf(clusterWith(props)).record.values).toEqual({}),
  );

  test.each([
    [{ workers: [] }, ['argo-cd-unschedulable']],
    [
      { workers: [{ name: 'w', taints: [{ key: 'gpu', effect: 'NoSchedule' }] }] },
      ['argo-cd-unschedulable'],
    ],
    [{ workers: [], controlPlane: [{ name: 'cp-1', address: '10.0.0.11', taints: [] }] }, []],
    [
      {
        workers: [],
        argoCd: { ...REPO, values: { global: { tolerations: [{ operator: 'Exists' }] } } },
      },
      [],
    ],
    [{}, []],
  ])('%j has the findings %j', (props: object, rules) => {
    const findings = findingsOf(clusterWith({ argoCd: REPO, ...props }));
    expect(findings.map(({ rule }) => rule)).toEqual(rules);
  });
});
