import { Progress } from './progress';

/** What an operation gets from whoever runs it. Operations print nothing themselves. */
export interface Io {
  /** Called only when a path is `-`. */
  standardInput(): AsyncIterable<Buffer> & { readonly isTTY?: boolean };
  readonly progress: Progress;
}

/** For an operation that takes long, and asks before it acts. */
export interface Dialogue extends Io {
  say(lines: readonly string[]): void;
  /** Absent when nobody can answer. */
  readonly confirm?: (question: string) => Promise<boolean>;
}
