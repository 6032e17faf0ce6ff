import type { Command } from 'commander';

/**
 * Adds one command to the program. Its action loads the code that does the work, so that no
 * command pays for another's start-up, and reports its exit code through `finish`.
 */
export type CommandDefinition = (program: Command, finish: (code: number) => void) => void;

/** The exit codes of every command. */
export const EXIT = { fine: 0, refused: 1, badInput: 2 } as const;

/** The input was readable, but doing what was asked would be unsafe or cannot succeed. */
export class Refusal extends Error {}
