// clusters.js CLUSTERS WORKERS: HA clusters on Hetzner, each with that many named workers.
// No two share a node name, an address, a pod range or an endpoint.
const { App } = require('cdk8s');
const { Cluster, Flannel, HetznerCloud } = require('../../..');

const [clusters, workers] = process.argv.slice(2).map(Number);
const nodeBits = Math.ceil(Math.log2(workers + 20));
const addressAt = (offset) => `10.${offset >> 16}.${(offset >> 8) & 255}.${offset & 255}`;

const app = new App();
for (let index = 0; index < clusters; index++) {
  const first = index << nodeBits;
  const machines = (role, count, offset) =>
    Array.from({ length: count }, (_, number) => ({
      name: `c${index}-${role}-${number}`,
      address: addressAt(first + offset + number),
    }));
  new Cluster(app, `cluster-${index}`, {
    kubernetesVersion: '1.36.7',
    controlPlaneEndpoint: `api-${index}.example.com:6443`,
    controlPlane: machines('cp', 3, 11),
    workers: machines('worker', workers, 20),
    podCidrs: [`${addressAt((128 << 16) + (first << 8))}/${24 - nodeBits}`],
    cloud: new HetznerCloud(),
    cni: new Flannel(),
  });
}
app.synth();
