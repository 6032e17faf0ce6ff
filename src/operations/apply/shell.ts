import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { unique } from '../../core/collections';
import { shellWords } from '../../core/shell';
import { Connections } from '../remote/connections';

interface ShellOptions {
  readonly input?: string;
  readonly seconds?: number;
  readonly env?: Record<string, string>;
  readonly onLine: (line: string) => void;
}

/** Once its third descriptor closes, as it does when we end in any way, this ends all that Bash started. */
const WATCHDOG = '{ read -r -u 3 || kill 0; } </dev/null >/dev/null 2>&1 &\nexec 3<&-';
const LINES_SHOWN = 8;

/** Runs printed commands in Bash, over the shared connections. A failure has their last lines. */
export async function runInBash(
  connections: Connections,
  commands: readonly string[],
  { input = '', seconds, env, onLine }: ShellOptions,
): Promise<void> {
  const ssh = `ssh() { command ssh ${shellWords(connections.options)} -T "$@"; }`;
  const script = ['set -euo pipefail', 'exec 2>&1', WATCHDOG, ssh, ...commands].join('\n');
  const child = spawn('bash', ['-c', script], {
    detached: true,
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'ignore', 'pipe'],
  });
  const stop = (): void => void child.stdio[3]?.destroy();
  let isLate = false;
  const giveUp = (): void => {
    isLate = true;
    stop();
    // The shared connection keeps this open for as long as the command runs on the host.
    child.stdout?.destroy();
  };
  const timer = seconds === undefined ? undefined : setTimeout(giveUp, seconds * 1000);
  child.once('exit', stop);
  child.stdin?.on('error', () => {}).end(input);

  const lines: string[] = [];
  createInterface({ input: child.stdout as Readable }).on('line', (line) => {
    onLine(line);
    lines.push(...(line.trim() === '' || line === lines.at(-1) ? [] : [line]));
  });
  const [status] = await once(child, 'close');
  clearTimeout(timer);
  if (status !== 0) {
    const last = unique(lines.slice(-LINES_SHOWN));
    throw new Error(
      [
        ...last,
        ...(isLate ? [`It was not done within ${seconds} s, which --timeout sets.`] : []),
      ].join('\n'),
    );
  }
}
