/** Maps with at most `limit` calls at a time. After a failure it starts no more, and throws once the others have ended. */
export async function mapConcurrently<T, Result>(
  items: readonly T[],
  limit: number,
  map: (item: T) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failures: unknown[] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    while (next < items.length && failures.length === 0) {
      const index = next++;
      try {
        results[index] = await map(items[index]);
      } catch (error) {
        failures.push(error);
      }
    }
  };
  await Promise.all(items.slice(0, limit).map(work));
  if (failures.length > 0) {
    throw failures[0];
  }
  return results;
}
