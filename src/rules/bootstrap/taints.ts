import { ClusterModel } from '../../model/cluster';
import { Value } from '../../model/read/value';

/** Wherever a node or the kubelet's config has a taint with that key. */
export function givenTaints(cluster: ClusterModel, key: string): Value[] {
  return [
    ...cluster.nodes.map(({ registration }) => registration.get('taints')),
    ...cluster.configsFor('kubelet').map((config) => config.get('registerWithTaints')),
  ].flatMap(({ items }) => items.filter((taint) => taint.get('key').string === key));
}
