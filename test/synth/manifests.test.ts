import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { clusterWith, outputOf, ownChart } from '../support/synth';

const object = (scope: Construct, name: string) =>
  new ApiObject(scope, name, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
const namesOf = (objects: any[]) =>
  objects.map(({ metadata }) => metadata.name).filter((name) => name.length === 1);

test.each<[string, (scope: Construct) => void]>([
  ['an object', (scope) => object(scope, 'a').addDependency(object(scope, 'b'))],
  [
    'the construct around an object',
    (scope) => {
      const [first, second] = ['first', 'second'].map((id) => new Construct(scope, id));
      object(first, 'a');
      object(second, 'b');
      first.node.addDependency(second);
    },
  ],
])('a Cluster orders a dependency of %s as a Chart does', (_, describe) => {
  const [cluster, chart]: Chart[] = [clusterWith(), ownChart()];
  [cluster, chart].forEach((scope) => describe(new Construct(scope, 'own')));
  expect(namesOf(chart.toJson())).toEqual(['b', 'a']);
  expect(namesOf(cluster.toJson())).toEqual(['b', 'a']);
  expect(namesOf(outputOf(cluster).documents('manifests/own.k8s.yaml'))).toEqual(['b', 'a']);
});
