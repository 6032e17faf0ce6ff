import * as path from 'node:path';
import { App, Chart } from 'cdk8s';
import { ClusterOutput, KubeadmImport, KubeadmInit, KubeadmJoin } from '../../../src';
import { toYaml } from '../../../src/core/yaml';
import { imported, synthesized } from './apps';
import { cluster, init, join } from './documents';

const chart = () => new Chart(new App(), 'mine');
const kubeadmFile = (construct: KubeadmInit | KubeadmJoin, host: string) =>
  ClusterOutput.of(construct).files()[`hosts/${host}/etc/kubernetes/kubeadm.yaml`];

test('a Cluster is the one that the printed app makes, with its pools and patches', () => {
  const documents = [init({ nodeRegistration: {} }), cluster(), join()];
  const existing = KubeadmImport.fromText(toYaml(...documents));
  const files = ClusterOutput.of(existing.toCluster(new App(), 'kubernetes')).files();
  const { source, notes } = imported(documents);

  expect(synthesized(source).files).toEqual({
    ...Object.fromEntries(
      Object.entries(files).map(([name, text]) => [`kubernetes/${name}`, text]),
    ),
    '.argocd-source.yaml': expect.any(String),
  });
  expect(existing.notes.join('\n')).toBe(notes.replaceAll('in.yaml', 'text'));
});

test('the props can be changed on the way', () => {
  const existing = KubeadmImport.fromFiles([
    path.join(__dirname, '../../fixtures/mistakes/cgroupfs-driver.ok.yaml'),
  ]);
  const props = existing.clusterProps;
  props.controlPlane.push({ name: 'cp-2', address: '192.0.2.11' });

  expect(existing.toCluster(new App(), 'a', props).nodeConfiguration('cp-2').toJson().kind).toBe(
    'JoinConfiguration',
  );
  expect(existing.clusterProps.controlPlane).toHaveLength(1);
});

test.each(['1.30.3', '1.34.3'])(
  'what KubeadmInit wrote for %s reads back to the same bytes',
  (kubernetesVersion) => {
    const written = kubeadmFile(
      new KubeadmInit(chart(), 'init', {
        kubernetesVersion,
        controlPlaneEndpoint: 'api.example.com:6443',
        externalCloudProvider: true,
        node: { name: 'cp-1', address: '10.0.0.11', providerId: 'gce://p/z/cp-1' },
        apiServer: {
          certSans: ['127.0.0.1'],
          extraArgs: { profiling: 'false' },
          extraVolumes: [{ name: 'audit', hostPath: '/var/log/audit/' }],
        },
        kubelet: { config: { protectKernelDefaults: true } },
        kubeadm: { skipInitPhases: ['show-join-command'], tokenTtl: '2h' },
      }),
      'cp-1',
    );
    const existing = KubeadmImport.fromText(written);

    expect(kubeadmFile(existing.toInit(chart(), 'again'), 'cp-1')).toBe(written);
    expect(existing.initProps).toMatchObject({
      externalCloudProvider: true,
      node: { address: '10.0.0.11' },
    });
  },
);

test.each([undefined, [`sha256:${'ab'.repeat(32)}`]].map((each) => [each]))(
  'what KubeadmJoin wrote with the hashes %s does too',
  (caCertHashes) => {
    const props = {
      kubernetesVersion: '1.34.3',
      controlPlaneEndpoint: 'api.example.com:6443',
      controlPlane: true,
      node: {
        name: 'cp-2',
        address: '10.0.0.12',
        ...(caCertHashes && { kubeadm: { caCertHashes } }),
      },
    };
    const written = kubeadmFile(new KubeadmJoin(chart(), 'join', props), 'cp-2');
    const existing = KubeadmImport.fromText(written, { kubernetesVersion: '1.34.3' });

    expect(existing.joinProps).toEqual(props);
    expect(kubeadmFile(existing.toJoin(chart(), 'again'), 'cp-2')).toBe(written);
  },
);

test('files that do not make the construct say why', () => {
  const of = (...documents: object[]) => KubeadmImport.fromText(toYaml(...documents));

  expect(() => of(join()).clusterProps).toThrow(
    'cannot be a Cluster, because there is no ClusterConfiguration',
  );
  expect(() => of(join()).initProps).toThrow('there are only JoinConfigurations');
  expect(() => of(init()).joinProps).toThrow('there are 0 JoinConfigurations');
  expect(() => KubeadmImport.fromFiles(['nowhere.yaml'])).toThrow(
    '"nowhere.yaml". There is no such file',
  );
});
