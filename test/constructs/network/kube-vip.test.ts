import { App, JsonPatch } from 'cdk8s';
import { KubeVipOptions } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { cli, Project } from '../../support/project';
import { clusterWith, outputOf } from '../../support/synth';
import { envOf } from '../cloud/support';
import { withKubeVip } from './support';

const MANIFEST = 'etc/kubernetes/manifests/kube-vip.yaml';
const address = '10.0.0.10';

test('each control plane gets the same static pod, and a worker none', () => {
  const files = withKubeVip({ address }).files();
  expect(files[`hosts/cp-1/${MANIFEST}`]).toMatchSnapshot();
  expect(files[`hosts/cp-2/${MANIFEST}`]).toBe(files[`hosts/cp-1/${MANIFEST}`]);
  expect(files[`hosts/worker/${MANIFEST}`]).toBeUndefined();
});

test.each([
  [34, 'cp-1', true],
  [34, 'cp-2', false],
  [28, 'cp-1', false],
])('on 1.%i, %s starting on super-admin.conf is %s', (minor, host, expected) => {
  const script = withKubeVip({ address }, minor).files()[
    `hosts/${host}/usr/local/sbin/bootstrap-node.sh`
  ];
  expect(script.includes('super-admin.conf')).toBe(expected);
});

test('options, the mirror and patches reach the pod', () => {
  const options = { address: 'fd00::10', interfaceName: 'eth1', env: { vip_leaseduration: '30' } };
  const { pod, files } = withKubeVip(options, 34, 'mirror.example.com');
  const [container] = pod.toJson().spec.containers;
  expect(container.image).toBe('mirror.example.com/kube-vip/kube-vip:v1.2.3');
  expect(envOf(container)).toMatchObject({
    address: 'fd00::10',
    port: '8443',
    vip_subnet: '128',
    vip_interface: 'eth1',
    vip_leaseduration: '30',
  });
  pod.addJsonPatch(JsonPatch.add('/spec/containers/0/imagePullPolicy', 'Never'));
  expect(files()[`hosts/cp-2/${MANIFEST}`]).toContain('imagePullPolicy: Never');
});

test.each<[object, string]>([
  [{}, 'kubeVip.address is missing'],
  [{ address: '10.0.0.10/24' }, 'kubeVip.address cannot be "10.0.0.10/24"'],
  [{ address, interfaceName: 'eth 0' }, 'kubeVip.interfaceName cannot be "eth 0"'],
])('refuses %j', (options, message) => {
  expect(() => withKubeVip(options as any)).toThrow(`prod: ${message}`);
});

describe.each(['1.27.16', '1.28.15', '1.34.3'])('on a running %s', (kubernetesVersion) => {
  let project: Project;
  beforeEach(() => (project = new Project()));
  afterEach(() => project.remove());

  function synthesize(folder: string, kubeVip?: KubeVipOptions): void {
    const app = new App({ outdir: project.path(folder) });
    clusterWith({ kubernetesVersion, kubeVip, initialized: true }, app);
    app.synth();
  }

  async function plannedSteps(): Promise<{ commands: string[] }[]> {
    const { output } = await cli([
      'plan',
      project.path('old'),
      project.path('new'),
      '--format',
      'json',
    ]);
    return JSON.parse(output).steps;
  }

  test('adding it runs the script that links its kubeconfig', async () => {
    synthesize('old');
    synthesize('new', { address });
    expect((await plannedSteps()).flatMap(({ commands }) => commands)).toContainEqual(
      expect.stringMatching(`@10.0.0.11 ${HOST_PATH.bootstrapScript}$`),
    );
  });

  test('a tree that has it and records no effects needs no step', async () => {
    synthesize('old', { address });
    synthesize('new', { address });
    // The first release is known by this missing key.
    const record = { ...project.yaml('old/prod/cluster.json'), helmReleases: undefined };
    project.write('old/prod/cluster.json', JSON.stringify(record));
    expect(await plannedSteps()).toEqual([]);
  });
});

test("a control plane's own interface wins over the cluster's", () => {
  const { hostText } = outputOf(
    clusterWith({
      controlPlaneEndpoint: undefined,
      kubeVip: { address: '10.0.0.10', interfaceName: 'eth0' },
      controlPlane: [
        { name: 'cp-1', address: '10.0.0.11' },
        { name: 'cp-2', address: '10.0.0.12', host: { kubeVipInterface: 'bond0' } },
      ],
    }),
  );
  const interfaces = ['cp-1', 'cp-2'].map((host) =>
    hostText(host, '/etc/kubernetes/manifests/kube-vip.yaml').match(
      /(?<=vip_interface\s+value: ).*/g,
    ),
  );
  expect(interfaces).toEqual([['eth0'], ['bond0']]);
});
