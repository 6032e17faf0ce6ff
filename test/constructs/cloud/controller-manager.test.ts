import { ApiObject, App, Chart, JsonPatch } from 'cdk8s';
import {
  AwsCloud,
  AzureCloud,
  CloudControllerManager,
  ClusterOutput,
  GcpCloud,
  GenericCloud,
  HetznerCloud,
} from '../../../src';
import { assemblyOf } from '../../../src/synth/assemblies';
import { KNOWN_MINORS } from '../../../src/upstream/minors';
import {
  clusterChart,
  controller,
  PROVIDERS,
  STARTUP_TAINTS,
  tolerates,
  UNINITIALIZED,
} from './support';

const hetzner = new HetznerCloud();
const SECRET_FILE = 'hosts/cp-1/etc/kubernetes/bootstrap/secrets/hcloud.yaml';

describe.each(Object.entries(PROVIDERS))('%s with no arguments', (name, cloud) => {
  const { chart, pod, workload, container, flags, env, assembly } = controller(cloud, {
    controlPlaneEndpoint: '[fd00::10]:8443',
  });

  test('manifests', () => {
    expect(ClusterOutput.of(chart).files()['manifests/ccm.k8s.yaml']).toMatchSnapshot();
  });

  test('says what it is, and the README gets its requirements', () => {
    expect(cloud).toMatchObject({ name, url: expect.stringMatching(/^https:\/\/github.com\//) });
    expect(cloud.description).toContain('controller');
    expect(cloud.requirements.join()).toContain('Each node');
    expect(assembly.instructions[0].text).toContain(cloud.requirements.join(' '));
    expect(assembly.facts.cloud?.name).toBe(flags['cloud-provider']);
  });

  test('waits for no CNI, DNS, kube-proxy or initialized node', () => {
    expect(pod).toMatchObject({ hostNetwork: true, dnsPolicy: 'Default' });
    expect(STARTUP_TAINTS.filter((taint) => !tolerates(pod, taint))).toEqual([]);
    expect(env).toMatchObject({
      KUBERNETES_SERVICE_HOST: 'fd00::10',
      KUBERNETES_SERVICE_PORT: '8443',
    });
    expect(tolerates(pod, 'node.kubernetes.io/unreachable')).toBe(false);
  });

  test('never has two pods after one host port', () => {
    const { strategy, updateStrategy } = workload.spec;
    // A DaemonSet does not surge unless told to.
    const surge =
      workload.kind === 'Deployment' ? strategy.rollingUpdate.maxSurge : (updateStrategy ?? 0);
    expect(surge).toBe(0);
    expect(container.ports).toContainEqual({ name: 'https', containerPort: 10258 });
    expect(flags['leader-elect']).toBe('true');
  });

  test('adds no routes under an overlay, and holds no placeholder', () => {
    expect(flags['configure-cloud-routes']).toBe('false');
    expect(JSON.stringify(chart.toJson())).not.toContain('<secret:');
  });
});

test('the image of each minor', () => {
  const imagesFor = (minor: number) =>
    Object.values(PROVIDERS).map(
      (c) => controller(c, { kubernetesVersion: `1.${minor}.0` }).container.image,
    );
  const table = Object.fromEntries(KNOWN_MINORS.map((minor) => [minor, imagesFor(minor)]));
  expect(table).toMatchSnapshot();
  for (const minor of KNOWN_MINORS) {
    const [, ...versionedByMinor] = table[minor].slice(0, -1);
    for (const image of versionedByMinor) {
      expect([minor - 1, minor]).toContain(Number(/:v(?:1\.)?(\d+)/.exec(image)![1]));
    }
  }
  expect(imagesFor(99)).toEqual(table[37]);
});

test('version holds the image back', () => {
  expect(controller(new AwsCloud(), { version: '1.33.4' }).container.image).toMatch(/:v1\.33\./);
});

test('a mirror moves both of Azure’s images', () => {
  const { ccm, container } = controller(new AzureCloud(), {
    imageMirror: 'mirror.example.com/k8s',
  });
  const nodeImage = ccm.nodeManager!.toJson().spec.template.spec.containers[0].image;
  expect([container.image, nodeImage]).toEqual([
    'mirror.example.com/k8s/oss/v2/kubernetes/azure-cloud-controller-manager:v1.34.10',
    'mirror.example.com/k8s/oss/v2/kubernetes/azure-cloud-node-manager:v1.34.10',
  ]);
});

test.each([
  [{}, 1],
  [{ controlPlaneCount: 3 }, 2],
  [{ controlPlaneCount: 3, replicas: 0 }, 0],
])('%j runs %i pods', (props, replicas) => {
  expect(controller(hetzner, props).workload.spec.replicas).toBe(replicas);
});

test('options reach the pod, and users’ text is not expanded', () => {
  const { workload, pod, container, flags, env } = controller(hetzner, {
    workloadName: 'ccm',
    selector: { 'app.kubernetes.io/name': 'ccm' },
    image: 'example.com/ccm:v1',
    imagePullPolicy: 'Never',
    clusterName: '$(HCLOUD_TOKEN)',
    extraArgs: { v: '4', 'leader-elect': 'false' },
    env: { NOTE: '$(HCLOUD_TOKEN)', HCLOUD_METRICS_ADDRESS: ':9000' },
    requests: { cpu: '1' },
    limits: { memory: '1Gi' },
    nodeSelector: {},
    extraTolerations: [{ key: 'dedicated', operator: 'Exists' }],
  });
  expect(workload.metadata.name).toBe('ccm');
  expect(workload.spec.selector.matchLabels).toEqual({ 'app.kubernetes.io/name': 'ccm' });
  expect(container).toMatchObject({
    name: 'ccm',
    image: 'example.com/ccm:v1',
    imagePullPolicy: 'Never',
  });
  expect(container.resources).toEqual({ requests: { cpu: '1' }, limits: { memory: '1Gi' } });
  expect(flags).toMatchObject({
    v: '4',
    'leader-elect': 'false',
    'cluster-name': '$$(HCLOUD_TOKEN)',
  });
  expect(env).toMatchObject({ NOTE: '$$(HCLOUD_TOKEN)', HCLOUD_METRICS_ADDRESS: ':9000' });
  expect(pod.nodeSelector).toBeUndefined();
  expect(['dedicated', UNINITIALIZED].every((taint) => tolerates(pod, taint))).toBe(true);
});

test('the probe, the port and the lease follow extraArgs', () => {
  const extraArgs = {
    'secure-port': '10268',
    'bind-address': '::1',
    'leader-elect-resource-name': 'x',
  };
  const { container, ccm } = controller(new AwsCloud(), { extraArgs });
  expect(container.livenessProbe.httpGet).toMatchObject({ host: '::1', port: 10268 });
  expect(container.ports).toEqual([{ name: 'https', containerPort: 10268 }]);
  expect(ccm.role.toJson().rules[1].resourceNames).toEqual(['x']);

  const silent = controller(new AwsCloud(), { extraArgs: { 'secure-port': '0' } }).container;
  expect([silent.livenessProbe, silent.ports]).toEqual([undefined, undefined]);
});

test('exposeMetrics opens the port and tells the README', () => {
  const { flags, assembly } = controller(hetzner, { exposeMetrics: true });
  expect(flags).not.toHaveProperty('bind-address');
  expect(assembly.ports).toMatchObject([{ port: '10258/tcp' }]);
});

test('a patch to the config file rolls the pods', () => {
  const { ccm, workload } = controller(new GcpCloud());
  ccm.configMap!.addJsonPatch(JsonPatch.replace('/data/cloud.config', '[global]\n'));
  expect(ccm.workload.toJson().spec.template.metadata.annotations).not.toEqual(
    workload.spec.template.metadata.annotations,
  );
});

describe('the credential Secret', () => {
  test('is a private file of placeholders on the first control plane', () => {
    const files = ClusterOutput.of(controller(hetzner).chart).files();
    expect(files[SECRET_FILE]).toContain('token: <secret:value.hcloudToken>');
    expect(JSON.parse(files['cluster.json'])).toMatchObject({
      cloud: { name: 'hcloud' },
      userDataLimit: 32768,
      values: { hcloudToken: expect.stringContaining('API token') },
    });
  });

  const running = () => {
    const chart = clusterChart();
    assemblyOf(chart).addFacts({ initialized: true });
    return chart;
  };
  test.each([
    ['bootstrapSecret is off', { bootstrapSecret: false }, clusterChart()],
    ['the cluster already runs', {}, running()],
    ['the chart is someone else’s', {}, new Chart(new App(), 'addons')],
  ])('is left to the user when %s', (_, props, chart) => {
    const { assembly } = controller(hetzner, props, chart);
    expect([assembly.bootstrapSecrets, assembly.values]).toEqual([[], {}]);
    expect(assembly.instructions.at(-1)?.commands).toEqual([
      'kubectl -n kube-system create secret generic hcloud --from-file=token',
    ]);
  });
});

test('a chart’s namespace does not move its objects', () => {
  const { chart } = controller(hetzner, {}, new Chart(new App(), 'addons', { namespace: 'apps' }));
  for (const { kind, metadata } of chart.toJson()) {
    expect(metadata.namespace).toBe(kind.startsWith('Cluster') ? undefined : 'kube-system');
  }
});

describe('tolerateUninitialized', () => {
  const object = (kind: string, spec?: object) =>
    new ApiObject(new Chart(new App(), 'cni'), 'canal', { apiVersion: 'apps/v1', kind, spec });

  test.each([[undefined], [[{ key: 'other' }]]])('keeps the tolerations %j', (tolerations) => {
    const canal = object('DaemonSet', { template: { spec: { tolerations } } });
    CloudControllerManager.tolerateUninitialized(canal);
    expect(canal.toJson().spec.template.spec.tolerations).toEqual([
      ...(tolerations ?? []),
      { key: UNINITIALIZED, operator: 'Exists', effect: 'NoSchedule' },
    ]);
  });

  test('refuses an object without pods', () => {
    expect(() => CloudControllerManager.tolerateUninitialized(object('ConfigMap'))).toThrow(
      'cni/canal: a ConfigMap has no pods.',
    );
  });
});

test.each<[object, string]>([
  [{ kubernetesVersion: '1.34' }, 'kubernetesVersion cannot be "1.34"'],
  [{ version: 'latest' }, 'version cannot be "latest"'],
  [{ controlPlaneEndpoint: 'https://api' }, 'controlPlaneEndpoint cannot be "https://api"'],
  [{ podCidrs: ['10.0.0.0/33'] }, 'podCidrs[0] cannot be "10.0.0.0/33"'],
  [{ image: 'a b' }, 'image cannot be "a b"'],
  [{ imagePullPolicy: 'never' }, 'imagePullPolicy cannot be "never"'],
  [{ replicas: 1.5 }, 'replicas cannot be 1.5'],
  [{ cloud: new AwsCloud(), replicas: 2 }, "replicas cannot be 2. aws's controller is a DaemonSet"],
  [{ cloud: new AwsCloud({ routes: true }) }, 'podCidrs is missing'],
  [{ extraArgs: { '--v': '2' } }, 'a key of extraArgs cannot be "--v"'],
  [{ extraArgs: { 'secure-port': 'https' } }, 'extraArgs.secure-port cannot be'],
  [{ env: { 'A=B': 'c' } }, 'a key of env cannot be "A=B"'],
  [{ limits: { memory: '1GB' } }, 'limits.memory cannot be "1GB"'],
  [{ selector: {} }, 'selector cannot be {}'],
  [{ workloadName: 'My.ccm' }, 'workloadName cannot be "My.ccm"'],
  [{ cloud: new GenericCloud({ name: 'x' } as any) }, 'image is missing'],
])('refuses bad input %#', (props, message) => {
  expect(() => controller(hetzner, props)).toThrow(`prod/ccm: ${message}`);
});
