// What `check` and `import` are given: files, folders of them, folders of clusters, standard input.
import * as fs from 'node:fs';
import { posix, resolve, sep } from 'node:path';
import { addIfNew } from '../../core/collections';
import { errorAt, InputError } from '../../core/errors';
import { Unchecked } from '../../core/finding';
import { Io } from '../../core/io';
import { cleanPath } from '../../core/paths';
import { normalizeLines } from '../../core/text';
import { chartFile, RECORD_FILE } from '../layout';
import { readFile } from '../read/file';
import { InspectedFile, inspectEncoding } from '../read/file-form';
import { mentionsForm } from '../read/forms/extract';
import { mentionsConfig } from '../read/kinds';
import { LIMITS, TOO_LARGE } from '../read/limits';
import { SourceFile, SourceGroup } from '../read/source';
import { filesOnDisk, unlessAbsent } from './file-set';

const STANDARD_INPUT = '<stdin>';
export const UNRENDERED = 'A template must be rendered to be checked.';

export interface PlainFile {
  readonly source: InspectedFile;
  /** Given by name, and not just found in a folder. */
  readonly isNamed: boolean;
}

interface Inputs {
  /** The folders that synthesis wrote. */
  readonly clusters: SourceGroup[];
  readonly plainFiles: PlainFile[];
  readonly unchecked: Unchecked[];
}

/** A kubelet runs every file in its manifests folder, whatever the name ends in. */
const CANDIDATE =
  /\.(ya?ml|json|conf|cfg|config)$|(^|\/)user-?data(\.txt)?$|etc\/kubernetes\/manifests\//i;
