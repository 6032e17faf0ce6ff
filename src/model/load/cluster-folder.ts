import { posix } from 'node:path';
import { getOrAdd, ownValue } from '../../core/collections';
import { errorAt } from '../../core/errors';
import { MARKER } from '../../core/marker';
import { decodeText, normalizeLines } from '../../core/text';
import { ClusterModel } from '../cluster';
import {
  chartFile,
  FOLDER,
  hostFilePath,
  isInFolder,
  isRepetition,
  parseHostFilePath,
  RECORD_FILE,
} from '../layout';
import { inspectEncoding } from '../read/file-form';
import { SourceFile } from '../read/source';
import { ClusterRecord, recordText } from '../record';
import { parseRecord } from '../record-parser';
import { asSynthesized, checksumOf, isFragile } from './as-synthesized';
import { FileSet, sourceOf } from './file-set';
import { withInferredEffects } from './first-release';
import { requireIntact } from './intact';

const SYNTHESIZE = 'Synthesize again, and check that .gitignore does not hide it.';

/** The folder that synthesis wrote for one cluster. Paths are relative to it. It is read lazily. */
export class ClusterFolder {
  private parsed?: ClusterRecord;
  private converted?: boolean;
  private written?: Set<string>;
  private loaded?: Map<string, SourceFile>;
  private builtModel?: ClusterModel;

  constructor(
    private readonly tree: FileSet,
    /** Its path in the set: empty when the set is this one folder. */
    public readonly folder: string,
  ) {}

  /** Its `cluster.json`, validated. */
  public get record(): ClusterRecord {
    return (this.parsed ??= parseRecord(this.show(RECORD_FILE), this.text(RECORD_FILE)));
  }

  /** Every file, to compare two trees. Its chart's file, if it has one, counts as a manifest. */
  public get files(): ReadonlyMap<string, SourceFile> {
    return (this.loaded ??= this.loadAll());
  }

  /** What its files come to. It refuses files that were damaged since synthesis. */
  public get model(): ClusterModel {
    if (!this.builtModel) {
      const listed = new Set(this.listedFiles.map(({ path }) => path));
      const files = [...this.files.values()]
        .filter(({ path }) => listed.has(path) || !isInFolder(path, FOLDER.hosts))
        .map((file) =>
          file.path === RECORD_FILE ? { ...file, documents: [this.recordWithEffects] } : file,
        );
      this.builtModel = new ClusterModel({ folder: '', files });
      requireIntact(this.builtModel, (file) => this.show(file));
    }
    return this.builtModel;
  }

  /** The files that the rules read, under the paths that findings show. */
  public get sources(): SourceFile[] {
    const paths = this.walk().filter(
      (path) => !isRepetition(path) && !posix.basename(path).startsWith('._'),
    );
    const present = new Set(paths);
    const missing = this.listedFiles.find(({ path }) => !present.has(path));
    if (missing) {
      throw errorAt(
        this.show(missing.path),
        `${RECORD_FILE} lists this file, but it is missing. ${SYNTHESIZE}`,
      );
    }
    return paths.sort(byFolder).map((path) => {
      const source = inspectEncoding(this.show(path), this.bytes(path));
      // Git may have changed the line ends, and `render` changes them back.
      const text = normalizeLines(source.text);
      return path === RECORD_FILE
        ? { path: source.path, text, documents: [this.record] }
        : { ...source, text };
    });
  }

  /** How a message names the folder, or a file in it. */
  public show(file: string = ''): string {
    return this.tree.show(this.pathOf(file));
  }

  /** Every file below one of its folders, or all of them. */
  public walk(folder: string = ''): string[] {
    const prefixLength = this.folder === '' ? 0 : this.folder.length + 1;
    return this.tree.walk(this.pathOf(folder)).map((file) => file.slice(prefixLength));
  }

  /** The names directly inside one of its folders. */
  public entries(folder: string): string[] {
    return this.tree.entries(this.pathOf(folder));
  }

  /** The bytes of a file that must be there. */
  public bytes(file: string): Buffer {
    const bytes = this.tree.read(this.pathOf(file));
    if (bytes === undefined) {
      throw errorAt(this.show(file), `this file is missing. ${SYNTHESIZE}`);
    }
    return bytes;
  }

