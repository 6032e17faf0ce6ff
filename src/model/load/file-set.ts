import * as fs from 'node:fs';
import * as path from 'node:path';
import { getOrAdd } from '../../core/collections';
import { errorAt } from '../../core/errors';
import { decodeText, normalizeLines } from '../../core/text';
import { SourceFile } from '../read/source';

/** A tree of files, on disk or elsewhere. Paths are relative to its root, with forward slashes. */
export interface FileSet {
  /** How a message names the root (`''`) or a path in it. */
  show(file: string): string;
  /** The names directly inside a folder, sorted. Empty when there is no such folder. */
  entries(folder: string): string[];
  /** Every file below a folder, sorted, by its path from the root. */
  walk(folder: string): string[];
  /** `undefined` when there is no such file. */
  read(file: string): Buffer | undefined;
}

const ABSENT = ['ENOENT', 'ENOTDIR', 'EISDIR'];

/** The result of a file operation, or `undefined` when what it works on is not there. */
export function unlessAbsent<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (ABSENT.includes((error as NodeJS.ErrnoException).code ?? '')) {
      return undefined;
    }
    throw error;
  }
}

/** Whether `inner` is `outer` or lies below it. Both are real, absolute paths. */
export function isInside(inner: string, outer: string): boolean {
  return inner === outer || inner.startsWith(outer.endsWith(path.sep) ? outer : outer + path.sep);
}

/** The files below a folder. A link that leads out of it is refused, unless `readPath` reads it. */
export function filesOnDisk(root: string, readPath?: (path: string) => Buffer): FileSet {
  const realRoot = unlessAbsent(() => fs.realpathSync.native(root));
  if (realRoot === undefined || !fs.statSync(realRoot).isDirectory()) {
    const problem = realRoot === undefined ? 'there is no such folder' : 'this is not a folder';
    throw errorAt(root, `${problem}. Name the output of synthesis, such as dist or dist/prod.`);
  }
  const show = (file: string): string => path.join(root, file);
  const list = (folder: string): fs.Dirent[] =>
    unlessAbsent(() => fs.readdirSync(path.join(realRoot, folder), { withFileTypes: true })) ?? [];
  const walk = (folder: string): string[] =>
    list(folder).flatMap((entry) => {
      const file = path.posix.join(folder, entry.name);
      return entry.isDirectory() ? walk(file) : [file];
    });
  return {
    show,
    entries: (folder) =>
      list(folder)
        .map(({ name }) => name)
        .sort(),
    walk: (folder) => walk(folder).sort(),
    read: (file) =>
      unlessAbsent(() => {
        if (readPath) {
          return readPath(show(file));
        }
        const real = fs.realpathSync.native(path.join(realRoot, file));
        if (!isInside(real, realRoot)) {
          throw errorAt(show(file), `a link leads out of ${root}. Remove it and synthesize again.`);
        }
        return fs.readFileSync(real);
      }),
  };
}

/** Files that are already in memory, such as those of a git revision. `label` names the root. */
export function filesInMemory(label: string, files: ReadonlyMap<string, Buffer>): FileSet {
  const children = new Map<string, Set<string>>();
  for (const file of files.keys()) {
    let folder = '';
    for (const name of file.split('/')) {
      getOrAdd(children, folder, () => new Set()).add(name);
      folder = folder === '' ? name : `${folder}/${name}`;
    }
  }
  const entries = (folder: string): string[] => [...(children.get(folder) ?? [])].sort();
  const walk = (folder: string): string[] =>
    entries(folder)
      .map((name) => path.posix.join(folder, name))
      .flatMap((file) => (files.has(file) ? [file] : walk(file)));
  return {
    show: (file) => (file === '' ? label : `${label}/${file}`),
    entries,
    walk: (folder) => walk(folder).sort(),
    read: (file) => files.get(file),
  };
}

export function sourceOf(files: FileSet, path: string): SourceFile | undefined {
  const bytes = files.read(path);
  return bytes && { path, text: normalizeLines(decodeText(bytes)) };
}
