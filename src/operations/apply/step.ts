import { Host } from '../../model/host';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { Action, filesSentBy } from '../plan/actions/action';
import { manifestOf, PODS } from '../plan/actions/pods';
import { nameOf } from '../plan/actions/ssh';
import { PlanStep } from '../plan/cluster-plan';

/** Work that cannot be printed as a command, because it needs a secret or what an earlier step found. */
export interface Task {
  readonly type: 'task';
  /** It completes "failed to …". */
  readonly name: string;
  run(): Promise<unknown>;
}

export interface Step extends Omit<PlanStep, 'actions' | 'rollback'> {
  readonly actions: (Action | Task)[];
  /** It runs at the same time as its neighbours that say so too, since they wait for each other. */
  readonly isConcurrent?: boolean;
}

export function task(name: string, run: () => Promise<unknown>): Task {
  return { type: 'task', name, run };
}

export function stepOn(
  host: Host | undefined,
  title: string,
  actions: Step['actions'],
  more: Partial<Step> = {},
): Step {
  return { host: host ? nameOf(host) : null, title, actions, restarts: [], ...more };
}

/** The files on its host that a step writes or deletes. */
export function pathsChangedBy({ actions }: Step): string[] {
  return actions.flatMap((action) => {
    const sent = action.type === 'task' ? undefined : filesSentBy(action);
    return action.type === 'remove-files'
      ? action.paths
      : Array.isArray(sent)
        ? sent.map(({ path }) => path)
        : [];
  });
}

/** The files that a step has kubeadm generate again. */
export function pathsGeneratedBy({ actions }: Step): string[] {
  return actions.flatMap((action) => {
    if (action.type === 'kubeadm-upgrade') {
      return [...PODS.map(manifestOf), DEFAULT_PATH.kubeletConfig];
    }
    if (action.type === 'restart-pod' && action.rewrite) {
      return [manifestOf(action.pod)];
    }
    return action.type === 'reconfigure-kubelet' && action.rewritesConfig
      ? [DEFAULT_PATH.kubeletConfig]
      : [];
  });
}

export function has({ actions }: Step, type: Action['type']): boolean {
  return actions.some((action) => action.type === type);
}

/** Neighbours that do the same to different workers may overlap. All else goes one at a time. */
export function batchesOf(steps: readonly Step[]): Step[][] {
  const kindOf = ({ subject, isConcurrent }: Step): string | undefined =>
    isConcurrent
      ? 'concurrent'
      : subject?.host.role === 'worker' || subject?.host.role === 'pool'
        ? subject.effect
        : undefined;
  const batches: Step[][] = [];
  for (const step of steps) {
    const batch = batches.at(-1);
    if (
      batch &&
      kindOf(step) &&
      kindOf(step) === kindOf(batch[0]) &&
      batch.every(({ host }) => host !== step.host)
    ) {
      batch.push(step);
    } else {
      batches.push([step]);
    }
  }
  return batches;
}