const TEMPLATE = /\.(j2|jinja2?|tpl|tmpl|gotmpl|template|tftpl|erb|tf|hcl|jsonnet|sh|bash)$/;
/** The text of a script, or of user data in several parts. */
const WRAPPED = /^(#!|Content-Type: multipart)/i;
/** Hidden folders hold caches and old copies, and `._` files are what macOS adds to archives. */
const PASSED_OVER = /^(\.|node_modules$)/;

/** Finds and reads everything that the paths lead to, each file once. */
export async function readInputs(
  paths: readonly string[],
  { standardInput, progress }: Io,
): Promise<Inputs> {
  const finder = new Finder();
  for (const path of paths.filter((each) => each !== '-')) {
    finder.addNamed(cleanPath(path.replaceAll(sep, '/')));
  }
  const { clusterFolders, files, unchecked } = finder;

  const clusters = Array.from(progress('Reading clusters', clusterFolders), (folder) => {
    // A component that is used alone leaves its API objects in its chart's file.
    const chart = chartFile(folder);
    const hasChart = files.delete(chart) || fs.existsSync(chart);
    const charts = (hasChart ? [readSource(chart)] : []).map((file) => ({
      ...file,
      text: normalizeLines(file.text),
    }));
    return { folder, files: [...readClusterFolder(folder), ...charts] };
  });
  const plainFiles = Array.from(progress('Reading files', [...files]), ([path, isNamed]) => {
    try {
      return [{ source: readSource(path), isNamed }];
    } catch (error) {
      if (isNamed) {
        throw error;
      }
      unchecked.push({ file: path, message: reasonOf(error) });
      return [];
    }
  }).flat();
  if (paths.length === 0 || paths.includes('-')) {
    const source = await readStandardInput(standardInput(), paths.length === 0);
    plainFiles.push({ source, isNamed: true });
  }
  const unrendered = new Set(plainFiles.filter(isUnrendered));
  for (const { source } of [...unrendered].filter(mayRenderConfig)) {
    unchecked.push({ file: source.path, message: UNRENDERED });
  }
  return { clusters, plainFiles: plainFiles.filter((file) => !unrendered.has(file)), unchecked };
}

function readClusterFolder(folder: string): SourceFile[] {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loose files need none of it
  const { ClusterFolder } = require('./cluster-folder') as typeof import('./cluster-folder');
  return new ClusterFolder(filesOnDisk(folder, readBytes), '').sources;
}

/** A template that is given by name is read if it parses as it is. */
function isUnrendered({ source, isNamed }: PlainFile): boolean {
  const parses = (): boolean => readFile(source).problems.every(({ kind }) => kind !== 'syntax');
  return TEMPLATE.test(source.path)
    ? !(isNamed && parses())
    : WRAPPED.test(source.text) && !parses();
}

function mayRenderConfig({ source: { path, text }, isNamed }: PlainFile): boolean {
  const isNamedLikeOne = /kube[^/]*\.(j2|tpl|tmpl|tftpl|erb)$/.test(path);
  return isNamed || isNamedLikeOne || mentionsConfig(text) || mentionsForm(text);
}

class Finder {
  public readonly clusterFolders: string[] = [];
  /** Whether each was given by name. */
  public readonly files = new Map<string, boolean>();
  public readonly unchecked: Unchecked[] = [];
  private readonly seen = new Set<string>();

  public addNamed(path: string): void {
    const stats = unlessAbsent(() => fs.statSync(path));
    if (!stats) {
      throw errorAt(path, 'there is no such file or folder.');
    } else if (stats.isDirectory()) {
      this.addFolder(path);
    } else if (posix.basename(path) === RECORD_FILE && isRecord(path)) {
      this.addFolder(posix.dirname(path));
    } else if (addIfNew(this.seen, resolve(path))) {
      this.files.set(path, true);
    }
  }

  private addFolder(folder: string): void {
    const real = fs.realpathSync.native(folder);
    if (!addIfNew(this.seen, real)) {
      return;
    }
    const entries = fs.readdirSync(folder, { withFileTypes: true });
    entries.sort((a, b) => (a.name < b.name ? -1 : 1));
    if (entries.some(({ name }) => name === RECORD_FILE) && isRecord(`${folder}/${RECORD_FILE}`)) {
      this.clusterFolders.push(folder);
      return;
    }
    for (const entry of entries.filter(({ name }) => !PASSED_OVER.test(name))) {
      const path = posix.join(folder, entry.name);
      try {
        const target = entry.isSymbolicLink() ? fs.statSync(path) : entry;
        if (target.isDirectory()) {
          this.addFolder(path);
        } else if (target.isFile() && (CANDIDATE.test(path) || TEMPLATE.test(path))) {
          const realPath = target === entry ? resolve(real, entry.name) : fs.realpathSync(path);
          if (addIfNew(this.seen, realPath)) {
            this.files.set(path, false);
          }
        }
      } catch (error) {
        this.unchecked.push({ file: path, message: reasonOf(error) });
      }
    }
  }
}

/** Other tools write files of that name too. */
function isRecord(path: string): boolean {
  return /"formatVersion"/.test(readSource(path).text);
}

function readSource(path: string): InspectedFile {
  return inspectEncoding(path, readBytes(path));
}

const CHUNK = Buffer.allocUnsafe(64 * 1024);

/** In chunks, since a pipe, as the shell's `<(...)` gives, has no size and may have no end. */
function readBytes(path: string): Buffer {
  const descriptor = fs.openSync(path, 'r');
  try {
    const chunks: Buffer[] = [];
    let total = 0;
    for (let count; (count = fs.readSync(descriptor, CHUNK)) > 0;) {
      requireWithinLimit(path, (total += count));
      chunks.push(Buffer.from(CHUNK.subarray(0, count)));
    }
    return Buffer.concat(chunks);
  } finally {
    fs.closeSync(descriptor);
  }
}

async function readStandardInput(
  stream: ReturnType<Io['standardInput']>,
  byDefault: boolean,
): Promise<InspectedFile> {
  if (byDefault && stream.isTTY) {
    throw errorAt('check', 'name a file or folder, such as dist, or pipe a file in.');
  }
  const chunks: Buffer[] = [];
  let total = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    requireWithinLimit(STANDARD_INPUT, (total += chunk.length));
  }
  return inspectEncoding(STANDARD_INPUT, Buffer.concat(chunks));
}

function requireWithinLimit(path: string, size: number): void {
  if (size > LIMITS.bytes) {
    throw errorAt(path, `${TOO_LARGE} Split it.`);
  }
}

function reasonOf(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  return error instanceof InputError ? TOO_LARGE : `It could not be read (${code}).`;
}
