import { diffLines } from 'diff';
import { unique } from '../../../core/collections';
import { Data, isData } from '../../../core/data';
import { readFile } from '../../../model/read/file';
import { Change } from '../cluster-plan';

type FieldChange = Omit<Change, 'subject' | 'hosts'> & { readonly field: string };

/** Beyond this many lines, finding the shortest difference takes too long. */
const MOST_EDITS = 1000;

/** The differences between two parsed documents. Flags and named list items go by their names. */
export function fieldChanges(before: unknown, after: unknown, field: string = ''): FieldChange[] {
  if (before === after || JSON.stringify(before) === JSON.stringify(after)) {
    return [];
  }
  const [oldItems, newItems] = [before, after].map((value) => itemsByName(value, field));
  if (oldItems && newItems && oldItems.size + newItems.size > 0) {
    return itemChanges(oldItems, newItems, field);
  }
  if ([before, after].every((value) => value === undefined || isData(value))) {
    const [old, wanted] = [before, after].map((value) => new Map(Object.entries(value ?? {})));
    const keys = unique([...wanted.keys(), ...old.keys()]);
    const below = (key: string): string => (field === '' ? key : `${field}.${key}`);
    return keys.length === 0
      ? [wholeChange(field, before, after)]
      : keys.flatMap((key) => fieldChanges(old.get(key), wanted.get(key), below(key)));
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
    if ([...before, ...after].every(isData)) {
      return before.flatMap((item, i) => fieldChanges(item, after[i], `${field}[${i}]`));
    }
  }
  if (typeof before === 'string' && typeof after === 'string' && (before + after).includes('\n')) {
    const [old, wanted] = [before, after].map(embeddedConfig);
    const inner = old && wanted ? fieldChanges(old, wanted, field) : [];
    return inner.length > 0
      ? inner
      : [{ field, kind: 'changed', lines: lineChanges(before, after) }];
  }
  return [wholeChange(field, before, after)];
}

export function lineChanges(before: string, after: string): string[] {
  const parts = diffLines(before, after, { maxEditLength: MOST_EDITS }) ?? [
    { removed: true, added: false, value: before },
    { removed: false, added: true, value: after },
  ];
  return parts
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      value
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => (added ? '+' : '-') + line),
    );
}

export function kindOf(before: unknown, after: unknown): Change['kind'] {
  return before === undefined ? 'added' : after === undefined ? 'removed' : 'changed';
}

function itemChanges(
  before: Map<string, unknown>,
  after: Map<string, unknown>,
  field: string,
): FieldChange[] {
  const changes = unique([...after.keys(), ...before.keys()]).flatMap((name) =>
    before.has(name) && after.has(name)
      ? fieldChanges(before.get(name), after.get(name), `${field}[${name}]`)
      : [wholeChange(`${field}[${name}]`, before.get(name), after.get(name))],
  );
  // Order can matter: the first encryption key is the one that writes.
  const [oldOrder, newOrder] = [before, after].map((items) => [...items.keys()]);
  const [oldShared, newShared] = [oldOrder, newOrder].map((names) =>
    names.filter((name) => before.has(name) && after.has(name)).join('\0'),
  );
  return oldShared === newShared
    ? changes
    : [...changes, wholeChange(`${field} (order)`, oldOrder, newOrder)];
}

/** A list whose items all have names of their own, or kubeadm's older map of flags. */
function itemsByName(value: unknown, field: string): Map<string, unknown> | undefined {
  if (value === undefined || (isData(value) && /(\.e|^e|kubeletE)xtraArgs$/.test(field))) {
    return new Map(Object.entries(value ?? {}));
  }
  if (!Array.isArray(value)) {
    return undefined;
  }
  const isCommand = /(^|\.)(command|args)$/.test(field);
  const entries = value.flatMap((item): [string, unknown][] => {
    if (isCommand && typeof item === 'string') {
      const [, flag, given] = /^(--[\w.-]+)=(.*)$/s.exec(item) ?? [];
      return [[flag ?? item, given ?? true]];
    }
    const { name, ...rest } = isData(item) ? item : ({} as Data);
    const isPair = Object.keys(rest).join() === 'value';
    return typeof name === 'string' ? [[name, isPair ? rest.value : rest]] : [];
  });
  const items = new Map(entries);
  return items.size === value.length ? items : undefined;
}

function embeddedConfig(text: string): unknown {
  const { documents, problems } = readFile({ path: '', text });
  const isConfig = documents[0]?.kind || text.startsWith('{');
  return isConfig && documents.length === 1 && problems.length === 0 ? documents[0].raw : undefined;
}

function wholeChange(field: string, before: unknown, after: unknown): FieldChange {
  // Quotes stay where they tell text from a number, or from nothing at all.
  const isClear = (value: unknown): value is string =>
    typeof value === 'string' && /^\S(.*\S)?$/.test(value) && String(before) !== String(after);
  const show = (value: unknown): string | undefined =>
    isClear(value) ? value : JSON.stringify(value);
  return { field, kind: kindOf(before, after), before: show(before), after: show(after) };
}
