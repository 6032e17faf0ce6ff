import { JsonPatch } from 'cdk8s';
import { Cilium, Flannel } from '../../../src';
import { clusterWith, machines, outputOf } from '../../support/synth';

const withEtcd = () => clusterWith({ etcd: { members: machines('etcd', 3, 21) } });

describe('cluster.host', () => {
  test.each([
    ['cp-1', 'Init'],
    ['worker-1', 'Join'],
    ['batch', 'Join'],
  ])('patches the kubeadm document of %s', (name, kind) => {
    const cluster = withEtcd();
    cluster.addNodePool('batch');
    cluster
      .host(name)
      .kubeadmConfiguration.addJsonPatch(JsonPatch.add('/nodeRegistration/taints', []));
    expect(outputOf(cluster).kubeadm(name)[kind].nodeRegistration.taints).toEqual([]);
  });

  test("patches one member's pod", () => {
    const cluster = withEtcd();
    cluster.host('etcd-2').etcdPod.addJsonPatch(JsonPatch.add('/metadata/labels/rack', 'b'));
    const { hostYaml } = outputOf(cluster);
    const rackOf = (name: string) =>
      hostYaml(name, '/etc/kubernetes/manifests/etcd.yaml').metadata.labels.rack;
    expect(['etcd-1', 'etcd-2'].map(rackOf)).toEqual([undefined, 'b']);
  });

  test('adds files to one host each, under the same id', () => {
    const cluster = withEtcd();
    for (const name of ['cp-1', 'etcd-1']) {
      cluster.host(name).addFile('motd', { path: '/etc/motd', content: name });
    }
    const files = Object.entries(outputOf(cluster).files);
    expect(Object.fromEntries(files.filter(([path]) => path.endsWith('/motd')))).toEqual({
      'hosts/cp-1/etc/motd': 'cp-1',
      'hosts/etcd-1/etc/motd': 'etcd-1',
    });
  });

  test('says what to use for a host or a document that is not there', () => {
    const cluster = withEtcd();
    expect(() => cluster.host('cp-9')).toThrow(/the host cannot be "cp-9".*etcd-1.*cp-1/);
    expect(() => cluster.host('CP-1')).toThrow('the host cannot be "CP-1"');
    expect(() => cluster.host('cp-1').etcdPod).toThrow('use kubeadm.patches');
    expect(() => cluster.host('etcd-1').kubeadmConfiguration).toThrow('Patch its etcdPod');
  });
});

test.each([
  [new Flannel(), '/metadata/labels/site', 'manifests/flannel.k8s.yaml'],
  [new Cilium(), '/site', 'helm/cilium.values.yaml'],
])('a patch of cniDocument reaches only its own cluster (%#)', (cni, path, file) => {
  const [patched, other] = [clusterWith({ cni }), clusterWith({ cni })];
  patched.cniDocument!.addJsonPatch(JsonPatch.add(path, 'north'));
  expect(outputOf(patched).files[file]).toContain('site: north');
  expect(outputOf(other).files[file]).not.toContain('site: north');
});
