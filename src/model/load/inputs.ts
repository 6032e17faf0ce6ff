import * as fs from 'node:fs';
import { posix, resolve, sep } from 'node:path';
import { addIfNew } from '../../core/collections';
import { errorAt, InputError } from '../../core/errors';
import { Unchecked } from '../../core/finding';
import { Io } from '../../core/io';
import { isReadInFolder } from '../cluster-files';
import { DecodedFile, decodeFile, normalized } from '../read/decode';
import { LIMITS, TOO_LARGE } from '../read/limits';
import { SourceFile, SourceGroup } from '../read/source';
import { RECORD_FILE } from '../record';
import { parseRecord } from '../record-parser';
import { unlessAbsent } from './file-set';

export const STANDARD_INPUT = '<stdin>';

export interface PlainFile {
  readonly source: DecodedFile;
  /** Given by name, and not just found in a folder. */
  readonly isNamed: boolean;
}

export interface Inputs {
  /** The folders that synthesis wrote. */
  readonly clusters: SourceGroup[];
  readonly plainFiles: PlainFile[];
  readonly unchecked: Unchecked[];
}

const CANDIDATE = /\.(ya?ml|json|conf|cfg|config)$/i;
const TEMPLATE = /kube.*\.(j2|tpl|tmpl|tftpl|erb)$/;
/** Hidden folders hold caches and old copies, and `._` files are what macOS adds to archives. */
const PASSED_OVER = /^(\.|node_modules$)/;

/** Finds and reads everything that the paths lead to, each file once. */
export async function readInputs(
  paths: readonly string[],
  { standardInput, progress }: Io,
): Promise<Inputs> {
  const finder = new Finder();
  for (const path of paths.filter((each) => each !== '-')) {
    finder.addNamed(posix.normalize(path.replaceAll(sep, '/')).replace(/(?<=.)\/$/, ''));
  }
  const { clusterFolders, files, unchecked } = finder;

  const clusters = Array.from(progress('Reading clusters', clusterFolders), (folder) => {
    // A component that is used alone leaves its API objects in its chart's file.
    const chart = `${folder}.k8s.yaml`;
    return readCluster(folder, files.delete(chart) || fs.existsSync(chart) ? [chart] : []);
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
    plainFiles.push({
      source: await readStandardInput(standardInput(), paths.length === 0),
      isNamed: true,
    });
  }
  return { clusters, plainFiles, unchecked };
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
    } else if (this.isNew(resolve(path))) {
      this.files.set(path, true);
    }
  }

  private addFolder(folder: string): void {
    const real = fs.realpathSync.native(folder);
    if (!this.isNew(real)) {
      return;
    }
    const entries = entriesOf(folder);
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
        } else if (target.isFile() && CANDIDATE.test(entry.name)) {
          if (this.isNew(target === entry ? resolve(real, entry.name) : fs.realpathSync(path))) {
            this.files.set(path, false);
          }
        } else if (TEMPLATE.test(entry.name)) {
          this.unchecked.push({
            file: path,
            message: 'A template must be rendered to be checked.',
          });
        }
      } catch (error) {
        this.unchecked.push({ file: path, message: reasonOf(error) });
      }
    }
  }

  private isNew(realPath: string): boolean {
    return addIfNew(this.seen, realPath);
  }
}

function entriesOf(folder: string): fs.Dirent[] {
  return fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Other tools write files of that name too. */
function isRecord(path: string): boolean {
  return /"formatVersion"/.test(readSource(path).text);
}

function readCluster(folder: string, more: string[]): SourceGroup {
  const walk = (inside: string): string[] =>
    entriesOf(posix.join(folder, inside)).flatMap((entry) => {
      const path = posix.join(inside, entry.name);
      if (entry.isDirectory()) {
        return isReadInFolder(`${path}/`) ? walk(path) : [];
      }
      const isRead = isReadInFolder(path) && !entry.name.startsWith('._');
      return isRead && (entry.isFile() || entry.isSymbolicLink()) ? [posix.join(folder, path)] : [];
    });
  const recordPath = posix.join(folder, RECORD_FILE);
  const files = [...walk(''), ...more].map((path): SourceFile => {
    const source = readSource(path);
    // Git may have changed the line ends, and `render` changes them back.
    const text = normalized(source.text);
    return path === recordPath
      ? { path, text, documents: [parseRecord(path, text)] }
      : { ...source, text };
  });

  const present = new Set(files.map(({ path }) => path));
  const { hosts } = files.find(({ path }) => path === recordPath)?.documents?.[0] as ReturnType<
    typeof parseRecord
  >;
  for (const [name, host] of Object.entries(hosts)) {
    const paths = Object.keys(host.files).map((path) => posix.join(folder, 'hosts', name, path));
    const missing = paths.find((path) => !present.has(path));
    if (missing) {
      const remedy = 'Synthesize again, and check that .gitignore does not hide it.';
      throw errorAt(missing, `${RECORD_FILE} lists this file, but it is missing. ${remedy}`);
    }
  }
  return { folder, files };
}

function readSource(path: string): DecodedFile {
  const descriptor = fs.openSync(path, 'r');
  try {
    const { size } = fs.fstatSync(descriptor);
    requireWithinLimit(path, size);
    // A pipe, as the shell's <(...) gives, has no size and may have no end.
    const chunks: Buffer[] = [];
    for (let total = 0, count = 1; count > 0; requireWithinLimit(path, (total += count))) {
      const chunk = Buffer.allocUnsafe(size > 0 ? Math.max(size - total, 1) : 1 << 16);
      count = fs.readSync(descriptor, chunk);
      chunks.push(chunk.subarray(0, count));
    }
    return decodeFile(path, Buffer.concat(chunks));
  } finally {
    fs.closeSync(descriptor);
  }
}

async function readStandardInput(
  stream: ReturnType<Io['standardInput']>,
  byDefault: boolean,
): Promise<DecodedFile> {
  if (byDefault && stream.isTTY) {
    throw errorAt('check', 'name a file or folder, such as dist, or pipe a file in.');
  }
  const chunks: Buffer[] = [];
  let total = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    requireWithinLimit(STANDARD_INPUT, (total += chunk.length));
  }
  return decodeFile(STANDARD_INPUT, Buffer.concat(chunks));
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
