import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';

export const ROOT = path.join(__dirname, '../..');
export const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), 'bench-'));
export const OUT = path.join(SCRATCH, 'out');
process.on('exit', () => fs.rmSync(SCRATCH, { recursive: true, force: true }));

export type Command = string[];

/** Runs a whole process that writes to an empty `OUT`. */
export function run([program, ...args]: Command) {
  fs.rmSync(OUT, { recursive: true, force: true });
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    CDK8S_OUTDIR: OUT,
    CDK8S_CHECK_UPGRADE: 'false',
  };
  const start = performance.now();
  const result = spawnSync(program, args, { cwd: ROOT, env, encoding: 'utf8', maxBuffer: 1 << 28 });
  const ms = performance.now() - start;
  if (result.status !== 0) {
    throw new Error(`${program} ${args.join(' ')} failed:\n${result.stdout}${result.stderr}`);
  }
  return { ms, stdout: result.stdout, stderr: result.stderr };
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

export function peakMegabytes([node, ...args]: Command): number {
  const report =
    "data:text/javascript,process.on('exit', () => console.log(process.resourceUsage().maxRSS))";
  return (Number(run([node, '--import', report, ...args]).stdout) * 1024) / 1e6;
}
