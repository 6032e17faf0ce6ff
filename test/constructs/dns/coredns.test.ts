import { ApiObject, JsonPatch } from 'cdk8s';
import { Cluster, ClusterProps, DnsOptions, Flannel, HetznerCloud } from '../../../src';
import { clusterWith, findingsOf, machines, outputOf } from '../../support/synth';

const owning = (dns: DnsOptions = {}, props: Partial<ClusterProps> = {}) =>
  clusterWith({ dns, ...props });
const specOf = ({ dns }: Cluster) => dns!.deployment.toJson().spec;
const corefileOf = ({ dns }: Cluster): string => dns!.configMap.toJson().data.Corefile;
const imageOf = (cluster: Cluster) => specOf(cluster).template.spec.containers[0].image;
const GPU = { taints: [{ key: 'gpu', effect: 'NoSchedule' as const }] };

test.each([
  ['1.34.3', { disabled: true }],
  ['1.30.3', undefined],
])('kubeadm %s keeps off it, and no rule objects', (kubernetesVersion, dns) => {
  const cluster = owning({}, { kubernetesVersion, cni: new Flannel(), cloud: new HetznerCloud() });
  const { Init, Cluster: config } = outputOf(cluster).kubeadm('cp-1');
  expect(Init.skipPhases).toContain('addon/coredns');
  expect(config.dns).toEqual(dns);
  const without = clusterWith({ kubernetesVersion, cni: new Flannel(), cloud: new HetznerCloud() });
  expect(findingsOf(cluster).map(({ rule }) => rule)).toEqual(
    findingsOf(without).map(({ rule }) => rule),
  );
});

test.each<[string, DnsOptions, Partial<ClusterProps>, object | undefined, unknown[]]>([
  ['two nodes', {}, {}, undefined, [2, true, 1]],
  ['one node', {}, { workers: [] }, undefined, [1, false, '100%']],
  ['two replicas on one node', { replicas: 2 }, { workers: [] }, undefined, [2, false, '100%']],
  ['more replicas than nodes', { replicas: 3 }, {}, undefined, [3, false, 1]],
  [
    'a tainted worker',
    {},
    { workers: [{ ...machines('w', 1, 31)[0], ...GPU }] },
    undefined,
    [1, false, '100%'],
  ],
  ['a pool', {}, { workers: [] }, {}, [2, true, 1]],
  ['a tainted pool', {}, { workers: [] }, GPU, [1, false, '100%']],
])('replicas, spread and budget with %s', (_, dns, props, pool, expected) => {
  const cluster = owning(dns, props);
  if (pool) {
    cluster.addNodePool('pool', pool);
  }
  const { replicas, template } = specOf(cluster);
  expect([
    replicas,
    'requiredDuringSchedulingIgnoredDuringExecution' in template.spec.affinity.podAntiAffinity,
    cluster.dns!.disruptionBudget.toJson().spec.maxUnavailable,
  ]).toEqual(expected);
});

test("it tolerates the control planes' own taints", () => {
  const cluster = owning({}, { controlPlane: [{ ...machines('cp', 1, 11)[0], ...GPU }] });
  expect(specOf(cluster).template.spec.tolerations).toContainEqual({
    key: 'gpu',
    operator: 'Exists',
  });
});

test('the domain, the address and the image follow the finished ClusterConfiguration', () => {
  const cluster = owning({}, { imageMirror: 'mirror.example.com/k8s' });
  cluster.clusterConfiguration.addJsonPatch(
    JsonPatch.replace('/networking/dnsDomain', 'prod.local'),
    JsonPatch.replace('/networking/serviceSubnet', '10.112.0.0/16'),
    JsonPatch.add('/dns/imageTag', 'v1.13.1'),
  );
  expect(corefileOf(cluster)).toContain('kubernetes prod.local ');
  expect(cluster.dns!.service.toJson().spec.clusterIP).toBe('10.112.0.10');
  expect(imageOf(cluster)).toBe('mirror.example.com/k8s/coredns/coredns:v1.13.1');
  expect(imageOf(owning({ image: 'docker.io/a/dns:1' }, { imageMirror: 'm.example.com' }))).toBe(
    'm.example.com/a/dns:1',
  );
});

