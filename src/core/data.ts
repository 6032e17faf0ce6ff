/** A parsed YAML or JSON mapping. */
export type Data = Record<string, unknown>;

export function isData(value: unknown): value is Data {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether JSON keeps all that there is to a value, apart from fields that are `undefined`. */
export function isJson(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) {
    return Array.isArray(value)
      ? value.every(isJson)
      : Object.getPrototypeOf(value) === Object.prototype && Object.values(value).every(isJson);
  }
  if (typeof value === 'number') {
    return Number.isFinite(value) && !Object.is(value, -0);
  }
  return typeof value === 'string' || typeof value === 'boolean' || (value ?? null) === null;
}

/**
 * Merges mappings key by key, later layers winning. Lists and scalars are replaced whole, and
 * `undefined` leaves the earlier value. The inputs are not changed.
 */
export function merge<T extends object>(...layers: (T | undefined)[]): T {
  const merged = new Map<string, unknown>();
  for (const layer of layers) {
    for (const [key, value] of Object.entries(layer ?? {})) {
      const earlier = merged.get(key);
      if (value !== undefined) {
        merged.set(key, isData(earlier) && isData(value) ? merge(earlier, value) : value);
      }
    }
  }
  return Object.fromEntries(merged) as T;
}

/** A deep copy without `undefined` values. */
export function copy<T>(value: T): T {
  return mapStrings(value, (text) => text);
}

/** A deep copy without `undefined` values, in which every string value has been replaced. */
export function mapStrings<T>(value: T, replace: (text: string) => string): T {
  if (typeof value === 'string') {
    return replace(value) as T;
  }
  if (Array.isArray(value)) {
    return value.filter((item) => item !== undefined).map((item) => mapStrings(item, replace)) as T;
  }
  if (isData(value)) {
    const mapped: Data = {};
    for (const key of Object.keys(value)) {
      if (value[key] !== undefined) {
        setField(mapped, key, mapStrings(value[key], replace));
      }
    }
    return mapped as T;
  }
  return value;
}

/** An assignment, for which `__proto__` is a key like any other. */
function setField(data: Data, key: string, value: unknown): void {
  if (key === '__proto__') {
    Object.defineProperty(data, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  } else {
    data[key] = value;
  }
}

/** The list or mapping itself, or `undefined` when it holds nothing. */
export function nonEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.values(value).some((item) => item !== undefined) ? value : undefined;
}
