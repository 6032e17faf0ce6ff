import * as fs from 'node:fs';
import { RunResult, Started } from '../../../projenrc/programs/isolated';
import { PATIENCE } from './until';

export interface ScriptOptions {
  readonly input?: string;
  /** Milliseconds until the script is killed. */
  readonly timeout?: number;
}

/** What would reach past a namespace: the clock, kernel modules, reboots and the kernel's logs. */
export const DROPPED_CAPABILITIES =
  '-sys_time,-sys_module,-sys_boot,-sys_rawio,-audit_control,-audit_read,-syslog';

export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin';

/** A place in the lab where root can run Bash: a host, or the operator's workstation. */
export abstract class Shell {
  protected constructor(
    public readonly name: string,
    private readonly transcript: string,
  ) {}

  /** Starts a script under `set -euo pipefail`. It ends with the lab at the latest. */
  public start(script: string, { input, timeout }: ScriptOptions = {}): Started {
    const limits = ['setpriv', `--bounding-set=${DROPPED_CAPABILITIES}`];
    const timer = ['timeout', '--signal', 'KILL', `${(timeout ?? 0) / 1000}`];
    const bash = ['bash', '--norc', '-euo', 'pipefail', '-c', script];
    return new Started([...this.enter(), ...limits, ...timer, ...bash], { input });
  }

  /** Runs a script to its end, whatever its exit status. */
  public async run(script: string, options: ScriptOptions = {}): Promise<RunResult> {
    const startedAt = new Date().toISOString();
    const result = await this.start(script, { timeout: 3 * PATIENCE, ...options }).ended;
    const heading = `${startedAt} to ${new Date().toISOString()}, status ${result.status}`;
    const entry = `--- ${heading}\n${this.name}$ ${script}\n${result.output.slice(-20_000)}\n`;
    // A script may outlive the lab's folder by a moment.
    await fs.promises.appendFile(this.transcript, entry).catch(() => {});
    return result;
  }

  /** Runs a script that must succeed, and returns its standard output without the last newline. */
  public async sh(script: string, options: ScriptOptions = {}): Promise<string> {
    const { status, stdout, output } = await this.run(script, options);
    if (status !== 0) {
      throw new Error(`On ${this.name}, status ${status} from: ${script}\n${output.slice(-4000)}`);
    }
    return stdout.replace(/\n$/, '');
  }

  /** The start of a command line that runs the rest here, with this place's environment. */
  protected abstract enter(): string[];
}
