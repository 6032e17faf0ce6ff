import { isFolderName } from '../../../core/paths';
import { shellWord } from '../../../core/shell';
import { Host } from '../../../model/host';

/** Where an action runs. */
export interface Machine {
  /** Its folder under `hosts`. */
  readonly host: string;
  /** Absent for a pool: it is then whichever machine the enclosing `for-each-machine` is at. */
  readonly named?: { readonly address: string; readonly node: string };
}

/** What the commands of a plan refer to, beyond the hosts. */
export interface Workspace {
  readonly cluster: string;
  /** The cluster's new folder and its secrets file, as the operator names them. */
  readonly dist: string;
  readonly secrets: string;
  /** The control plane on which kubectl runs. Without one, kubectl is the operator's own. */
  readonly kubectlOn?: Machine;
}

/** For each type of action, its commands for Bash on the operator's machine. */
export type BashTable<A extends { readonly type: string }> = {
  readonly [Type in A['type']]: (
    action: Extract<A, { type: Type }>,
    workspace: Workspace,
  ) => string | string[];
};

const TRIES = 300;

export function machineOf({ name, role, addresses, node }: Host): Machine {
  const nodeName = node?.name && isFolderName(node.name) ? node.name : name;
  return role === 'pool'
    ? { host: name }
    : { host: name, named: { address: addresses[0] ?? name, node: nodeName } };
}

/** The machine's name in the API, as a word for the operator's shell. */
export function nodeWord({ named }: Machine): string {
  return named?.node ?? '"$node"';
}

export function loginWord({ named }: Machine): string {
  return named ? shellWord(`root@${named.address}`) : '"root@$address"';
}

/** One word for a host's shell. Double quotes keep it legible inside ssh's single-quoted script. */
export function remoteWord(text: string): string {
  return shellWord(text) === text ? text : `"${text.replace(/["\\$`]/g, '\\$&')}"`;
}

/** Runs lines of sh on a machine, up to the first that fails. */
export function ssh(on: Machine, ...lines: string[]): string {
  return `ssh -n ${loginWord(on)} ${remoteScript(lines)}`;
}

export function remoteScript(lines: readonly string[]): string {
  const [first] = lines;
  if (lines.length === 1) {
    return /^[\w@%+=:,./ -]+$/.test(first) ? first : shellWord(first);
  }
  return shellWord(`set -e\n${indented(lines)}`);
}

/** Repeats a command for ten minutes or so, until it succeeds. It works in Bash and in sh. */
export function until(command: string): string {
  return `n=0; until ${command}; do [ $((n += 1)) -lt ${TRIES} ] || exit 1; sleep 2; done`;
}

export function untilAnswers(url: string): string {
  const insecure = url.startsWith('https') ? 'k' : '';
  return until(`curl -gfsS${insecure} -m 10 --noproxy "*" ${remoteWord(url)}`);
}

export function indented(lines: readonly string[]): string {
  return lines.join('\n').replace(/^/gm, '  ');
}
