import { NodePoolOptions } from '../../constructs/kubeadm/options';
import { Data, isData, nonEmpty } from '../../core/data';
import { isSame } from './diff';
import { section } from './options';

/** These describe one machine, even when it is the only one so far. */
const OWN_FLAGS = ['node-ip', 'node-labels', 'provider-id', 'hostname-override'];

type Hoisted = Pick<NodePoolOptions, 'kubelet' | 'kubeadm'>;

/** Splits the kubelet flags and kubeadm options that all nodes have from those of each. */
export function hoist<T extends NodePoolOptions>(
  nodes: readonly T[],
): { shared: Hoisted; own: T[] } {
  const flags = split(nodes.map(({ kubelet }) => kubelet?.extraArgs));
  const kubeadm = split(nodes.map((node) => node.kubeadm));
  const hoisted = (extraArgs: Data | undefined, options: Data | undefined): Hoisted =>
    ({ kubelet: extraArgs && { extraArgs }, kubeadm: options }) as Hoisted;
  return {
    shared: hoisted(flags.shared, kubeadm.shared),
    own: nodes.map((node, index) => ({
      ...node,
      ...hoisted(flags.own[index], kubeadm.own[index]),
    })),
  };
}

function split(sections: readonly unknown[]): { shared?: Data; own: (Data | undefined)[] } {
  const maps = sections.map((each) => new Map(Object.entries(isData(each) ? each : {})));
  const shared = new Map(
    [...maps[0]].filter(
      ([key, value]) =>
        !OWN_FLAGS.includes(key) && maps.every((other) => isSame(other.get(key), value)),
    ),
  );
  return {
    shared: section(Object.fromEntries(shared)),
    own: maps.map((map) =>
      nonEmpty(Object.fromEntries([...map].filter(([key]) => !shared.has(key)))),
    ),
  };
}
