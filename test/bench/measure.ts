import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';

export const ROOT = path.join(__dirname, '../..');
export const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), 'bench-'));
process.on('exit', () => fs.rmSync(SCRATCH, { recursive: true, force: true }));

export type Command = string[];

let outputs = 0;

/**
 * Runs a whole process, which writes to a new folder. No run pays for the one before it: its files
 * are on disk by then, and are not deleted until the benchmark ends.
 */
export function run([program, ...args]: Command) {
  const outdir = path.join(SCRATCH, `out-${outputs++}`);
  spawnSync('sync');
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    CDK8S_OUTDIR: outdir,
    CDK8S_CHECK_UPGRADE: 'false',
  };
  const start = performance.now();
  const result = spawnSync(program, args, { cwd: ROOT, env, encoding: 'utf8', maxBuffer: 1 << 28 });
  const ms = performance.now() - start;
  if (result.status !== 0) {
    throw new Error(`${program} ${args.join(' ')} failed:\n${result.stdout}${result.stderr}`);
  }
  return { ms, outdir, stdout: result.stdout };
}

/** The median time of each command. They take turns, after one round that warms the caches. */
export function medians(rounds: number, commands: Command[]): number[] {
  const times = Array.from({ length: rounds + 1 }, () =>
    commands.map((command) => run(command).ms),
  ).slice(1);
  return commands.map(
    (_, index) => times.map((round) => round[index]).sort((a, b) => a - b)[rounds >> 1],
  );
}

/** Runs a Node command, and tells the most memory that it held. */
export function runWithPeak([node, ...args]: Command) {
  const report =
    "data:text/javascript,process.on('exit', () => console.log(process.resourceUsage().maxRSS))";
  const { outdir, stdout } = run([node, '--import', report, ...args]);
  return { outdir, megabytes: (Number(stdout) * 1024) / 1e6 };
}
