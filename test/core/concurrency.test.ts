import { setImmediate as tick } from 'node:timers/promises';
import { mapConcurrently } from '../../src/core/concurrency';

async function ticks(count: number): Promise<void> {
  for (let n = 0; n < count; n++) {
    await tick();
  }
}

test.each([
  [1, 1],
  [2, 2],
  [9, 4],
])(
  'with a limit of %d, %d run at a time, and the results keep their order',
  async (limit, most) => {
    const counts: number[] = [];
    let running = 0;
    const results = await mapConcurrently([4, 1, 3, 2], limit, async (item) => {
      counts.push(++running);
      await ticks(item);
      running--;
      return item * 10;
    });
    expect([results, Math.max(...counts)]).toEqual([[40, 10, 30, 20], most]);
  },
);

test('after a failure none starts, and the first is thrown once the others have ended', async () => {
  const ended: number[] = [];
  const all = mapConcurrently([5, 1, 3, 0], 3, async (item) => {
    await ticks(item);
    ended.push(item);
    if (item !== 3) {
      throw new Error(`failed ${item}`);
    }
  });
  await expect(all).rejects.toThrow('failed 1');
  expect(ended).toEqual([1, 3, 5]);
});
