// A plan's steps are lists of actions: plain data that says what to do where. Each file of this
// folder defines some, beside their Bash. `bash.ts` prints them.
import { ApiAction } from './api';
import { EndpointAction } from './endpoint';
import { EtcdAction } from './etcd';
import { FileAction, FileToCopy } from './files';
import { GuardAction } from './guards';
import { KubeadmAction } from './kubeadm';
import { OperatorAction } from './operator';
import { PodAction } from './pods';
import { UndoAction } from './undo';

export type SingleAction =
  | OperatorAction
  | GuardAction
  | EndpointAction
  | FileAction
  | KubeadmAction
  | PodAction
  | EtcdAction
  | ApiAction
  | UndoAction;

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

/** The rendered files that it sends to its host. */
export function filesSentBy(action: Action): FileToCopy[] | 'all' | undefined {
  if (action.type === 'for-each-machine') {
    return action.actions.map(filesSentBy).find(Boolean);
  }
  if (action.type === 'copy-files') {
    return action.files;
  }
  if (action.type === 'copy-all-files') {
    return 'all';
  }
  return 'manifest' in action && action.manifest ? [action.manifest] : undefined;
}

/** The actions if the condition holds, and otherwise none. */
export function when(condition: unknown, ...actions: SingleAction[]): SingleAction[] {
  return condition ? actions : [];
}
