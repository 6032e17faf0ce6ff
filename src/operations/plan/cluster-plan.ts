import { listed } from '../../core/wording';
import { Host } from '../../model/host';
import { Action, SingleAction } from './actions/action';
import { toBash } from './actions/bash';
import { Workspace } from './actions/ssh';

/** One difference. Hosts that have the same one share an entry. */
export interface Change {
  /** A file, a kubeadm document or an API object. */
  readonly subject: string;
  readonly hosts?: string[];
  /** Absent when the whole subject came or went. */
  readonly field?: string;
  readonly kind: 'added' | 'removed' | 'changed';
  readonly before?: string;
  readonly after?: string;
  /** For text without fields: the lines that differ, each after a `-` or a `+`. */
  readonly lines?: string[];
}

/** What Argo CD does with one object of the manifests. */
export interface Sync {
  readonly object: string;
  /** `keep`: the object left git, and is guarded against pruning. */
  readonly action: 'create' | 'update' | 'prune' | 'keep';
  readonly rollsPods: boolean;
}

export interface PlanStep {
  /** The host or pool that it changes. `null` for the cluster as a whole. */
  readonly host: string | null;
  readonly title: string;
  /** The waits are included. */
  readonly actions: Action[];
  readonly restarts: string[];
  /** What is true once the actions have ended well. */
  readonly waitsFor?: string;
  readonly rollback: string;
  /** What it does to which machine. Only `join` and `update` leave that one as the new folder says. */
  readonly subject?: {
    readonly host: Host;
    readonly effect: 'join' | 'leave' | 'prepare' | 'update' | 'restart';
  };
  /** Gives the host its files back, if what restarted stays down. Absent where that would do harm. */
  readonly undo?: SingleAction[];
}

export interface Refused {
  readonly id: string;
  readonly reason: string;
  readonly safeRoute: string;
}

/** A difference for which the plan knows no way to make it take effect. */
export interface Unknown {
  readonly subject: string;
  readonly hosts?: string[];
  readonly reason: string;
}

export interface ClusterPlan {
  readonly name: string;
  /** `outside` holds the files of dist that belong to no cluster. */
  readonly status: 'added' | 'removed' | 'changed' | 'unchanged' | 'outside';
  readonly changes: Change[];
  readonly argoCd: Sync[];
  /** None when anything is refused. */
  readonly steps: PlanStep[];
  /** Present for a cluster that is in both trees, and differs. */
  readonly workspace?: Workspace;
  readonly applyFirst?: boolean;
  readonly refusals: Refused[];
  readonly notUnderstood: Unknown[];
  readonly notes: string[];
}

/** What the steps need to know beyond the two trees. */
export interface PlanSettings {
  readonly secrets: string;
  readonly replace: ReadonlySet<string>;
  readonly settleSeconds: number;
  /** The steps run before the merge, so Argo CD acts last. */
  readonly applyFirst: boolean;
}

export function emptyPlan(name: string, status: ClusterPlan['status']): ClusterPlan {
  return {
    name,
    status,
    changes: [],
    argoCd: [],
    steps: [],
    refusals: [],
    notUnderstood: [],
    notes: [],
  };
}

/** Merges the entries that differ only in their hosts. */
export function groupedByHost<T extends { readonly hosts?: string[] }>(entries: readonly T[]): T[] {
  const groups = new Map<string, { entry: T; hosts: Set<string> }>();
  for (const entry of entries) {
    const key = JSON.stringify({ ...entry, hosts: undefined });
    const group = groups.get(key) ?? { entry, hosts: new Set<string>() };
    groups.set(key, group);
    entry.hosts?.forEach((host) => group.hosts.add(host));
  }
  return [...groups.values()].map(({ entry, hosts }) =>
    hosts.size > 0 ? { ...entry, hosts: [...hosts] } : entry,
  );
}

export function namesOf(hosts: readonly { readonly name: string }[]): string {
  return listed([...new Set(hosts.map(({ name }) => name))]);
}

export const REVERSE_PLAN = 'Revert the change, synthesize, and run the plan of that revert.';
export const SEPARATE_CHANGES = 'Make these two changes one after the other.';
export const EVICTED_PODS = 'the pods that the drain evicts';

/** A step as every format prints it. These are the keys of the JSON. */
export interface PrintedStep extends Pick<PlanStep, 'host' | 'restarts' | 'waitsFor'> {
  readonly action: string;
  readonly commands: string[];
  readonly wayBack: string;
}

export function printedSteps({ steps, workspace }: ClusterPlan): PrintedStep[] {
  return steps.map(({ host, title, actions, restarts, waitsFor, rollback }) => ({
    host,
    action: title,
    commands: workspace ? toBash(actions, workspace) : [],
    restarts,
    waitsFor,
    wayBack: rollback,
  }));
}
