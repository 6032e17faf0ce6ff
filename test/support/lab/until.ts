import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for a machine that is busy with other work. Nothing waits this long when it passes. */
export const PATIENCE = 300_000;

/** Repeats an attempt until it neither throws nor returns false, and returns what it returned. */
export async function until<T>(
  what: string,
  attempt: () => T | Promise<T>,
  timeout = PATIENCE,
): Promise<T> {
  const deadline = Date.now() + timeout;
  for (let pause = 50; ; pause = Math.min(2 * pause, 1000)) {
    let problem = '';
    try {
      const result = await attempt();
      if (result !== false) {
        return result;
      }
    } catch (error) {
      problem = `\n${(error as Error).message}`;
    }
    if (Date.now() > deadline) {
      throw new Error(`Waited ${timeout / 1000} s in vain until ${what}.${problem}`);
    }
    await sleep(pause);
  }
}
