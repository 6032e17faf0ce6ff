import { Chart, Testing } from 'cdk8s';
import { ConfigMap } from 'cdk8s-plus-27';
import { Cilium, Cluster, Flannel, HetznerCloud } from '../../../src';
import {
  clusterWith,
  errorsOf,
  findingsOf,
  flagMap,
  machines,
  outputOf,
} from '../../support/synth';

const HA = { controlPlane: machines('cp', 3, 11) };
const FIREWALL = '/etc/kubernetes/firewall.nft';

test('only the version and one control plane are required', () => {
  const cluster = new Cluster(Testing.app(), 'prod', {
    kubernetesVersion: 'v1.34.3',
    controlPlane: machines('cp', 1, 11),
  });
  expect(Object.keys(outputOf(cluster).files)).toMatchSnapshot();
  expect(cluster).toMatchObject({
    kubernetesVersion: '1.34.3',
    controlPlaneEndpoint: '10.0.0.11:6443',
    podCidrs: ['10.244.0.0/16'],
    serviceCidrs: ['10.96.0.0/12'],
    dnsAddress: '10.96.0.10',
    dnsDomain: 'cluster.local',
  });
  expect(errorsOf(cluster)).toEqual([]);
});

test('the first control plane founds the cluster, and alone holds the CA keys and the manifests', () => {
  const { files, kubeadm } = outputOf(clusterWith(HA));
  const hostsWith = (pattern: RegExp) => [
    ...new Set(
      Object.keys(files)
        .filter((path) => pattern.test(path))
        .map((path) => path.split('/')[1]),
    ),
  ];
  expect(['cp-1', 'cp-2'].map((host) => Object.keys(kubeadm(host)))).toEqual([
    ['Init', 'Cluster', 'Kubelet'],
    ['Join'],
  ]);
  expect([hostsWith(/ca\.key$/), hostsWith(/bootstrap\/manifests/)]).toEqual([['cp-1'], ['cp-1']]);
  expect(files['hosts/cp-1/etc/kubernetes/bootstrap/manifests/kube-proxy.k8s.yaml']).toBe(
    files['manifests/kube-proxy.k8s.yaml'],
  );
});

test('once initialized, nothing can found a second cluster or a second etcd', () => {
  const cluster = clusterWith({
    ...HA,
    initialized: true,
    etcd: { members: machines('etcd', 3, 21) },
  });
  const texts = Object.values(outputOf(cluster).files).join('\n');
  expect(texts).not.toMatch(
    /^kind: InitConfiguration|kubeadm init --config|ca\.cluster\.key|cluster-state=new/m,
  );
  expect(
    outputOf(cluster).kubeadm('cp-1').Join.controlPlane.localAPIEndpoint.advertiseAddress,
  ).toBe('10.0.0.11');
  expect(errorsOf(cluster)).toEqual([]);
});

test("a cloud sets every kubelet's flag, and tolerates the control planes' own taints", () => {
  const controlPlane = [
    { name: 'cp-1', address: '10.0.0.11', taints: [{ key: 'own', effect: 'NoSchedule' as const }] },
  ];
  const cluster = clusterWith({ cloud: new HetznerCloud(), controlPlane });
  cluster.addNodePool('pool');
  for (const host of ['cp-1', 'worker-1', 'pool']) {
    expect(
      flagMap(cluster.nodeConfiguration(host).toJson().nodeRegistration.kubeletExtraArgs)[
        'cloud-provider'
      ],
    ).toBe('external');
  }
  expect(
    cluster.cloudControllerManager!.workload.toJson().spec.template.spec.tolerations,
  ).toContainEqual({ key: 'own', operator: 'Exists' });
  expect(errorsOf(cluster)).toEqual([]);
});

