import { App } from 'cdk8s';
import { Cluster, Flannel } from 'cdk8s-kubeadm';

/** One machine that runs everything. */
export function singleNode(app: App): void {
  new Cluster(app, 'single-node', {
    kubernetesVersion: '1.34.3',
    // Without its taint, the control plane runs your pods too.
    controlPlane: [{ name: 'node-1', address: '192.168.1.10', taints: [] }],
    cni: new Flannel(),
  });
}
