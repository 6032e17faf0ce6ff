import { ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { installDebian } from './install';

export interface RunOptions {
  readonly input?: string;
  /** Added to PATH and nothing else: the caller's KUBECONFIG and proxies do not get through. */
  readonly env?: Record<string, string>;
  readonly cwd?: string;
  /** Milliseconds until the program is killed, and its status is null. */
  readonly timeout?: number;
  /** Without root's rights, as a kubelet must run. Its files go in a `scratchFolder()`. */
  readonly unprivileged?: boolean;
}

export interface RunResult {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Both streams. */
  readonly output: string;
}

const IS_ROOT = process.getuid?.() === 0;
const PATH = `${process.env.PATH}:/usr/sbin:/sbin`;
const DEFAULT_TIMEOUT = 120_000;
const WITHOUT_RIGHTS = IS_ROOT
  ? 'setpriv --reuid 65534 --regid 65534 --clear-groups --pdeathsig KILL'
  : 'unshare --user';
let hasIp = false;

/** Runs a program in a new network namespace that has only loopback. */
export function runIsolated(program: string, args: string[], options: RunOptions = {}): RunResult {
  return runSync([...newNetwork(), ...commandLine(program, args, options)], options);
}

/** The same without blocking, to run several at once. */
export function runIsolatedAsync(
  program: string,
  args: string[],
  options: RunOptions = {},
): Promise<RunResult> {
  return startIsolated(program, args, { timeout: DEFAULT_TIMEOUT, ...options }).ended;
}

/** The same for a program that keeps running. */
export function startIsolated(program: string, args: string[], options: RunOptions = {}): Started {
  return new Started([...newNetwork(), ...commandLine(program, args, options)], options);
}

/** The standard output of a program that must have succeeded. */
export function succeeded({ status, stdout, output }: RunResult, script?: string): string {
  if (status !== 0) {
    throw new Error(`Status ${status}${script ? ` from: ${script}` : ':'}\n${output}`);
  }
  return stdout;
}

/** A new temporary folder that an unprivileged program can use too. The caller removes it. */
export function scratchFolder(): string {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-kubeadm-'));
  fs.chmodSync(folder, 0o1777);
  return folder;
}

/** A running program. It is killed if this process dies first. */
export class Started {
  public readonly ended: Promise<RunResult>;
  /** What it has written so far, on both streams. */
  public output = '';
  public running = true;
  public readonly child: ChildProcess;

  constructor([command, ...args]: string[], { cwd, env, input, timeout }: RunOptions) {
    const child = spawn(command, args, { cwd, env: { PATH, ...env } });
    const timer = timeout ? setTimeout(() => child.kill('SIGKILL'), timeout) : undefined;
    const streams = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => {
        streams[name] += text;
        this.output += text;
      });
    }
    child.stdin.on('error', () => {}).end(input);
    this.child = child;
    this.ended = once(child, 'close').then(([status]) => {
      clearTimeout(timer);
      this.running = false;
      return { status, ...streams, output: this.output };
    });
  }

  public stop(): Promise<RunResult> {
    this.child.kill('SIGKILL');
    return this.ended;
  }
}

/** A network namespace with no way out, for programs that talk to one another. */
export class Network {
  /**
   * The addresses, of either family, are put on loopback. `mounts` is a shell script that runs in
   * the network's own mount namespace, to hide the machine's folders from the programs.
   */
  public static async create(addresses: string[] = [], mounts = ''): Promise<Network> {
    const script = `${mounts}\necho ready; exec sleep infinity`;
    const holder = startIsolated('unshare', ['--mount', '/bin/sh', '-ec', script]);
    await Promise.race([once(holder.child.stdout!, 'data'), holder.ended]);
    const network = new Network(holder, mounts !== '');
    const input = addresses.map((address) => `address replace ${address} dev lo\n`).join('');
    const result = network.run('ip', ['-batch', '-'], { input });
    if (result.status !== 0) {
      await network.close();
      throw new Error(`Could not set up a network namespace: ${holder.output}${result.output}`);
    }
    return network;
  }

  private readonly started: Started[] = [];

  private constructor(
    private readonly holder: Started,
    private readonly hasMounts: boolean,
  ) {}

  /** Where this process finds a path as the programs in here see it. */
  public path(inside: string): string {
    return `/proc/${this.holder.child.pid}/root${inside}`;
  }

  public run(program: string, args: string[], options: RunOptions = {}): RunResult {
    return runSync(this.inside(program, args, options), options);
  }

  public start(program: string, args: string[], options: RunOptions = {}): Started {
    const started = new Started(this.inside(program, args, options), options);
    this.started.push(started);
    return started;
  }

  /** Ends every program that was started here. */
  public async close(): Promise<void> {
    await Promise.all([...this.started, this.holder].map((started) => started.stop()));
  }

  private inside(program: string, args: string[], options: RunOptions): string[] {
    const user = IS_ROOT ? [] : ['--user', '--preserve-credentials'];
    const mounts = this.hasMounts ? ['--mount', '--wd'] : [];
    const enter = ['nsenter', '--target', `${this.holder.child.pid}`, '--net', ...mounts, ...user];
    return [...enter, ...commandLine(program, args, options)];
  }
}

function newNetwork(): string[] {
  if (!hasIp) {
    installDebian(['iproute2']);
    hasIp = true;
  }
  const user = IS_ROOT ? [] : ['--map-root-user'];
  return ['unshare', '--net', ...user, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
}

function commandLine(program: string, args: string[], options: RunOptions): string[] {
  // The program is opened first, since the cache may be in a home folder that only root can enter.
  const unprivileged = `exec 9<"$(command -v "$0")" && exec ${WITHOUT_RIGHTS} /proc/self/fd/9 "$@"`;
  const wrapper = options.unprivileged ? ['sh', '-c', unprivileged] : [];
  return ['setpriv', '--pdeathsig', 'KILL', ...wrapper, program, ...args];
}

function runSync([command, ...args]: string[], options: RunOptions): RunResult {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    cwd: options.cwd,
    env: { PATH, ...options.env },
    input: options.input,
    timeout: options.timeout ?? DEFAULT_TIMEOUT,
    killSignal: 'SIGKILL',
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  if (error && stdout === null) {
    throw error;
  }
  return { status, stdout, stderr, output: stdout + stderr };
}
