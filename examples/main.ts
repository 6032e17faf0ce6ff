import { App } from 'cdk8s';
import { bareMetal } from './bare-metal';
import { fleet } from './fleet';
import { hetzner } from './hetzner';
import { ownChart } from './own-chart';
import { singleNode } from './single-node';

// `npm start -- 1.37.3` gives the examples another version.
const [kubernetesVersion] = process.argv.slice(2);

const app = new App();
for (const example of [singleNode, hetzner, bareMetal, ownChart, fleet]) {
  example(app, kubernetesVersion);
}
app.synth();
