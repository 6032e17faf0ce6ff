import { isFolderName } from '../../../core/paths';
import { shellWord, shellWords } from '../../../core/shell';
import { Host } from '../../../model/host';
import { HOST_PATH } from '../../../model/host-paths';
import { asRoot, Login, sshDestination } from '../../../model/login';

/** Where an action runs. */
export interface Machine {
  /** Its folder under `hosts`. */
  readonly host: string;
  readonly login: Login;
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
  /** Nothing is rendered to disk: standard input has a script that writes the files. */
  readonly inMemory?: boolean;
  /** More flags for `kubectl drain`, which win over the usual ones. */
  readonly drainFlags?: string[];
}

/** For each type of action, its commands for Bash on the operator's machine. */
export type BashTable<A extends { readonly type: string }> = {
  readonly [Type in A['type']]: (
    action: Extract<A, { type: Type }>,
    workspace: Workspace,
  ) => string | string[];
};

const TRIES = 300;

export function machineOf({ name, role, addresses, node, record, machine }: Host): Machine {
  const login = record.ssh ?? {};
  const nodeName = node?.name && isFolderName(node.name) ? node.name : name;
  const named =
    role === 'pool' ? machine : { address: login.address ?? addresses[0] ?? name, node: nodeName };
  return { host: name, login, named };
}

/** What people call it: the host's name or, in a pool, the node's. */
export function nameOf({ name, machine }: Host): string {
  return machine?.node ?? name;
}

/** The machine's name in the API, as a word for the operator's shell. */
export function nodeWord({ named }: Machine): string {
  return named?.node ?? '"$node"';
}

export function loginWords({ login, named }: Machine, unknown: string = '"$address"'): string {
  return shellWords(sshDestination(login, named?.address ?? '')) + (named ? '' : unknown);
}

/** One word for a host's shell. Double quotes keep it legible inside ssh's single-quoted script. */
export function remoteWord(text: string): string {
  return shellWord(text) === text ? text : `"${text.replace(/["\\$`]/g, '\\$&')}"`;
}

/** Runs lines of sh on a machine, up to the first that fails. */
export function ssh(on: Machine, ...lines: string[]): string {
  return `ssh -n ${asRootOn(on, lines)}`;
}

/** ssh's last arguments: the machine, and lines that root runs there. */
export function asRootOn(on: Machine, lines: readonly string[]): string {
  const script = asRoot(on.login, lines.length === 1 ? lines[0] : `set -e\n${indented(lines)}`);
  return `${loginWords(on)} ${/^[\w@%+=:,./ -]+$/.test(script) ? script : shellWord(script)}`;
}

/** A command that runs to its end when the connection breaks, and that the next of its kind waits for. */
export function uninterrupted(command: string): string {
  const shielded = `flock -o ${HOST_PATH.busy} ${command} 2>&1 | tee -p /dev/null`;
  return `bash -o pipefail -c ${remoteWord(shielded)}`;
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
