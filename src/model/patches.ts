// kubeadm's patches. Each field of a result is located in the file that set it last.
import { posix } from 'node:path';
import { ownValue } from '../core/collections';
import { composed, fieldsOf } from './read/compose';
import { readFile } from './read/file';
import { SourceFile } from './read/source';
import { Value } from './read/value';
import { UNKNOWN } from './read/variables';

/** The lists whose items a strategic patch matches by a field, where others are replaced whole. */
type MergeKeys = Readonly<Record<string, string>>;

/** Hears of a part of a patch at which kubeadm would stop. The rest is applied all the same. */
export type OnFailure = (at: Value, problem: string, remedy: string) => void;

/** Those of the files that kubeadm applies to a target, such as `kubeletconfiguration`, in order. */
export function patchesFor(target: string, files: readonly SourceFile[]): SourceFile[] {
  return files
    .filter(({ path }) => posix.basename(path).startsWith(target) && /\.(yaml|json)$/.test(path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The type that a file's name gives its patches. `undefined` for one that kubeadm does not know. */
export function patchTypeOf({ path }: SourceFile): string | undefined {
  const [, plus, type] = /^[^.+]*(\+)?(json|merge|strategic)?/.exec(posix.basename(path)) ?? [];
  return plus ? type : 'strategic';
}

/** A configuration or an object after its patches. */
export function patched(
  base: Value | undefined,
  files: readonly SourceFile[],
  keys: MergeKeys = {},
  onFailure?: OnFailure,
): Value | undefined {
  let result = base;
  for (const file of files) {
    for (const patch of readFile(file).documents) {
      const old = result ?? composed({}, patch);
      result = patch.data
        ? merged(old, patch, patchTypeOf(file) === 'merge' ? {} : keys, onFailure)
        : patch.items.reduce((value, item) => withOperation(value, item, onFailure), old);
    }
  }
  return result;
}

/** Applies a merge patch or, with keys, a strategic one. */
export function merged(base: Value, patch: Value, keys: MergeKeys, onFailure?: OnFailure): Value {
  const key = ownValue(keys, String(patch.key));
  if (key && Array.isArray(base.raw) && Array.isArray(patch.raw)) {
    return mergedList(base, patch, key, keys, onFailure);
  }
  if (!patch.data) {
    return patch;
  }
  if (base.raw === UNKNOWN) {
    return base;
  }
  const fields = new Map(patch.data.$patch === 'replace' ? [] : Object.entries(fieldsOf(base)));
  for (const entry of patch.entries.filter((each) => !String(each.key).startsWith('$'))) {
    const name = String(entry.key);
    if (!entry.exists || entry.data?.$patch === 'delete') {
      fields.delete(name);
    } else {
      fields.set(name, merged(fields.get(name) ?? composed({}, entry), entry, keys, onFailure));
    }
  }
  return composed(Object.fromEntries(fields), patch);
}

function mergedList(
  base: Value,
  patch: Value,
  key: string,
  keys: MergeKeys,
  onFailure?: OnFailure,
): Value {
  const isDirective = ({ data }: Value): boolean => data?.$patch === 'replace';
  const kept: (Value | undefined)[] = patch.items.some(isDirective) ? [] : base.items;
  const positions = new Map(kept.map((old, index) => [old?.get(key).raw, index]));
  const added: Value[] = [];
  for (const item of patch.items.filter((each) => !isDirective(each) && !each.isUnknown)) {
    const index = positions.get(item.get(key).raw) ?? -1;
    const old = kept[index];
    if (!item.get(key).exists) {
      onFailure?.(item, `${item.field} has no ${key} to be matched by`, `Give it its ${key}.`);
    } else if (old) {
      kept[index] = item.data?.$patch === 'delete' ? undefined : merged(old, item, keys, onFailure);
    } else if (item.data?.$patch !== 'delete') {
      added.push(item);
    }
  }
  return composed([...added, ...kept.filter(Boolean)], patch);
}

const OPERATIONS = ['add', 'remove', 'replace', 'move', 'copy', 'test'];

/** Applies one operation of a JSON patch. What its path lacks is created. */
export function withOperation(base: Value, operation: Value, onFailure?: OnFailure): Value {
  const [op, path, from] = ['op', 'path', 'from'].map((name) => operation.get(name));
  if (!OPERATIONS.includes(op.string ?? '') || !path.exists) {
    const problem = 'this operation lacks a path or a known op';
    onFailure?.(operation, problem, `Give it a path, and one of ${OPERATIONS.join(', ')}.`);
    return base;
  }
  const change = (old: Value, pointer: Value, verb: string, value: Value): Value => {
    const onMissing = (key: string): void =>
      onFailure?.(
        pointer,
        `${pointer.string} leads through "${key}", which is not there`,
        'Correct the path, or add that list or mapping whole.',
      );
    const keys = keysOf(pointer);
    return keys.length > 0 ? withChange(old, keys, { verb, value, operation, onMissing }) : old;
  };
  if (op.string === 'move' || op.string === 'copy') {
    const value = keysOf(from).reduce(childOf, base);
    const rest = op.string === 'move' ? change(base, from, 'remove', value) : base;
    return change(rest, path, 'add', value.exists ? value : composed(UNKNOWN, operation));
  }
  return op.string === 'test' ? base : change(base, path, `${op.string}`, operation.get('value'));
}

interface Change {
  readonly verb: string;
  readonly value: Value;
  readonly operation: Value;
  onMissing(key: string): void;
}

/** The keys of a JSON pointer. It is cut at a depth that no real one has, to bound the recursion. */
function keysOf(pointer: Value): string[] {
  return (pointer.string ?? '')
    .split('/')
    .slice(1, 20)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function childOf(at: Value, key: string): Value {
  return at.get(Array.isArray(at.raw) ? Number(key) : key);
}

function withChange(at: Value, [key, ...rest]: string[], change: Change): Value {
  const { verb, value, operation, onMissing } = change;
  const isLast = rest.length === 0;
  if (at.isUnknown) {
    return at;
  }
  // Where a list has items that are not known, an index says nothing.
  if (at.items.some(({ raw }) => raw === UNKNOWN)) {
    return isLast && verb !== 'remove' ? composed([...at.items, value], at) : at;
  }
  const old = childOf(at, key);
  const isMissing = !old.exists && (!isLast || verb === 'remove');
  if (isMissing) {
    onMissing(key);
  }
  const deeper = isMissing ? { ...change, onMissing: (): void => {} } : change;
  const next = isLast ? (verb === 'remove' ? [] : [value]) : [withChange(old, rest, deeper)];
  const place = at.exists ? at : operation;
  if (Array.isArray(at.raw) || (!at.exists && key === '-')) {
    const { items } = at;
    items.splice(
      key === '-' ? items.length : Number(key),
      isLast && verb === 'add' ? 0 : 1,
      ...next,
    );
    return composed(items, place);
  }
  return composed({ ...fieldsOf(at, [key]), ...(next.length > 0 && { [key]: next[0] }) }, place);
}
