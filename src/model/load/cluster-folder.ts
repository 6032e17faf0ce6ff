import { posix } from 'node:path';
import { errorAt } from '../../core/errors';
import { textOf } from '../../core/text';
import { ClusterRecord, RECORD_FILE } from '../record';
import { parseRecord } from '../record-parser';
import { FileSet } from './file-set';

/** The folder that synthesis wrote for one cluster. Paths are relative to it. */
export class ClusterFolder {
  private parsed?: ClusterRecord;
  private converted?: boolean;

  constructor(
    private readonly files: FileSet,
    /** Its path in the set: empty when the set is this one folder. */
    public readonly folder: string,
  ) {}

  /** Its `cluster.json`, validated. */
  public get record(): ClusterRecord {
    return (this.parsed ??= parseRecord(this.show(RECORD_FILE), this.text(RECORD_FILE)));
  }

  /** How a message names the folder, or a file in it. */
  public show(file: string = ''): string {
    return this.files.show(this.pathOf(file));
  }

  /** Every file below one of its folders, or all of them. */
  public walk(folder: string = ''): string[] {
    const prefixLength = this.folder === '' ? 0 : this.folder.length + 1;
    return this.files.walk(this.pathOf(folder)).map((file) => file.slice(prefixLength));
  }

  /** The names directly inside one of its folders. */
  public entries(folder: string): string[] {
    return this.files.entries(this.pathOf(folder));
  }

  /** The bytes of a file that must be there. */
  public bytes(file: string): Buffer {
    const bytes = this.files.read(this.pathOf(file));
    if (bytes === undefined) {
      const remedy = 'Synthesize again, and check that .gitignore does not hide it.';
      throw errorAt(this.show(file), `this file is missing. ${remedy}`);
    }
    return bytes;
  }

  /** The text of a file that must be there, the same however it was checked out. */
  public text(file: string): string {
    return textOf(this.bytes(file));
  }

  /**
   * The text that synthesis wrote, with any CRLF or byte order mark that the user asked for.
   * Whether git or an editor converted the folder shows in `cluster.json`, which has neither.
   */
  public exactText(file: string): string {
    this.converted ??= this.bytes(RECORD_FILE).toString() !== this.text(RECORD_FILE);
    return this.converted ? this.text(file) : this.bytes(file).toString();
  }

  private pathOf(file: string): string {
    return file === '' ? this.folder : posix.join(this.folder, file);
  }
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
