import { unique } from '../../../core/collections';
import { listed } from '../../../core/wording';
import { Host } from '../../../model/host';
import { HOST_PATH } from '../../../model/host-paths';
import { TAINT_KEY } from '../../../upstream/defaults';
import { Action, ForEachMachine, SingleAction } from '../actions/action';
import { machineOf } from '../actions/ssh';
import { PlanStep, REVERSE_PLAN } from '../cluster-plan';
import { PoolTokenChange, Transition } from '../transition';
import { copyFiles } from './files';

/** Repeats actions for each machine of a pool. For any other host they stay as they are. */
export function onEachMachine(
  transition: Transition,
  old: Host,
  actions: SingleAction[],
): Action[] {
  return old.role === 'pool' && !old.machine
    ? [{ type: 'for-each-machine', pool: old.name, nodes: nodesOf(transition, old), actions }]
    : actions;
}

/** Makes the cluster accept the pools' tokens of the new folder, and no others. */
export function syncPoolTokens(
  { primaryControlPlane: host }: Transition,
  { missing, unrevoked }: PoolTokenChange,
): PlanStep[] {
  const parts = [
    ...(missing.length > 0 ? [`publish ${listed(missing)}`] : []),
    ...(unrevoked.length > 0 ? [`revoke ${listed(unrevoked)}`] : []),
  ];
  if (!host || parts.length === 0) {
    return [];
  }
  const hasFile = host.files.has(HOST_PATH.poolTokens);
  return [
    {
      host: host.name,
      subject: { host, effect: 'prepare' },
      title: `Update the pools' tokens: ${parts.join(', and ')}`,
      actions: [
        ...copyFiles(host, hasFile ? [HOST_PATH.poolTokens] : []),
        { type: 'sync-pool-tokens', on: machineOf(host), hasFile },
      ],
      restarts: [],
      rollback: REVERSE_PLAN,
    },
  ];
}

/** The pods of the nodes that leave need somewhere to go. */
export function awaitPool(transition: Transition, pool: Host): PlanStep {
  return {
    host: pool.name,
    title: 'Check that the new pool has machines: start them with its rendered user data first',
    actions: [
      {
        type: 'for-each-machine',
        pool: pool.name,
        nodes: nodesOf(transition, pool),
        needsOne: true,
        actions: [{ type: 'wait-for-node', on: machineOf(pool) }],
      },
    ],
    restarts: [],
    waitsFor: 'Ready nodes',
    rollback: 'None is needed.',
  };
}

/** A pool's machines are the nodes that have its labels and that nothing else in the files claims. */
function nodesOf({ before, after }: Transition, pool: Host): ForEachMachine['nodes'] {
  const labelsOf = ({ node }: Host): Map<string, string> => node?.labels ?? new Map();
  const labels = labelsOf(pool);
  // Without a Cluster, most nodes are described elsewhere.
  if (labels.size === 0 && !before.isComplete) {
    return undefined;
  }
  const lookalikes = [...before.hosts.values(), ...after.hosts.values()].filter((other) => {
    const theirs = labelsOf(other);
    return (
      other.name !== pool.name && [...labels].every(([key, value]) => theirs.get(key) === value)
    );
  });
  const selector = [...[...labels].map((label) => label.join('=')), `!${TAINT_KEY.controlPlane}`];
  for (const other of lookalikes.filter(({ role }) => role === 'pool')) {
    const own = [...labelsOf(other)].find(([key]) => !labels.has(key));
    if (!own) {
      return undefined;
    }
    selector.push(own.join('!='));
  }
  const workers = lookalikes.filter(({ role }) => role === 'worker');
  return {
    labelSelector: unique(selector),
    exceptNames: unique(workers.map(({ name, node }) => node?.name ?? name)),
  };
}
