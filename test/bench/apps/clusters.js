// clusters.js CLUSTERS WORKERS: HA clusters on Hetzner, each with that many named workers.
const { App } = require('cdk8s');
const { Cluster, Flannel, HetznerCloud } = require('../../..');

const [clusters, workers] = process.argv.slice(2).map(Number);
const machines = (prefix, count, first) =>
  Array.from({ length: count }, (_, index) => ({
    name: `${prefix}-${index}`,
    address: `10.0.${(first + index) >> 8}.${(first + index) & 255}`,
  }));

const app = new App();
for (let index = 0; index < clusters; index++) {
  new Cluster(app, `cluster-${index}`, {
    kubernetesVersion: '1.34.3',
    controlPlaneEndpoint: `api-${index}.example.com:6443`,
    controlPlane: machines('cp', 3, 11),
    workers: machines('worker', workers, 257),
    podCidrs: ['10.128.0.0/10'],
    cloud: new HetznerCloud(),
    cni: new Flannel(),
  });
}
app.synth();
