import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { getOrAdd } from '../core/collections';

/** The API objects that belong to a chart. Unlike `Chart.toJson`, it does not walk the whole app. */
export function apiObjectsOf(chart: Chart): object[] {
  return objectsUnder(chart)
    .filter((object) => object.chart === chart)
    .map((object) => object.toJson());
}

/** The objects of each child of the cluster that has any, by the name of the child's file. */
export function manifestsOf(chart: Chart): Map<string, object[]> {
  const objectsByFile = new Map<string, object[]>();
  for (const child of chart.node.children) {
    const stem = child.node.id.toLowerCase().replace(/[^a-z0-9]+/g, '-');
    for (const object of objectsUnder(child)) {
      getOrAdd(objectsByFile, `${stem.slice(0, 200)}.k8s.yaml`, () => []).push(object.toJson());
    }
  }
  return objectsByFile;
}

function objectsUnder(scope: IConstruct): ApiObject[] {
  return scope.node.findAll().filter(ApiObject.isApiObject) as ApiObject[];
}
