import { App, Chart } from 'cdk8s';
import { ConfigMap } from 'cdk8s-plus-27';
import { ArgoCdApplicationSet, Calico, Cluster } from 'cdk8s-kubeadm';

/** A loop over sites that route to each other, and one Argo CD that syncs them all. */
export function fleet(app: App, kubernetesVersion = '1.36.7'): void {
  ['north', 'south'].forEach((site, index) => {
    const cluster = new Cluster(app, `edge-${site}`, {
      kubernetesVersion,
      controlPlane: [{ name: 'node-1', address: `192.168.${index}.10`, taints: [] }],
      podCidrs: [`10.${100 + index}.0.0/16`],
      serviceCidrs: [`10.200.${index}.0/24`],
      connectedNetworks: ['wan'],
      cni: new Calico({ unattended: true }),
    });
    new ConfigMap(cluster, 'site', {
      metadata: { name: 'site', namespace: 'default' },
      data: { name: site, dns: cluster.dnsAddress },
    });
  });

  new ArgoCdApplicationSet(new Chart(app, 'hub'), 'clusters', {
    repoUrl: 'https://git.example.com/clusters.git',
  });
}
