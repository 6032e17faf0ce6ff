import { readFileSync } from 'node:fs';
import { App } from 'cdk8s';
import { Cluster, Flannel } from 'cdk8s-kubeadm';

const outputs = JSON.parse(readFileSync('network.json', 'utf8'));

const app = new App();
const cluster = new Cluster(app, 'prod', {
  kubernetesVersion: '1.36.7',
  controlPlaneEndpoint: outputs.endpoint.value,
  controlPlane: outputs.control_planes.value,
  cni: new Flannel(),
  hosts: {
    ssh: { user: 'ops' },
    cloudConfig: {
      users: [
        {
          name: 'ops',
          sudo: 'ALL=(ALL) NOPASSWD:ALL',
          ssh_authorized_keys: [readFileSync('ops.pub', 'utf8').trim()],
        },
      ],
    },
  },
});
cluster.addNodePool('general', {
  addressFrom: { cidr: outputs.subnet.value },
  joinTokens: ['v1'],
});
app.synth();
