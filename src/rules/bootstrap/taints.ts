import { TAINT_KEY } from '../../upstream/defaults';
import { Node, Taint } from '../../model/node';
import { ClusterModel } from '../../model/cluster';
import { Value } from '../../model/read/value';

export const UNINITIALIZED = { key: TAINT_KEY.uninitialized, value: 'true', effect: 'NoSchedule' };
export const NOT_READY = { key: TAINT_KEY.notReady, value: '', effect: 'NoSchedule' };

export function tolerates(tolerations: Value, taint: Taint): boolean {
  return tolerations.items.some((toleration) => {
    const [key, value, effect, operator] = ['key', 'value', 'effect', 'operator'].map(
      (field) => toleration.get(field).text ?? '',
    );
    const matches =
      operator === 'Exists'
        ? key === '' || key === taint.key
        : key === taint.key && value === taint.value;
    return matches && (effect === '' || effect === taint.effect);
  });
}

/** The first taint that keeps a pod with these tolerations off the node for good. */
export function untoleratedTaint(node: Node, tolerations: Value): Taint | undefined {
  return node.taints.find(
    (taint) =>
      taint.effect !== 'PreferNoSchedule' &&
      taint.key !== UNINITIALIZED.key &&
      !tolerates(tolerations, taint),
  );
}

/** Wherever a node or the kubelet's config has a taint with that key. */
export function givenTaints(cluster: ClusterModel, key: string): Value[] {
  return [
    ...cluster.nodes.map(({ registration }) => registration.get('taints')),
    ...cluster.configsFor('kubelet').map((config) => config.get('registerWithTaints')),
  ].flatMap(({ items }) => items.filter((taint) => taint.get('key').string === key));
}
