import { Flannel, HetznerCloud } from '../../../src';
import { KNOWN_MINORS, NEWEST_MINOR, NEWEST_RELEASED_MINOR } from '../../../src/upstream/minors';
import { clusterWith, errorsOf, findingsOf, machines, outputOf } from '../../support/synth';

const FROZEN = [
  'hosts/cp-1/etc/kubernetes/kubeadm.yaml',
  'hosts/cp-2/etc/kubernetes/kubeadm.yaml',
  'hosts/pool/etc/kubernetes/kubeadm.yaml',
  'hosts/etcd-1/etc/kubernetes/manifests/etcd.yaml',
];

function scenario(minor: number) {
  const cluster = clusterWith({
    kubernetesVersion: `1.${minor}.1`,
    controlPlane: machines('cp', 2, 11),
    etcd: { members: machines('etcd', 3, 21) },
    kubeProxy: { mode: minor < 29 ? 'iptables' : 'nftables' },
    security: { oidc: { issuerUrl: 'https://id.example.com', clientId: 'k8s' } },
    cloud: new HetznerCloud(),
    cni: new Flannel(),
  });
  cluster.addNodePool('pool', { labels: { pool: 'a' }, kubelet: { config: { maxPods: 50 } } });
  return cluster;
}

test.each(KNOWN_MINORS)('1.%d', (minor) => {
  const cluster = scenario(minor);
  const { files } = outputOf(cluster);
  const images = /## Images\n[^#]*/.exec(files['README.md'])![0];
  const proxyConfig = cluster.kubeProxy!.configMap!.toJson().data['config.conf'];
  expect([...FROZEN.map((path) => files[path]), proxyConfig, images].join('\n')).toMatchSnapshot();
  expect(errorsOf(cluster)).toEqual([]);
});

test.each([NEWEST_MINOR, NEWEST_MINOR + 1])(
  'the unreleased 1.%d works, with one more warning',
  (minor) => {
    const known = findingsOf(scenario(NEWEST_RELEASED_MINOR)).map(({ rule }) => rule);
    const added = findingsOf(scenario(minor)).filter(({ rule }) => !known.includes(rule));
    expect(added.map(({ severity }) => severity)).toEqual(['warning']);
  },
);
