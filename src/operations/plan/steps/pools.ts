import { shellWord } from '../../../core/shell';
import { Machine } from '../../../model/load/stored-cluster';
import { Transition } from '../transition';
import { indented } from './target';

export function labelsOf({ node }: Machine): Map<string, string> {
  const pairs = node?.kubeletFlags.items('node-labels').map(({ item }) => item.split('=')) ?? [];
  return new Map(pairs.map(([key, value = '']) => [key, value]));
}

/** Repeats commands for each machine of a pool, in turn. For any other host they run as they are. */
export function onEachMachine(transition: Transition, old: Machine, commands: string[]): string[] {
  if (old.role !== 'pool' || commands.length === 0) {
    return commands;
  }
  const addresses = `'jsonpath={.status.addresses[?(@.type!="Hostname")].address}'`;
  const address = `address=$(kubectl get node "$node" -o ${addresses} | cut -d' ' -f1)`;
  return [
    `nodes=${findMachines(transition, old)}`,
    `for node in $nodes; do\n${indented([address, ...commands])}\ndone`,
  ];
}

/** A pool's machines are the nodes that have its labels and that nothing else in the files claims. */
function findMachines({ before, after }: Transition, pool: Machine): string {
  const variable = `POOL_${pool.name.replace(/\W/g, '_')}`;
  const labels = labelsOf(pool);
  const lookalikes = [...before.machines.values(), ...after.machines.values()].filter((other) => {
    const theirs = labelsOf(other);
    return other.name !== pool.name && [...labels].every(([key, v]) => theirs.get(key) === v);
  });
  const selector = new Set([...labels].map(([key, value]) => `${key}=${value}`));
  selector.add('!node-role.kubernetes.io/control-plane');
  // Without a Cluster, most nodes are described elsewhere.
  let isClear = labels.size > 0 || before.record.initialized !== undefined;
  for (const other of lookalikes.filter(({ role }) => role === 'pool')) {
    const own = [...labelsOf(other)].find(([key]) => !labels.has(key));
    isClear &&= own !== undefined;
    selector.add(own?.join('!=') ?? '');
  }
  if (!isClear) {
    return `\${${variable}:?no label sets this pool apart, so set this to the names of its nodes}`;
  }
  const named = lookalikes
    .filter(({ role }) => role === 'worker')
    .map(({ name, node }) => `metadata.name!=${node?.name ?? name}`);
  const fields =
    named.length > 0 ? ` --field-selector ${shellWord([...new Set(named)].join())}` : '';
  const query = `kubectl get nodes -l ${shellWord([...selector].join())}${fields} -o name | cut -d/ -f2`;
  return `\${${variable}:-$(${query})}`;
}