test('a change of the Corefile rolls the pods, a patch too', () => {
  const patched = owning();
  patched.dns!.configMap.addJsonPatch(JsonPatch.replace('/data/Corefile', '. {\n}\n'));
  const variants = [owning(), owning({ extraPlugins: 'log' }), patched];
  expect(new Set(variants.map((each) => JSON.stringify(specOf(each).template.metadata))).size).toBe(
    3,
  );
});

test('quoted text and comments stay as they are, and Windows line ends do not', () => {
  const quoted = 'answer "{{ .Name }} 60 IN TXT \\"} #\n{\\""';
  const corefile = corefileOf(
    owning({ extraPlugins: `# a "{\r\ntemplate IN TXT a.example {\r\n${quoted}\r\n}\r\n` }),
  );
  expect(corefile).toContain(
    `    # a "{\n    template IN TXT a.example {\n    ${quoted}\n    }\n}\n`,
  );
});

const forward = (zone: string, ...servers: string[]) => ({ forward: { [zone]: servers } });

test('zones and servers are written as CoreDNS reads them', () => {
  expect(corefileOf(owning(forward('Corp.Example.', 'fd00::53', '10.0.0.53:5353')))).toMatch(
    /^corp\.example:53 \{[^}]*forward \. \[fd00::53\]:53 10\.0\.0\.53:5353 \{/m,
  );
});

test.each<[any, RegExp]>([
  [true, /dns cannot be true/],
  [{ replicas: 0 }, /dns\.replicas cannot be 0/],
  [{ limits: { memory: 'lots' } }, /dns\.limits\.memory/],
  [{ forward: ['10.0.0.53'] }, /Use a map/],
  [forward('a b {', '10.0.0.53'), /Use a DNS name/],
  [forward('svc.cluster.local', '10.0.0.53'), /itself answers for cluster\.local/],
  [{ forward: { 'a.b': ['10.0.0.53'], 'A.b.': ['10.0.0.54'] } }, /each zone once/],
  [forward('a.b'), /at least one/],
  [forward('a.b', ...Array(16).fill('10.0.0.53')), /up to 15/],
  [forward('a.b', 'ns.example.com'), /Use an IP address/],
  [forward('a.b', '10.96.0.10'), /back to itself/],
  [forward('.', '127.0.0.53'), /back to itself/],
  [{ extraPlugins: 'log\n}\nother {' }, /line 2 of dns\.extraPlugins.*closes nothing/],
  [{ extraPlugins: 'log "a' }, /quote/],
  [{ extraServerBlocks: 'a.b {' }, /not closed/],
  [{ extraServerBlocks: '.:53 {\n}' }, /has a block for that zone/],
  [{ ...forward('a.b', '10.0.0.53'), extraServerBlocks: 'c.d, dns://a.b.:53 {\n}' }, /has a block/],
])('refuses %j', (dns, message) => {
  expect(() => owning(dns)).toThrow(message);
});

describe("an object of the user's", () => {
  const findingsWith = (props: Partial<ClusterProps>, name: string, namespace = 'kube-system') => {
    const cluster = clusterWith(props);
    new ApiObject(cluster, 'mine', {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name, namespace },
    });
    return findingsOf(cluster).filter(({ rule }) => rule === 'kubeadm-owned-object');
  };

  test.each<[Partial<ClusterProps>, string, RegExp]>([
    [{}, 'coredns', /the dns option/],
    [{ dns: {} }, 'coredns', /Remove yours/],
    [{ skipKubeProxy: false }, 'kube-proxy', /skipKubeProxy/],
    [{}, 'kubelet-config', /cluster's options/],
  ])('gets a warning beside %j: %s', (props, name, remedy) => {
    expect(findingsWith(props, name)).toContainEqual(
      expect.objectContaining({ severity: 'warning', remedy: expect.stringMatching(remedy) }),
    );
  });

  test('gets none where kubeadm does not write it', () => {
    expect(findingsWith({}, 'coredns', 'other')).toEqual([]);
    expect(findingsWith({}, 'kube-proxy')).toEqual([]);
    expect(findingsWith({ kubeadm: { skipInitPhases: ['addon/coredns'] } }, 'coredns')).toEqual([]);
  });
});
