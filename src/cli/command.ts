import type { Command } from 'commander';
import { Io } from '../core/io';
import { terminalProgress } from './progress';

/**
 * Adds one command to the program. Its action loads the code that does the work, so that no
 * command pays for another's start-up, and reports its exit code through `finish`.
 */
export type CommandDefinition = (program: Command, finish: (code: number) => void) => void;

/** The exit codes of every command. */
export const EXIT = { fine: 0, refused: 1, badInput: 2, interrupted: 130 } as const;

export function printLines(stream: NodeJS.WriteStream, lines: readonly string[]): void {
  if (lines.length > 0) {
    stream.write(lines.map((line) => `${line}\n`).join(''));
  }
}

/** The process's standard input, and progress on its terminal. */
export function terminalIo(): Io {
  return { standardInput: () => process.stdin, progress: terminalProgress() };
}
