// Options that several components take under the same name.
import { ClusterProps, Flannel, HetznerCloud } from '../../../src';
import { clusterWith, errorsOf, machines, outputOf } from '../../support/synth';

describe.each<[string, (options: object) => Partial<ClusterProps>]>([
  ['kube-proxy', (kubeProxy) => ({ kubeProxy })],
  ['flannel', (options) => ({ cni: new Flannel(options) })],
  [
    'cloud-controller-manager',
    (cloudControllerManager) => ({ cloud: new HetznerCloud(), cloudControllerManager }),
  ],
])('%s', (name, propsWith) => {
  const podWith = (options: object) =>
    outputOf(clusterWith(propsWith(options)))
      .documents(`manifests/${name}.k8s.yaml`)
      .find(({ spec }) => spec?.template).spec.template.spec;

  test('tolerations replace the default', () => {
    const tolerations = [{ operator: 'Exists', effect: 'NoSchedule' }];
    expect(podWith({ tolerations }).tolerations).toEqual(tolerations);
  });

  test("env adds to the library's variables", () => {
    expect(podWith({ env: { GOMAXPROCS: '2' } }).containers[0].env).toEqual([
      ...podWith({}).containers[0].env,
      { name: 'GOMAXPROCS', value: '2' },
    ]);
    expect(() => podWith({ env: { 'A B': '' } })).toThrow('env cannot be "A B"');
  });
});

test.each<Partial<ClusterProps>>([
  { cloudControllerManager: { tolerations: [] } },
  { cni: new Flannel({ tolerations: [] }) },
])('tolerations with which the cluster cannot start are an error (%#)', (props) => {
  const cluster = clusterWith({ cloud: new HetznerCloud(), cni: new Flannel(), ...props });
  expect(errorsOf(cluster).map(({ rule }) => rule)).toContain('bootstrap-deadlock');
});

describe("etcd's kubelet.config", () => {
  const members = machines('etcd', 1, 21);
  const config = { maxPods: 7 };

  test('is the same as kubeletConfig', () => {
    const filesWith = (etcd: object) =>
      outputOf(
        clusterWith({ kubelet: { config: { failSwapOn: false } }, etcd: { members, ...etcd } }),
      ).files;
    const files = filesWith({ kubelet: { config } });
    expect(files).toEqual(filesWith({ kubeletConfig: config }));
    expect(files['cloud-init/etcd-1.yaml']).toContain('maxPods: 7');
  });

  test('is refused beside kubeletConfig, and for a stacked etcd', () => {
    expect(() =>
      clusterWith({ etcd: { members, kubelet: { config }, kubeletConfig: config } }),
    ).toThrow('prod/etcd: both kubelet.config and kubeletConfig are given');
    expect(() => clusterWith({ etcd: { kubelet: { config } } })).toThrow(
      'only to an external etcd',
    );
  });
});
