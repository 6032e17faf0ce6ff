import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../lab';

/** The longest that one thing may take on an emulated machine, in milliseconds. */
export const VM_PATIENCE = 2_400_000;

/** As `until`, with seconds between attempts, since each takes CPU time from a guest. */
export function untilSlowly<T>(what: string, attempt: () => Promise<T>): Promise<T> {
  let attempts = 0;
  return until(what, () => sleep(attempts++ ? 10_000 : 0).then(attempt), VM_PATIENCE);
}
