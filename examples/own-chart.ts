import { App, Chart } from 'cdk8s';
import { CloudControllerManager, HetznerCloud, KubeadmJoin, KubeProxy } from 'cdk8s-kubeadm';

/** Single constructs in a chart of your own, for a cluster that another tool created. */
export function ownChart(app: App, kubernetesVersion = '1.36.7'): void {
  const chart = new Chart(app, 'own-chart');
  const facts = { kubernetesVersion, controlPlaneEndpoint: 'api.example.com:6443' };

  new KubeProxy(chart, 'proxy', { ...facts, podCidrs: ['10.244.0.0/16'], mode: 'nftables' });
  new CloudControllerManager(chart, 'cloud', { ...facts, cloud: new HetznerCloud() });
  new KubeadmJoin(chart, 'gpu', {
    ...facts,
    externalCloudProvider: true,
    pool: { taints: [{ key: 'example.com/gpu', effect: 'NoSchedule' }] },
  });
}
