export function unique<T>(items: readonly T[]): T[] {
  return [...new Set(items)];
}

/** Adds an item to a set, and tells whether it was new there. */
export function addIfNew<T>(seen: Set<T>, item: T): boolean {
  const isNew = !seen.has(item);
  seen.add(item);
  return isNew;
}

/** The items by their key, in the order in which each key first appears. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    getOrAdd(groups, keyOf(item), () => []).push(item);
  }
  return groups;
}

interface MapLike<Key, T> {
  has(key: Key): boolean;
  get(key: Key): T | undefined;
  set(key: Key, value: T): unknown;
}

/** The value of a key, which is created and stored if the map lacks it. */
export function getOrAdd<Key, T>(map: MapLike<Key, T>, key: Key, create: () => NoInfer<T>): T {
  if (!map.has(key)) {
    map.set(key, create());
  }
  return map.get(key) as T;
}

/** Looks a user's text up in a table, where `constructor` is a key like any other. */
export function ownValue<T>(
  table: Readonly<Record<string, T>> | undefined,
  key: string,
): T | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined;
}
