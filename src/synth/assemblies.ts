import { App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { getOrAdd } from '../core/collections';
import { errorAt, invalid } from '../core/errors';
import { hookIntoSynth } from './app-hook';
import { ClusterAssembly } from './assembly';

const assembliesByChart = new WeakMap<Construct, ClusterAssembly>();
const assembliesByApp = new WeakMap<App, Map<string, ClusterAssembly>>();

/** The assembly of the enclosing cluster or, outside one, of the enclosing chart. */
export function assemblyOf(scope: Construct): ClusterAssembly {
  return findAssembly(scope, (chart) => addAssembly(chart, false));
}

/** As `assemblyOf`, for a reader: a chart that has none gets one that synthesis never sees. */
export function assemblyToRead(scope: Construct): ClusterAssembly {
  return findAssembly(scope, (chart) => new ClusterAssembly(chart, false));
}

function findAssembly(
  scope: Construct,
  create: (chart: Chart) => ClusterAssembly,
): ClusterAssembly {
  const scopes = scope.node.scopes;
  const cluster = scopes.map((each) => assembliesByChart.get(each)).find((a) => a?.ownsManifests);
  const chart = scopes.reverse().find(Chart.isChart);
  if (!chart) {
    throw errorAt(scope, 'this construct is outside any chart. Put it in a Chart or a Cluster.');
  }
  return cluster ?? assembliesByChart.get(chart) ?? create(chart);
}

/** Makes `app.synth()` write a folder for the chart. */
export function addAssembly(chart: Chart, ownsManifests: boolean): ClusterAssembly {
  const assembly = new ClusterAssembly(chart, ownsManifests);
  const siblings = assembliesOf(App.of(chart));
  const twin = siblings.get(assembly.name.toLowerCase());
  if (twin) {
    const remedy = `${twin.chart.node.path} already writes that folder. Give each its own id.`;
    throw invalid(chart, 'the id', assembly.name, remedy);
  }
  siblings.set(assembly.name.toLowerCase(), assembly);
  assembliesByChart.set(chart, assembly);
  return assembly;
}

function assembliesOf(app: App): Map<string, ClusterAssembly> {
  return getOrAdd(assembliesByApp, app, () => {
    const assemblies = new Map<string, ClusterAssembly>();
    hookIntoSynth(app, () => [...assemblies.values()]);
    return assemblies;
  });
}
