import { isDeepStrictEqual } from 'node:util';
import { History, ProgramData, TableData } from '../../src/upstream/table-data';

/** What one minor has. */
export interface Listing<T> {
  readonly complete: boolean;
  readonly entries: ReadonlyMap<string, T>;
}

/** Turns a listing per minor into a history per name, which is small and shows what changed. */
export function tabulate<T>(minors: number[], list: (minor: number) => Listing<T>): TableData<T> {
  const listings = minors.map(list);
  const names = new Set(listings.flatMap((listing) => [...listing.entries.keys()]));
  const historyOf = (name: string): History<T> => {
    const values = listings.map((listing) => listing.entries.get(name) ?? null);
    const changes = minors
      .map((minor, index) => [minor, values[index]] as const)
      .filter(([, value], index) => !isDeepStrictEqual(value, values[index - 1] ?? null));
    return Object.fromEntries(changes);
  };
  return {
    oldest: minors[0],
    newest: minors[minors.length - 1],
    partial: minors.filter((_, index) => !listings[index].complete),
    entries: Object.fromEntries([...names].sort().map((name) => [name, historyOf(name)])),
  };
}

/** The table with only those names whose history is not as in `base`. */
export function differences<T>(table: TableData<T>, base: TableData<T>): TableData<T> {
  const entries = Object.keys({ ...base.entries, ...table.entries })
    .filter((name) => !isDeepStrictEqual(table.entries[name], base.entries[name]))
    .map((name) => [name, table.entries[name] ?? {}]);
  return { ...table, entries: Object.fromEntries(entries) };
}

/** The source of a file in imports/tables, with one line for each name. */
export function tableModule(data: ProgramData): string {
  return [
    "import type { ProgramData } from '../../src/upstream/table-data';",
    `const data: ProgramData = ${literal(data, '')};`,
    'export default data;\n',
  ].join('\n\n');
}

/** Histories and what they hold stay on one line: that is, whatever has no `indent`. */
function literal(value: unknown, indent?: string): string {
  if (typeof value === 'string') {
    return `'${value}'`;
  } else if (Array.isArray(value)) {
    return `[${value.join(', ')}]`;
  } else if (typeof value !== 'object' || value === null) {
    return String(value);
  }
  const entries = Object.entries(value);
  const key = (name: string) => (/^\w+$/.test(name) ? name : `'${name}'`);
  if (entries.length === 0) {
    return '{}';
  } else if (indent === undefined || entries.every(([name]) => /^\d+$/.test(name))) {
    return `{ ${entries.map(([name, inner]) => `${key(name)}: ${literal(inner)}`).join(', ')} }`;
  }
  const deeper = `${indent}  `;
  const lines = entries.map(([name, inner]) => `${deeper}${key(name)}: ${literal(inner, deeper)},`);
  return ['{', ...lines, `${indent}}`].join('\n');
}
