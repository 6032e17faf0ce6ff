import { setTimeout as sleep } from 'node:timers/promises';

/** Whether the condition came true in time. */
export async function within(seconds: number, condition: () => Promise<boolean>): Promise<boolean> {
  const deadline = Date.now() + seconds * 1000;
  while (!(await condition())) {
    if (Date.now() > deadline) {
      return false;
    }
    await sleep(2000);
  }
  return true;
}
