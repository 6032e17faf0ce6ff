// Writes in three stages, so that a failure leaves the folder usable. It first compares the wanted
// files with the folder and its manifest, then writes those that differ to a staging folder, and only
// then renames them into place. The manifest lists both old and new files while that goes on.
import * as fs from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { Refusal } from '../../core/errors';
import { Progress } from '../../core/progress';
import { hostOfFile, RENDERED_FOLDERS } from '../../model/layout';
import { unlessAbsent } from '../../model/load/file-set';
import { MANIFEST_FILE, manifestText, readManifest, RenderManifest } from './manifest';
import { PRIVATE_FOLDER, withStaging } from './staging';

export interface RenderedFile {
  /** In the cluster's output folder, with forward slashes. */
  readonly path: string;
  readonly text: string;
  readonly mode: number;
}

/** What one cluster's output folder is to hold. */
export interface Output extends Omit<RenderManifest, 'files'> {
  readonly folder: string;
  readonly files: readonly RenderedFile[];
  /** Hosts that were not rendered this time, and whose earlier files stay. */
  readonly untouched: ReadonlySet<string>;
}

interface PendingWrite {
  readonly output: Output;
  readonly changed: readonly RenderedFile[];
  readonly stale: readonly string[];
  /** What the manifest lists afterwards. */
  readonly listed: readonly string[];
}

/**
 * Brings the folders under `root` up to date, and gives the number of files changed. A refusal
 * or a full disk shows before the first file is touched.
 */
export function writeOutputs(
  root: string,
  outputs: readonly Output[],
  progress: Progress,
): Promise<number> {
  return withStaging(root, (staging) => {
    const changes = outputs.map(planChange);
    const files = changes.flatMap(({ changed }) => changed);
    let count = 0;
    const stage = ({ text, mode }: Omit<RenderedFile, 'path'>): string => {
      const draft = join(staging, `${count++}`);
      fs.writeFileSync(draft, text, { mode });
      fs.chmodSync(draft, mode);
      return draft;
    };
    const drafts = new Map(
      Array.from(progress('Writing files', files), (file) => [file, stage(file)]),
    );
    const manifests = changes.map(({ output: { cluster, inFleet }, listed, stale }) =>
      [[...listed, ...stale], listed].map((paths) =>
        stage({ text: manifestText({ cluster, inFleet, files: paths }), mode: 0o600 }),
      ),
    );
    changes.forEach((change, index) => applyChange(change, drafts, manifests[index]));
    return changes.reduce((sum, { stale }) => sum + stale.length, files.length);
  });
}

function planChange(output: Output): PendingWrite {
  const { folder, cluster, files, untouched } = output;
  const manifest = readManifest(folder);
  if (manifest && manifest.cluster !== cluster) {
    throw new Refusal(
      `${folder} holds the files of "${manifest.cluster}", not of "${cluster}". Give each cluster its own --out.`,
    );
  }
  const earlier = new Set(manifest?.files);
  const kept = [...earlier].filter((path) => untouched.has(hostOfFile(path)));
  const listed = new Set([...kept, ...files.map(({ path }) => path)]);
  const stale = new Set([...earlier].filter((path) => !listed.has(path)));
  const inTheWay = (path: string): Refusal =>
    new Refusal(
      `${join(folder, path)} is in the way, and render did not write it. Move it, or give --out another folder.`,
    );

  // A link among the folders would lead writes and deletions elsewhere.
  const checked = new Set<string>();
  const checkFolder = (path: string): void => {
    if (!checked.has(path)) {
      checked.add(path);
      checkFolder(posix.dirname(path));
      const stats = statsOf(join(folder, path));
      if (stats && !stats.isDirectory() && !(stats.isFile() && stale.has(path))) {
        throw inTheWay(path);
      }
    }
  };
  const goesAway = (path: string): boolean => {
    const stats = statsOf(join(folder, path));
    const names = stats?.isDirectory() ? fs.readdirSync(join(folder, path)) : [];
    return names.length > 0
      ? names.every((name) => goesAway(`${path}/${name}`))
      : stale.has(path) && stats?.isFile() === true;
  };

  ['.', ...[...stale].map(posix.dirname)].forEach(checkFolder);
  const changed = files.filter(({ path, text, mode }) => {
    checkFolder(posix.dirname(path));
    const stats = statsOf(join(folder, path));
    if (stats?.isFile() && earlier.has(path)) {
      const sameMode = (stats.mode & 0o7777) === mode;
      return !sameMode || !fs.readFileSync(join(folder, path)).equals(Buffer.from(text));
    }
    if (stats && !goesAway(path)) {
      throw inTheWay(path);
    }
    return true;
  });
  const removable = [...stale].filter((path) => statsOf(join(folder, path))?.isFile());
  return { output, changed, stale: removable, listed: [...listed] };
}

function applyChange(
  { output: { folder, inFleet }, changed, stale, listed }: PendingWrite,
  drafts: ReadonlyMap<RenderedFile, string>,
  [manifestDuring, manifestAfter]: readonly string[],
): void {
  fs.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  // If this is interrupted, the next run knows the old files and the new ones as its own.
  fs.renameSync(manifestDuring, join(folder, MANIFEST_FILE));
  for (const path of stale) {
    fs.rmSync(join(folder, path));
    removeEmptyFolders(folder, posix.dirname(path));
  }
  const made = new Set(['.']);
  const makeFolder = (path: string): void => {
    if (!made.has(path)) {
      made.add(path);
      makeFolder(posix.dirname(path));
      // Folders inside a host's tree stay 0755: a copy onto the host may carry their modes to /etc.
      const mode = RENDERED_FOLDERS.includes(path) ? PRIVATE_FOLDER : 0o755;
      fs.mkdirSync(join(folder, path), { recursive: true, mode });
      fs.chmodSync(join(folder, path), mode);
    }
  };
  listed.forEach((path) => makeFolder(path.split('/')[0]));
  for (const file of changed) {
    makeFolder(posix.dirname(file.path));
    fs.renameSync(drafts.get(file) as string, join(folder, file.path));
  }
  fs.renameSync(manifestAfter, join(folder, MANIFEST_FILE));
  if (inFleet && listed.length === 0) {
    fs.rmSync(join(folder, MANIFEST_FILE));
    removeEmptyFolders(dirname(folder), basename(folder));
  }
}

/** Removes `path` and then each folder above it, up to `top`, for as long as they are empty. */
function removeEmptyFolders(top: string, path: string): void {
  const folder = join(top, path);
  if (path !== '.' && statsOf(folder)?.isDirectory() && fs.readdirSync(folder).length === 0) {
    fs.rmdirSync(folder);
    removeEmptyFolders(top, posix.dirname(path));
  }
}

function statsOf(path: string): fs.Stats | undefined {
  return unlessAbsent(() => fs.lstatSync(path, { throwIfNoEntry: false }));
}
