// What the commands that change hosts share.
import { createInterface } from 'node:readline/promises';
import { Command, InvalidArgumentError } from 'commander';
import { Dialogue } from '../core/io';
import { printLines, terminalIo, wholeSeconds } from './command';

const INTERRUPTED = 130;

export function withSessionOptions(command: Command): Command {
  return command
    .argument('<cluster>', "the cluster's folder, such as dist/prod")
    .requiredOption(
      '--secrets <path>',
      'the secrets file, plain or encrypted with SOPS, or "-" for standard input',
    )
    .option('--yes', 'do not ask')
    .option('--dry-run', 'show the plan, and change nothing')
    .option('--break-lock', 'end another run that hangs')
    .optionsGroup('Pace:')
    .option('--parallel <n>', 'how many workers change at a time', positive, 1)
    .option('--timeout <seconds>', 'how long what restarted may take to be healthy', positive, 300)
    .option(
      '--settle <seconds>',
      'how long the load balancer needs to notice that an API server is back',
      wholeSeconds,
      30,
    )
    .option('--drain-timeout <seconds>', 'how long a drain may take (default: 900)', positive)
    .option(
      '--drain-grace-period <seconds>',
      "how long an evicted pod may take to end (default: the pod's own)",
      wholeSeconds,
    )
    .option('--drain-force', 'also delete pods that no controller would bring back');
}

export async function withDialogue(work: (dialogue: Dialogue) => Promise<void>): Promise<void> {
  process.once('SIGINT', interrupt);
  try {
    await work({
      ...terminalIo(),
      say: (lines) => printLines(process.stdout, lines),
      confirm: process.stdin.isTTY ? confirm : undefined,
    });
  } finally {
    process.off('SIGINT', interrupt);
  }
}

function interrupt(): void {
  printLines(process.stderr, ['', 'Interrupted. Run the same command again to go on.']);
  process.exit(INTERRUPTED);
}

async function confirm(question: string): Promise<boolean> {
  const reader = createInterface({ input: process.stdin, output: process.stdout }).on(
    'SIGINT',
    interrupt,
  );
  const closed = new Promise<string>((resolve) => reader.once('close', () => resolve('')));
  const answer = await Promise.race([reader.question(`${question} Type yes to go on: `), closed]);
  reader.close();
  return answer.trim() === 'yes';
}

function positive(text: string): number {
  if (!/^[1-9]\d{0,4}$/.test(text)) {
    throw new InvalidArgumentError('Use a whole number from 1 to 99999.');
  }
  return Number(text);
}
