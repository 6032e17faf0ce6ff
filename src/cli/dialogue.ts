import { Dialogue } from '../core/io';
import { EXIT, printLines, terminalIo } from './command';

/** Runs a command that changes hosts: it prints as it goes, asks on a terminal, and heeds Ctrl-C. */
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
  process.exit(EXIT.interrupted);
}

async function confirm(question: string): Promise<boolean> {
  const { createInterface } =
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
    require('node:readline/promises') as typeof import('node:readline/promises');
  const reader = createInterface({ input: process.stdin, output: process.stdout }).on(
    'SIGINT',
    interrupt,
  );
  const closed = new Promise<string>((resolve) => reader.once('close', () => resolve('')));
  const answer = await Promise.race([reader.question(`${question} Type yes to go on: `), closed]);
  reader.close();
  return answer.trim() === 'yes';
}
