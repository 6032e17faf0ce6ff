import { AzureCloud, Calico, Cilium, Flannel, HetznerCloud } from '../../../src';
import { clusterWith, machines, outputOf } from '../../support/synth';

const imageMirror = 'registry.example.com/mirror';
const recordOf = (props: object) => outputOf(clusterWith(props)).record;

test.each<[string, () => object]>([
  [
    'Flannel, kube-vip and Hetzner',
    () => ({ cni: new Flannel(), kubeVip: { address: '10.0.0.10' }, cloud: new HetznerCloud() }),
  ],
  [
    'Cilium, Argo CD and Azure',
    () => ({
      cni: new Cilium(),
      argoCd: { repoUrl: 'git@example.com:a.git' },
      cloud: new AzureCloud(),
    }),
  ],
  [
    'Calico, etcd hosts and our CoreDNS',
    () => ({ cni: new Calico(), etcd: { members: machines('etcd', 3, 21) }, dns: {} }),
  ],
  [
    "the user's images",
    () => ({
      kubeProxy: { image: 'example.org/proxy:v1.34.3' },
      dns: { image: 'coredns/coredns:1.12.0' },
    }),
  ],
])('with %s, the sources of a mirror are what the cluster would pull without it', (_, props) => {
  const [direct, mirrored] = [{}, { imageMirror }].map(
    (more) => recordOf({ ...props(), ...more }).images,
  );

  expect(direct.filter(({ source, target }: any) => source !== target)).toEqual([]);
  expect(mirrored.filter(({ target }: any) => !target.startsWith(`${imageMirror}/`))).toEqual([]);
  expect(mirrored.map(({ source }: any) => source).sort()).toEqual(
    direct.map(({ source }: any) => source),
  );
});

test('the packages are those of all hosts, each once, with its repository', () => {
  const { packages } = recordOf({
    kubernetesVersion: '1.36.7',
    hosts: { extraPackages: ['jq=1.7'] },
    workers: [{ name: 'w-1' }, { name: 'w-2', host: { os: 'rhel' } }],
  });
  const named = (name: string) => packages.filter((each: any) => each.name === name);
  const kubernetes = 'https://pkgs.k8s.io/core:/stable:/v1.36';

  expect(named('kubelet')).toEqual([
    { os: 'debian', name: 'kubelet', version: '1.36.7', repository: `${kubernetes}/deb/` },
    { os: 'rhel', name: 'kubelet', version: '1.36.7', repository: `${kubernetes}/rpm/` },
  ]);
  expect(named('containerd.io')[0].repository).toBe('https://download.docker.com/linux');
  expect(named('jq')[0]).toEqual({ os: 'debian', name: 'jq', version: '1.7' });
  expect(recordOf({ hosts: { installPackages: false } }).packages).toBeUndefined();
});
