import { shellWord } from '../../../core/shell';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { Action, ForEachMachine } from './action';
import { API_BASH } from './api';
import { ENDPOINT_BASH } from './endpoint';
import { ETCD_BASH } from './etcd';
import { FILE_BASH } from './files';
import { GUARD_BASH } from './guards';
import { KUBEADM_BASH } from './kubeadm';
import { OPERATOR_BASH } from './operator';
import { POD_BASH } from './pods';
import { BashTable, indented, loginWords, Machine, Workspace } from './ssh';
import { UNDO_BASH } from './undo';

const BASH: BashTable<Action> = {
  ...OPERATOR_BASH,
  ...FILE_BASH,
  ...KUBEADM_BASH,
  ...ENDPOINT_BASH,
  ...GUARD_BASH,
  ...POD_BASH,
  ...ETCD_BASH,
  ...API_BASH,
  ...UNDO_BASH,
  'for-each-machine': (action, workspace) => {
    const addresses = `'jsonpath={.status.addresses[?(@.type!="Hostname")].address}'`;
    const address = `address=$(kubectl get node "$node" -o ${addresses} | cut -d' ' -f1)`;
    const body = indented([address, ...print(action.actions, workspace)]);
    const say = `echo ${shellWord(`No node belongs to the pool ${action.pool}.`)} >&2`;
    return [
      `nodes=${nodeNames(action)}`,
      `[ -n "$nodes" ] || ${action.needsOne ? `{ ${say}; exit 1; }` : say}`,
      `for node in $nodes; do\n${body}\ndone`,
    ];
  },
};

/** The actions as commands for one Bash on the operator's machine, under `set -euo pipefail`. */
export function toBash(actions: readonly Action[], workspace: Workspace): string[] {
  const { kubectlOn } = workspace;
  const commands = print(actions, workspace);
  return kubectlOn && actions.some(usesKubectl)
    ? [kubectlFunction(kubectlOn), ...commands]
    : commands;
}

export function usesKubectl({ type }: Action): boolean {
  return type === 'for-each-machine' || type in API_BASH;
}

function print(actions: readonly Action[], workspace: Workspace): string[] {
  // The table's type ties each entry to its action, which a lookup by a variable loses.
  return actions.flatMap((action) => BASH[action.type](action as never, workspace));
}

/** kubectl runs on a control plane, so that it cannot hit another cluster. */
function kubectlFunction(on: Machine): string {
  const kubectl = `${on.login.sudo ? 'sudo -n ' : ''}kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig}`;
  return `kubectl() { ssh -n ${loginWords(on)} ${kubectl} "$(printf '%q ' "$@")"; }`;
}

/** The operator can always name a pool's nodes in a variable. */
function nodeNames({ pool, nodes }: ForEachMachine): string {
  const variable = `POOL_${pool.replace(/\W/g, '_')}`;
  if (!nodes) {
    return `\${${variable}:?no label sets this pool apart, so set this to the names of its nodes}`;
  }
  const except = nodes.exceptNames.map((name) => `metadata.name!=${name}`);
  const fields = except.length > 0 ? ` --field-selector ${shellWord(except.join())}` : '';
  const query = `kubectl get nodes -l ${shellWord(nodes.labelSelector.join())}${fields} -o name | cut -d/ -f2`;
  return `\${${variable}:-$(${query})}`;
}
