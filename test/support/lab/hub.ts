import { ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { SYSTEM_PATH } from './shell';

/** The process that owns a lab's bridge. All else nests in its PID namespace and ends with it. */
export class Hub {
  public static async start(name: string): Promise<Hub> {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), `lab-${name}-`));
    const logs = `${folder}.logs`;
    // Detached, so that Ctrl-C ends the test and leaves this to clean up.
    const keeper = spawn('bash', ['--norc', path.join(__dirname, 'hub.sh'), folder, logs], {
      detached: true,
      env: { PATH: SYSTEM_PATH },
    });
    const ended = outcome(keeper);
    await ready(keeper, ended, 'The hub');
    return new Hub(folder, logs, descendant(keeper.pid!, 2), keeper, ended);
  }

  private constructor(
    public readonly folder: string,
    public readonly logs: string,
    public readonly pid: number,
    private readonly keeper: ChildProcess,
    private readonly ended: Promise<Outcome>,
  ) {}

  /** The start of a command line that runs the rest in the hub. */
  public enter(): string[] {
    return ['nsenter', `--target=${this.pid}`, '--net', '--mount', '--pid'];
  }

  public async stop(keepLogs: boolean): Promise<void> {
    if (!keepLogs) {
      fs.writeFileSync(path.join(this.folder, 'passed'), '');
    }
    this.keeper.stdin!.end();
    const { status, errors } = await this.ended;
    if (status !== 0) {
      throw new Error(`The lab in ${this.folder} did not clean up:\n${errors}`);
    }
  }
}

export interface Outcome {
  readonly status: number | null;
  readonly errors: string;
}

export async function outcome(child: ChildProcess): Promise<Outcome> {
  let errors = '';
  child.stderr!.on('data', (text) => (errors += text));
  const [status] = await once(child, 'close');
  return { status, errors };
}

/** The scripts of the lab print one line when they are ready. */
export async function ready(child: ChildProcess, ended: Promise<Outcome>, what: string) {
  const failure = await Promise.race([once(child.stdout!, 'data').then(() => undefined), ended]);
  if (failure) {
    throw new Error(`${what} did not start:\n${failure.errors}`);
  }
}

/** nsenter and unshare each fork to change the PID namespace, and wait. */
export function descendant(pid: number, generations: number): number {
  return generations === 0
    ? pid
    : descendant(Number(execFileSync('pgrep', ['--oldest', '-P', `${pid}`])), generations - 1);
}
