import { App } from 'cdk8s';
import { Cluster, Flannel, GenericCloud, HetznerCloud, kubeadm } from '../../../src';
import { parseVersion } from '../../../src/core/version';
import { factsOf } from '../../../src/upstream/minors';

/** Three clusters that between them use every address family, proxy mode and etcd layout. */
export function addScenarios(app: App, kubernetesVersion: string): void {
  hardened(app, kubernetesVersion);
  dualStack(app, kubernetesVersion);
  ipv6(app, kubernetesVersion);
}

function hardened(app: App, kubernetesVersion: string): void {
  const cluster = new Cluster(app, 'hardened', {
    kubernetesVersion,
    controlPlaneEndpoint: 'api.example.com:6443',
    controlPlane: [1, 2, 3].map((n) => ({ name: `cp-${n}`, address: `10.0.0.1${n}` })),
    workers: [{ name: 'db-1', address: '10.0.0.31', kubelet: { config: { maxPods: 30 } } }],
    apiServer: { extraArgs: { 'request-timeout': '90s' }, certSans: ['other.example.com'] },
    kubelet: { config: { maxPods: 100, systemReserved: { memory: '500Mi' } } },
    kubeadm: {
      patches: [
        { target: 'kube-scheduler', patch: { metadata: { labels: { patched: 'yes' } } } },
        { target: 'kubeletconfiguration', type: 'merge', patch: { maxOpenFiles: 12345 } },
      ],
    },
    etcd: { latencyMs: 20, quotaBytes: 4 * 2 ** 30, compactionRetention: '8h' },
    security: {
      profile: 'cis',
      oidc: { issuerUrl: 'https://127.0.0.1:5556', clientId: 'kubernetes', groupsClaim: 'groups' },
    },
    kubeProxy: { mode: 'nftables' },
    cloud: new HetznerCloud(),
    cni: new Flannel(),
  });
  cluster.addNodePool('gpu', {
    labels: { 'example.com/pool': 'gpu' },
    taints: [{ key: 'example.com/gpu', effect: 'NoSchedule' }],
    kubelet: { config: { maxPods: 20 }, extraArgs: { v: '2' } },
  });
}

function dualStack(app: App, kubernetesVersion: string): void {
  const node = (name: string, n: number) => ({
    name,
    address: `10.0.0.${n}`,
    secondaryAddress: `fd00::${n}`,
  });
  new Cluster(app, 'dual-stack', {
    kubernetesVersion,
    clusterConfig: ellipticKeys(kubernetesVersion),
    kubeVip: { address: '10.0.0.10' },
    controlPlane: [node('cp-1', 11), node('cp-2', 12)],
    workers: [node('web-1', 31)],
    podCidrs: ['10.244.0.0/16', 'fd00:10:244::/56'],
    serviceCidrs: ['10.96.0.0/12', 'fd00:10:96::/112'],
    dnsDomain: 'cluster.example',
    imageMirror: 'registry.example.com/mirror',
    etcd: { members: [1, 2, 3].map((n) => ({ name: `etcd-${n}`, address: `10.0.0.2${n}` })) },
    monitoring: { sources: ['10.0.0.0/24'] },
    kubeProxy: { mode: 'ipvs', config: { ipvs: { scheduler: 'lc' } } },
    cni: new Flannel(),
  });
}

function ipv6(app: App, kubernetesVersion: string): void {
  new Cluster(app, 'ipv6', {
    kubernetesVersion,
    clusterConfig: ellipticKeys(kubernetesVersion),
    controlPlane: [{ name: 'cp-1', address: 'fd00::11', apiServerPort: 8443, taints: [] }],
    workers: [{ name: 'web-1', address: 'fd00::31' }],
    cloud: new GenericCloud({ name: 'example', image: 'registry.example.com/ccm:v1.0.0' }),
    cni: new Flannel(),
  });
}

/** Making RSA keys is most of a dry run's time, so only one scenario keeps them. */
function ellipticKeys(version: string): kubeadm.ClusterConfiguration {
  return factsOf(parseVersion(version)!).kubeadmApi === 'v1beta3'
    ? { featureGates: { PublicKeysECDSA: true } }
    : { encryptionAlgorithm: 'ECDSA-P256' };
}
