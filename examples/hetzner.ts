import { App } from 'cdk8s';
import { ArgoCdApplication, Cluster, Flannel, HetznerCloud } from 'cdk8s-kubeadm';

/** Three control planes behind a Hetzner load balancer, and a pool of workers. */
export function hetzner(app: App, kubernetesVersion = '1.36.7'): void {
  const cluster = new Cluster(app, 'hetzner', {
    kubernetesVersion,
    controlPlaneEndpoint: 'api.example.com:6443',
    controlPlane: [
      { name: 'cp-1', address: '10.0.0.11' },
      { name: 'cp-2', address: '10.0.0.12' },
      { name: 'cp-3', address: '10.0.0.13' },
    ],
    kubeProxy: { mode: 'nftables' },
    cloud: new HetznerCloud(),
    cni: new Flannel(),
  });
  cluster.addNodePool('general', { labels: { 'example.com/pool': 'general' } });
  new ArgoCdApplication(cluster, 'argocd', { repoUrl: 'https://git.example.com/clusters.git' });
}
