import { Host } from '../../model/host';
import { Action, filesSentBy } from '../plan/actions/action';
import { nameOf } from '../plan/actions/ssh';
import { PlanStep } from '../plan/cluster-plan';

/** Work that cannot be printed as a command, because it needs a secret or what an earlier step found. */
export interface Task {
  readonly type: 'task';
  /** As a message ends: "could not …". */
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

export function has({ actions }: Step, type: Action['type']): boolean {
  return actions.some((action) => action.type === type);
}
