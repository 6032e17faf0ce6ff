import { Progress } from './progress';

/** What an operation gets from whoever runs it. Operations print nothing themselves. */
export interface Io {
  /** Called only when a path is `-`. */
  standardInput(): AsyncIterable<Buffer> & { readonly isTTY?: boolean };
  readonly progress: Progress;
}
