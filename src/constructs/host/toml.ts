import { Data, isData } from '../../core/data';
import { ErrorContext, invalid } from '../../core/errors';
import { MARKER } from '../../core/marker';

/** Nested mappings as TOML tables. */
export function toToml(place: ErrorContext, data: Data): string {
  return `${MARKER}\n${tables(place, data, []).join('\n')}`;
}

function tables(place: ErrorContext, table: Data, path: string[]): string[] {
  const entries = Object.entries(table).filter(([, value]) => value !== undefined);
  const lines = entries
    .filter(([, value]) => !isData(value))
    .map((entry) => `${pair(place, entry)}\n`);
  const nested = entries.flatMap(([name, value]) =>
    isData(value) ? tables(place, value, [...path, name]) : [],
  );
  const header = path.length > 0 ? `[${path.map(key).join('.')}]\n` : '';
  return lines.length > 0 || nested.length === 0 ? [header + lines.join(''), ...nested] : nested;
}

function pair(place: ErrorContext, [name, value]: [string, unknown]): string {
  const inline = (item: unknown): string => {
    if (Array.isArray(item)) {
      return `[${item.map(inline).join(', ')}]`;
    }
    if (isData(item)) {
      return `{ ${Object.entries(item)
        .map((entry) => pair(place, entry))
        .join(', ')} }`;
    }
    if (typeof item === 'string') {
      return quoted(item);
    }
    if (typeof item !== 'boolean' && !Number.isFinite(item)) {
      throw invalid(
        place,
        `${name} in containerdConfig`,
        item,
        'TOML has no such value. Leave it out.',
      );
    }
    return String(item);
  };
  return `${key(name)} = ${inline(value)}`;
}

function key(name: string): string {
  return /^[\w-]+$/.test(name) ? name : quoted(name);
}

/** TOML's escapes are JSON's, but it also forbids a bare DEL. */
function quoted(text: string): string {
  return JSON.stringify(text).replaceAll('\u007f', '\\u007f');
}
