// joins.js COUNT: that many Join files, the same as test/bench/chart gives.
const { App, Chart } = require('cdk8s');
const { KubeadmJoin } = require('../../..');

const app = new App();
const chart = new Chart(app, 'joins');
for (let index = 0; index < Number(process.argv[2]); index++) {
  new KubeadmJoin(chart, `node-${index}`, {
    kubernetesVersion: '1.36.7',
    controlPlaneEndpoint: 'api.example.com:6443',
    node: {
      name: `node-${index}`,
      address: `10.0.${1 + Math.floor(index / 250)}.${1 + (index % 250)}`,
      labels: { 'example.com/rack': `r${index % 40}` },
    },
  });
}
app.synth();
