/** How many characters of keys one generation holds. The results are of a like size. */
const CAPACITY = 1 << 18;

/**
 * Saves repeating a pure function: the hosts of a cluster, and the clusters of a fleet, are mostly
 * alike. `keyOf` must cover all that the result depends on, and nobody may change a result.
 * Results that have not been asked for lately are forgotten, so the memory is bounded.
 */
export function memoize<Input, Result extends NonNullable<unknown>>(
  compute: (input: Input) => Result,
  keyOf: (input: Input) => string,
): (input: Input) => Result {
  let recent = new Map<string, Result>();
  let older = new Map<string, Result>();
  let room = CAPACITY;
  return (input) => {
    const key = keyOf(input);
    let result = recent.get(key);
    if (result === undefined) {
      result = older.get(key) ?? compute(input);
      if (room < key.length) {
        [older, recent, room] = [recent, new Map(), CAPACITY];
      }
      room -= key.length;
      recent.set(key, result);
    }
    return result;
  };
}