test('one option moves every image to a mirror', () => {
  const cluster = clusterWith({
    imageMirror: 'mirror.example.com/k8s',
    etcd: { members: machines('etcd', 3, 21) },
    kubeVip: { address: '10.0.0.10' },
    cloud: new HetznerCloud(),
    cni: new Flannel(),
  });
  const { files, record } = outputOf(cluster);
  const withoutSources = { ...files, 'cluster.json': JSON.stringify({ ...record, images: [] }) };
  expect(Object.values(withoutSources).join('\n')).not.toMatch(
    /registry\.k8s\.io|ghcr\.io|docker\.io/,
  );
  expect(files['README.md'].match(/^- `mirror\.example\.com\/k8s\//gm)).toHaveLength(11);
});

test('your objects join the manifests, also from a nested chart', () => {
  const cluster = clusterWith();
  new ConfigMap(cluster, 'Mine', { metadata: { name: 'a' } });
  new ConfigMap(new Chart(cluster, 'apps', { namespace: 'apps' }), 'b', {
    metadata: { name: 'b' },
  });
  const { documents } = outputOf(cluster);
  expect(documents('manifests/mine.k8s.yaml')[0].metadata).toEqual({ name: 'a' });
  expect(documents('manifests/apps.k8s.yaml')[0].metadata).toEqual({
    name: 'b',
    namespace: 'apps',
  });
});

test('a CNI that replaces kube-proxy turns it off', () => {
  const cluster = clusterWith({ cni: new Cilium({ kubeProxyReplacement: true }) });
  expect(cluster.kubeProxy!.daemonSet).toBeUndefined();
  expect(cluster.clusterConfiguration.toJson().proxy).toEqual({ disabled: true });
});

test('kube-vip is the endpoint or a name in its certificate, and makes ipvs strict about ARP', () => {
  const kubeVip = { address: '10.0.0.10' };
  expect(
    clusterWith({ ...HA, kubeVip, controlPlaneEndpoint: undefined }).controlPlaneEndpoint,
  ).toBe('10.0.0.10:6443');
  const cluster = clusterWith({ ...HA, kubeVip, kubeProxy: { mode: 'ipvs' } });
  expect(cluster.clusterConfiguration.toJson().apiServer.certSANs).toEqual(['10.0.0.10']);
  expect(cluster.kubeProxy!.configuration.toJson().ipvs).toEqual({ strictARP: true });
});

describe('monitoring', () => {
  const monitoring = { sources: ['10.0.0.50'] };

  test('opens what one config serves on every address, behind the firewall', () => {
    const cluster = clusterWith({ monitoring });
    const output = outputOf(cluster);
    const { etcd, scheduler, controllerManager } = output.kubeadm('cp-1').Cluster;
    expect(
      [scheduler, controllerManager].map(({ extraArgs }) => flagMap(extraArgs)['bind-address']),
    ).toEqual(['0.0.0.0', '0.0.0.0']);
    expect(flagMap(etcd.local.extraArgs)).toEqual({ 'listen-metrics-urls': 'http://0.0.0.0:2381' });
    expect(cluster.kubeProxy!.configuration.toJson().metricsBindAddress).toBe('0.0.0.0:10249');
    expect(output.hostText('cp-1', FIREWALL).match(/{[^{]*} jump/g)).toEqual([
      '{ 10249, 10257, 10259 } jump',
      '{ 2381 } jump',
    ]);
    expect(output.hostText('worker-1', FIREWALL).match(/{[^{]*} jump/g)).toEqual([
      '{ 10249 } jump',
    ]);
    expect(errorsOf(cluster)).toEqual([]);
  });

  test("opens an external etcd on the member's own address", () => {
    const cluster = clusterWith({ monitoring, etcd: { members: machines('etcd', 1, 21) } });
    expect(cluster.etcd!.pod('etcd-1').toJson().spec.containers[0].command).toContain(
      '--listen-metrics-urls=http://127.0.0.1:2381,http://10.0.0.21:2381',
    );
  });

  test('is reported beside the cis profile', () => {
    const rules = (props: object) =>
      findingsOf(clusterWith({ security: { profile: 'cis' }, ...props })).map(({ rule }) => rule);
    expect(rules({}).filter((rule) => rule.includes('cis'))).toEqual([]);
    expect(rules({ monitoring }).filter((rule) => rule.includes('cis'))).not.toEqual([]);
  });
});

test.each<[any, string]>([
  [
    { kubernetesVersion: '1.34' },
    'kubernetesVersion cannot be "1.34". Use a full Kubernetes version',
  ],
  [{ kubernetesVersion: '1.26.1' }, 'kubernetesVersion cannot be "1.26.1"'],
  [{ podCidrs: ['10.244.0.0'] }, 'podCidrs[0] cannot be "10.244.0.0". Use a CIDR'],
  [{ podCidrs: '10.244.0.0/16' }, 'podCidrs cannot be "10.244.0.0/16". Use a list'],
  [{ serviceCidrs: ['10.96.0.0/30'] }, 'serviceCidrs[0] cannot be "10.96.0.0/30"'],
  [{ controlPlane: [] }, 'controlPlane cannot be []'],
  [
    { ...HA, controlPlaneEndpoint: undefined },
    'controlPlaneEndpoint is missing. Several control planes need one address',
  ],
  [
    { controlPlaneEndpoint: 'https://api.example.com' },
    'controlPlaneEndpoint cannot be "https://api.example.com"',
  ],
  [
    { controlPlaneEndpoint: 'api.example.com:443', kubeVip: { address: '10.0.0.10' } },
    'controlPlaneEndpoint cannot be "api.example.com:443". kube-vip forwards nothing',
  ],
  [{ workers: [{ name: 'CP-1' }] }, 'name cannot be "CP-1". "cp-1" is already the name of a host'],
  [{ workers: [{ name: '../etc' }] }, 'name cannot be "../etc". It names a folder of the output'],
  [{ workers: [{ address: '10.0.0.31' }] }, 'workers cannot be'],
  [
    { workers: [{ name: 'a', address: 'a.example.com' }] },
    'workers[0].address cannot be "a.example.com"',
  ],
  [{ workers: [{ name: 'a', labels: { a: 'b,c=d' } }] }, 'workers[0].labels.a cannot be "b,c=d"'],
  [{ kubelet: { extraArgs: { v: '$(id)' } } }, 'kubelet.extraArgs.v cannot be "$(id)"'],
  [{ apiServer: { extraArgs: { '--v': '2' } } }, 'a key of apiServer.extraArgs cannot be "--v"'],
  [
    { hosts: { sysctls: { 'vm.swappiness': '1\nkernel.panic=1' } } },
    'hosts.sysctls.vm.swappiness cannot be',
  ],
  [{ cloudControllerManager: {} }, 'cloud is missing'],
  [{ kubeProxy: {}, kubeProxyService: {} }, 'both kubeProxy and kubeProxyService are given'],
  [{ waivers: [{ rule: 'a', reason: ' ' }] }, 'the reason for waiving a cannot be " "'],
])('%j is refused', (props, message) => {
  expect(() => clusterWith(props)).toThrow(`prod: ${message}`);
});
