// A plan's steps are lists of actions: plain data that says what to do where. Each file of this
// folder defines some, beside their Bash. `bash.ts` prints them.
import { ApiAction } from './api';
import { EtcdAction } from './etcd';
import { FileAction } from './files';
import { KubeadmAction } from './kubeadm';
import { OperatorAction } from './operator';
import { PodAction } from './pods';
import { UndoAction } from './undo';

export type SingleAction =
  OperatorAction | FileAction | KubeadmAction | PodAction | EtcdAction | ApiAction | UndoAction;

/** Repeats actions for each machine of a pool, in turn. */
export interface ForEachMachine {
  readonly type: 'for-each-machine';
  readonly pool: string;
  /** Absent when no label sets the pool's nodes apart, so that the operator must name them. */
  readonly nodes?: { readonly labelSelector: string[]; readonly exceptNames: string[] };
  /** It fails when the pool has no machine. Otherwise it only says so. */
  readonly needsOne?: boolean;
  readonly actions: SingleAction[];
}

export type Action = SingleAction | ForEachMachine;

/** Whether it sends rendered files to a host. */
export function copiesFiles(action: Action): boolean {
  if (action.type === 'for-each-machine') {
    return action.actions.some(copiesFiles);
  }
  const hasManifest = 'manifest' in action && action.manifest !== undefined;
  return hasManifest || action.type === 'copy-files' || action.type === 'copy-all-files';
}

/** The actions if the condition holds, and otherwise none. */
export function when(condition: unknown, ...actions: SingleAction[]): SingleAction[] {
  return condition ? actions : [];
}
