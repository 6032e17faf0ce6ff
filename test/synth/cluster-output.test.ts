import * as fs from 'node:fs';
import { App } from 'cdk8s';
import { ClusterOutput } from '../../src';
import { ownChart } from '../support/synth';

test.each(['files', 'findings'] as const)(
  'asking a plain chart for its %s changes nothing',
  (method) => {
    const chart = ownChart();
    ClusterOutput.of(chart)[method]();
    const app = App.of(chart);
    app.synth();
    expect(fs.readdirSync(app.outdir)).toEqual(['mine.k8s.yaml']);
  },
);
