import { posix } from 'node:path';
import { isFolderName } from '../../../core/paths';
import { shellWord, shellWords } from '../../../core/shell';
import { HOST_PATH } from '../../../model/host-paths';
import { Machine } from '../../../model/load/stored-cluster';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { Transition } from '../transition';

const TRIES = 300;

/** Repeats a command for ten minutes or so, until it succeeds. It works in Bash and in sh. */
export function until(command: string): string {
  return `n=0; until ${command}; do [ $((n += 1)) -lt ${TRIES} ] || exit 1; sleep 2; done`;
}

export function indented(lines: readonly string[]): string {
  return lines.join('\n').replace(/^/gm, '  ');
}

/** One word for a host's shell. Double quotes keep it legible inside ssh's single-quoted script. */
export function remoteWord(text: string): string {
  return shellWord(text) === text ? text : `"${text.replace(/["\\$`]/g, '\\$&')}"`;
}

export function renderedFolder({ after }: Transition): string {
  return `rendered/${after.record.name}`;
}

/** Writes the commands that reach one machine from the operator's. Each goes through SSH. */
export class Target {
  /** Its name in the API, as a word for the operator's shell. For a pool, the loop's variable. */
  public readonly node: string;
  private readonly login: string;

  constructor(
    private readonly transition: Transition,
    public readonly machine: Machine,
  ) {
    const { role, name, addresses, node } = machine;
    const isPool = role === 'pool';
    this.node = isPool ? '"$node"' : node?.name && isFolderName(node.name) ? node.name : name;
    this.login = isPool ? '"root@$address"' : shellWord(`root@${addresses[0] ?? name}`);
  }

  /** Runs lines of sh there, up to the first that fails. */
  public run(...lines: string[]): string {
    return `ssh -n ${this.login} ${script(lines)}`;
  }

  /** As `run`, for a machine that may be dead already. */
  public runIfAlive(...lines: string[]): string {
    const unreachable = `echo ${this.node} does not answer: make sure that it stays off`;
    const ssh = `ssh -n -o ConnectTimeout=10 ${this.login} ${script(lines)}`;
    return `${ssh} || { [ $? = 255 ] && ${unreachable}; }`;
  }

  /** Copies rendered files, and no others: rewriting a static pod's manifest restarts it. */
  public copy(paths: readonly string[], around: (unpack: string[]) => string[] = (u) => u): string {
    const owners = paths.flatMap((path) => {
      const owner = this.machine.files.get(path)?.owner;
      return owner ? [`chown ${owner} ${path}`] : [];
    });
    const unpack = around(['tar -C / -xf - --no-same-owner', ...owners]);
    return `${this.pack(paths.map((path) => `.${path}`))} | ssh ${this.login} ${script(unpack)}`;
  }

  /** Copies every file to a machine that has none yet. */
  public copyAll(): string {
    const unpack = 'tar -C / -xf - --no-same-owner --no-overwrite-dir --keep-directory-symlink';
    return `${this.pack(['.'])} | ssh ${this.login} ${shellWord(unpack)}`;
  }

  /** False for a `KubeadmJoin` on its own, which lacks the cluster's settings. */
  public get hasPhases(): boolean {
    return this.machine.files.has(HOST_PATH.kubeadmPhase) || this.machine.node?.isInit === true;
  }

  /** A phase of `kubeadm init` with this control plane's settings, as a line for `run`. */
  public phase(phase: string): string {
    return this.machine.files.has(HOST_PATH.kubeadmPhase)
      ? `${HOST_PATH.kubeadmPhase} ${phase}`
      : `kubeadm init phase ${phase} --config ${HOST_PATH.kubeadmConfig}`;
  }

  /** kubeadm stores no patches, so each command that rewrites a file must be given them again. */
  public get patches(): string {
    const folder = this.machine.node?.document.get('patches', 'directory').string;
    return folder ? ` --patches ${remoteWord(folder)}` : '';
  }

  private pack(members: string[]): string {
    const folder = posix.join(renderedFolder(this.transition), 'hosts', this.machine.name);
    return shellWords(['tar', '-C', folder, '-cf', '-', ...members]);
  }

  /** A shell function that runs kubectl on this control plane, so that it cannot hit another cluster. */
  public get kubectlFunction(): string {
    const kubectl = `kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig}`;
    return `kubectl() { ssh -n ${this.login} ${kubectl} "$(printf '%q ' "$@")"; }`;
  }
}

function script(lines: readonly string[]): string {
  const [first] = lines;
  if (lines.length === 1) {
    return /^[\w@%+=:,./ -]+$/.test(first) ? first : shellWord(first);
  }
  return shellWord(`set -e\n${indented(lines)}`);
}
