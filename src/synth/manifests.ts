import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { getOrAdd } from '../core/collections';

/** The API objects that belong to a chart. Unlike `Chart.toJson`, it does not walk the whole app. */
export function apiObjectsOf(chart: Chart): object[] {
  return inDependencyOrder(chart)
    .filter((object) => object.chart === chart)
    .map((object) => object.toJson());
}

/** The objects of each child of the cluster that has any, by the name of the child's file. */
export function manifestsOf(chart: Chart): Map<string, object[]> {
  const objectsByFile = new Map<string, object[]>();
  for (const child of chart.node.children) {
    const stem = child.node.id.toLowerCase().replace(/[^a-z0-9]+/g, '-');
    for (const object of inDependencyOrder(child)) {
      getOrAdd(objectsByFile, `${stem.slice(0, 200)}.k8s.yaml`, () => []).push(object.toJson());
    }
  }
  return objectsByFile;
}

/** The order of creation, except that an object waits for what it or a scope around it depends on. */
function inDependencyOrder(root: IConstruct): ApiObject[] {
  const objects = objectsUnder(root);
  const waiting = new Set(objects);
  const ordered: ApiObject[] = [];
  const place = (object: ApiObject): void => {
    if (waiting.delete(object)) {
      const scopes = object.node.scopes.slice(root.node.scopes.length - 1);
      scopes
        .flatMap(({ node }) => node.dependencies)
        .flatMap(objectsUnder)
        .forEach(place);
      ordered.push(object);
    }
  };
  objects.forEach(place);
  return ordered;
}

function objectsUnder(scope: IConstruct): ApiObject[] {
  return scope.node.findAll().filter(ApiObject.isApiObject) as ApiObject[];
}
