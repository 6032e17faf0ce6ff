import { App } from 'cdk8s';
import { bareMetal } from './bare-metal';
import { fleet } from './fleet';
import { hetzner } from './hetzner';
import { ownChart } from './own-chart';
import { singleNode } from './single-node';

const app = new App();
for (const example of [singleNode, hetzner, bareMetal, ownChart, fleet]) {
  example(app);
}
app.synth();
