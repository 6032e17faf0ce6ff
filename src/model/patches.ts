import { posix } from 'node:path';
import { Data, isData } from '../core/data';
import { readFile } from './read/file';
import { SourceFile } from './read/source';
import { Document, Key, Value } from './read/value';

/** Those of the files that kubeadm applies to a target, such as `kubeletconfiguration`, in order. */
export function patchesFor(target: string, files: readonly SourceFile[]): SourceFile[] {
  return files
    .filter(({ path }) => posix.basename(path).startsWith(target) && /\.(yaml|json)$/.test(path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A configuration after its patches. Each field is located in the file that set it last. */
export function patched(base: Value | undefined, files: readonly SourceFile[]): Value | undefined {
  return files
    .flatMap((file) => readFile(file).documents)
    .reduce((config: Value | undefined, patch) => {
      const isJsonPatch = Array.isArray(patch.raw);
      return isJsonPatch ? patch.items.reduce(applyOperation, config) : applyMerge(config, patch);
    }, base);
}

function applyMerge(config: Value | undefined, patch: Document): Value | undefined {
  if (!patch.data) {
    return config;
  }
  return new Value(mergePatch(config?.raw, patch.raw), (path) => {
    const isOlder = config && !patch.get(...path).exists && config.get(...path).exists;
    return (isOlder ? config : patch).locate(path);
  });
}

/** The kubelet's lists have no merge keys, so a strategic patch acts as a plain merge patch. */
function mergePatch(base: unknown, patch: unknown): unknown {
  if (!isData(patch)) {
    return patch;
  }
  const merged = new Map(Object.entries(isData(base) && patch.$patch !== 'replace' ? base : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null || (isData(value) && value.$patch === 'delete')) {
      merged.delete(key);
    } else if (!key.startsWith('$')) {
      merged.set(key, mergePatch(merged.get(key), value));
    }
  }
  return Object.fromEntries(merged);
}

function applyOperation(config: Value | undefined, operation: Value): Value | undefined {
  const op = operation.get('op').string ?? '';
  const keys = (operation.get('path').string ?? '')
    .split('/')
    .slice(1, 20)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  if (!['add', 'replace', 'remove'].includes(op) || keys.length === 0) {
    return config;
  }
  const raw = withChange(config?.raw, keys, op, operation.get('value').raw);
  return new Value(raw, (path: readonly Key[]) => {
    const isChanged = keys.every((key, index) => key === '-' || key === String(path[index]));
    return isChanged || !config ? operation.locate() : config.locate(path);
  });
}

function withChange(at: unknown, [key, ...rest]: string[], op: string, value: unknown): unknown {
  const next = (old: unknown): unknown => (rest.length ? withChange(old, rest, op, value) : value);
  const removes = op === 'remove' && rest.length === 0;
  if (Array.isArray(at) || (at === undefined && key === '-')) {
    const list: unknown[] = [...(at ?? [])];
    const index = key === '-' ? list.length : Number(key);
    const inserts = op === 'add' && rest.length === 0;
    list.splice(index, inserts ? 0 : 1, ...(removes ? [] : [next(list[index])]));
    return list;
  }
  const { [key]: old, ...others } = isData(at) ? at : ({} as Data);
  return removes ? others : { ...others, [key]: next(old) };
}