  /** The text of a file that must be there, the same however it was checked out. */
  public text(file: string): string {
    return decodeText(this.bytes(file));
  }

  /** The text that synthesis wrote, with any CRLF or byte order mark that the user asked for. */
  public exactText(file: string): string {
    const { checksums, hosts } = this.record;
    if (!checksums) {
      return this.firstReleaseText(file);
    }
    const { host = '', path = '' } = parseHostFilePath(file) ?? {};
    const exact = ownValue(hosts, host)?.files[path]?.exact;
    if (exact === undefined) {
      const written = (this.written ??= new Set(checksums));
      const text = normalizeLines(this.text(file));
      const wasWritten = (form: string): boolean =>
        !isFragile(form) && written.has(checksumOf(form));
      // A file that was edited by hand stays as it is.
      return asSynthesized(text, host !== '', wasWritten) ?? text;
    }
    const isExact = (form: string): boolean => checksumOf(form) === exact;
    const text = asSynthesized(this.bytes(file).toString(), true, isExact);
    if (text === undefined) {
      const remedy = 'Synthesize again, and add "dist/** -text" to .gitattributes.';
      throw errorAt(this.show(file), `its own line ends or its text have been changed. ${remedy}`);
    }
    return text;
  }

  /**
   * The first release recorded no checksums. `cluster.json` shows whether git converted the
   * folder's line ends, and none of that release's scripts or generated files has a carriage return.
   */
  private firstReleaseText(file: string): string {
    this.converted ??= this.bytes(RECORD_FILE).toString() !== this.text(RECORD_FILE);
    const bytes = this.bytes(file);
    const text = decodeText(bytes);
    const isPlain = this.converted || text.startsWith('#!') || text.startsWith(MARKER);
    return isPlain ? text : bytes.toString();
  }

  private get recordWithEffects(): ClusterRecord {
    const { record, files } = this;
    return record.helmReleases
      ? record
      : withInferredEffects(record, (file) => files.get(file)?.text ?? '');
  }

  private get listedFiles(): { path: string; hasPlaceholders: boolean }[] {
    return Object.entries(this.record.hosts).flatMap(([host, { files }]) =>
      Object.entries(files).map(([path, { fill }]) => ({
        path: hostFilePath(host, path),
        hasPlaceholders: fill !== undefined,
      })),
    );
  }

  private loadAll(): Map<string, SourceFile> {
    const texts = new Map<string, string>();
    for (const { path, hasPlaceholders } of this.listedFiles) {
      // `render` copies a file without placeholders as it is, so there a line end is a change.
      const text = this.exactText(path);
      texts.set(path, hasPlaceholders ? normalizeLines(text) : text);
    }
    for (const path of this.walk()) {
      getOrAdd(texts, path, () =>
        path === RECORD_FILE
          ? recordText(this.record)
          : normalizeLines(isRepetition(path) ? this.text(path) : this.exactText(path)),
      );
    }
    const chart = this.folder === '' ? undefined : sourceOf(this.tree, chartFile(this.folder));
    if (chart) {
      texts.set(`${FOLDER.manifests}/${chart.path}`, chart.text);
    }
    return new Map([...texts].map(([path, text]) => [path, { path, text }]));
  }

  private pathOf(file: string): string {
    return file === '' ? this.folder : posix.join(this.folder, file);
  }
}

/** Orders paths as a walk through sorted folders does. */
function byFolder(a: string, b: string): number {
  return a.replaceAll('/', '\0') < b.replaceAll('/', '\0') ? -1 : 1;
}

/** The clusters in a set that is one cluster's folder or a whole dist. There may be none. */
export function findClusters(files: FileSet): ClusterFolder[] {
  const holdsRecord = (folder: string): boolean => files.entries(folder).includes(RECORD_FILE);
  const folders = holdsRecord('') ? [''] : files.entries('').filter(holdsRecord);
  return folders.map((folder) => new ClusterFolder(files, folder));
}

/** As `findClusters`, for a command that has nothing to do without one. */
export function requireClusters(files: FileSet): ClusterFolder[] {
  const clusters = findClusters(files);
  if (clusters.length === 0) {
    throw errorAt(
      files.show(''),
      `there is no ${RECORD_FILE} in this folder or in those directly inside it. Synthesize first, then name dist or dist/<cluster>.`,
    );
  }
  return clusters;
}
