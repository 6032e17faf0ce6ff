import { isData } from '../../core/data';
import { Key, Value } from './value';

/**
 * Builds a value from plain data that has other values in it. Each of those stays located where it
 * was read, and the rest is located at `at`. Absent values are left out.
 */
export function composed(outline: unknown, at: Value): Value {
  return new Value(rawOf(outline), (path: readonly Key[]) => {
    let part = outline;
    let depth = 0;
    for (; depth < path.length && !(part instanceof Value); depth++) {
      const has = typeof part === 'object' && part !== null && Object.hasOwn(part, path[depth]);
      part = has ? Reflect.get(part as object, path[depth]) : undefined;
    }
    return part instanceof Value && part.raw !== undefined
      ? part.locate(path.slice(depth))
      : at.locate(path);
  });
}

/** The fields of a mapping, to spread into an outline. */
export function fieldsOf(value: Value, except: readonly Key[] = []): Record<string, Value> {
  const kept = value.entries.filter(({ key }) => !except.includes(key));
  return Object.fromEntries(kept.map((entry) => [entry.key, entry]));
}

function rawOf(outline: unknown): unknown {
  if (outline instanceof Value) {
    return outline.raw;
  }
  if (Array.isArray(outline)) {
    return outline.map(rawOf);
  }
  if (!isData(outline)) {
    return outline;
  }
  const entries = Object.entries(outline).map(([key, part]) => [key, rawOf(part)]);
  return Object.fromEntries(entries.filter(([, raw]) => raw !== undefined));
}
