import { App } from 'cdk8s';
import { Cilium, Cluster } from 'cdk8s-kubeadm';

/** A hardened cluster with etcd on its own machines, and kube-vip in place of a load balancer. */
export function bareMetal(app: App, kubernetesVersion = '1.36.7'): void {
  new Cluster(app, 'bare-metal', {
    kubernetesVersion,
    kubeVip: { address: '10.0.0.10' },
    controlPlane: [
      { name: 'cp-1', address: '10.0.0.11' },
      { name: 'cp-2', address: '10.0.0.12' },
    ],
    etcd: {
      members: [
        { name: 'etcd-1', address: '10.0.0.21' },
        { name: 'etcd-2', address: '10.0.0.22' },
        { name: 'etcd-3', address: '10.0.0.23' },
      ],
      firewall: true,
      snapshots: { keep: 28 },
    },
    workers: [
      { name: 'web-1', address: '10.0.0.31' },
      {
        name: 'db-1',
        address: '10.0.0.32',
        taints: [{ key: 'example.com/database', effect: 'NoSchedule' }],
        kubelet: { config: { maxPods: 30 } },
      },
    ],
    security: { profile: 'cis' },
    cni: new Cilium({ unattended: true }),
    argoCd: { repoUrl: 'git@github.com:example/clusters.git' },
  });
}
