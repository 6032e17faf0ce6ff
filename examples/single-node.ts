import { App } from 'cdk8s';
import { Cluster, Flannel } from 'cdk8s-kubeadm';

/** One machine that runs everything. */
export function singleNode(app: App, kubernetesVersion = '1.36.7'): void {
  new Cluster(app, 'single-node', {
    kubernetesVersion,
    // Without its taint, the control plane runs your pods too.
    controlPlane: [{ name: 'node-1', address: '192.168.1.10', taints: [] }],
    cni: new Flannel(),
  });
}
