// Everything is first written to a staging folder inside the output folder, and then renamed into
// place. So a synthesis that fails, is killed or fills the disk leaves the earlier output whole.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { hideFromGit } from '../core/atomic';
import { errorAt } from '../core/errors';
import {
  ARGO_CD_SOURCE_FILE,
  GENERATED_ENTRIES,
  RECORD_FILE,
  STAGING_FOLDER,
} from '../model/layout';
import { OutputFile } from './files';

export interface Staging {
  write(files: readonly OutputFile[]): void;
  /** Lets cdk8s write its own files to a folder. */
  writeWith(writer: (folder: string) => void): void;
}

/** `clusters` are the folders that `stage` fills. If it throws, the output stays as it was. */
export function writeOutput(
  outdir: string,
  clusters: readonly string[],
  stage: (staging: Staging) => void,
): void {
  const staging = path.join(outdir, STAGING_FOLDER);
  const [fresh, old] = ['new', 'old'].map((name) => path.join(staging, name));
  const isNew = !fs.existsSync(outdir);
  removeStaging(outdir);
  try {
    naming(outdir, () => {
      [fresh, old].forEach((folder) => fs.mkdirSync(folder, { recursive: true }));
      hideFromGit(staging);
    });
    stage({
      write: (files) => writeFiles(fresh, outdir, files),
      writeWith: (writer) => naming(outdir, () => writer(fresh)),
    });
    clusters.forEach((name) => keepUsersFiles(path.join(outdir, name), path.join(fresh, name)));
    for (const name of clusters) {
      swap(path.join(fresh, name), path.join(outdir, name), path.join(old, name));
    }
    moveInto(fresh, outdir);
  } finally {
    removeStaging(outdir);
    if (isNew && fs.existsSync(outdir) && fs.readdirSync(outdir).length === 0) {
      fs.rmdirSync(outdir);
    }
  }
}

/** A run that was killed between two renames has left a cluster's only copy in there. */
function removeStaging(outdir: string): void {
  const old = path.join(outdir, STAGING_FOLDER, 'old');
  for (const name of fs.existsSync(old) ? fs.readdirSync(old) : []) {
    if (!fs.existsSync(path.join(outdir, name))) {
      fs.renameSync(path.join(old, name), path.join(outdir, name));
    }
  }
  fs.rmSync(path.dirname(old), { recursive: true, force: true });
}

/** Node's message for a failed write names no file. */
function naming(file: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    const problem = `this could not be written (${message.split(',')[0]}). The earlier output is unchanged. Make room or allow writing, and synthesize again.`;
    throw syscall ? errorAt(file, problem) : error;
  }
}

function writeFiles(root: string, outdir: string, files: readonly OutputFile[]): void {
  const folders = new Set<string>(['.']);
  // Parents first: mkdir would find each missing one by failing.
  const makeFolder = (folder: string): void => {
    if (!folders.has(folder)) {
      makeFolder(path.posix.dirname(folder));
      fs.mkdirSync(`${root}/${folder}`, { recursive: true });
      folders.add(folder);
    }
  };
  for (const file of files) {
    naming(`${outdir}/${file.path}`, () => {
      makeFolder(path.posix.dirname(file.path));
      fs.writeFileSync(`${root}/${file.path}`, file.text, {
        mode: file.executable ? 0o755 : 0o644,
      });
    });
  }
}

/** Our own earlier files go, since a stale manifest or host would look like a wanted one. */
function keepUsersFiles(target: string, fresh: string): void {
  const names = fs.existsSync(target) ? fs.readdirSync(target) : [];
  const ours = names.includes(RECORD_FILE) ? [...GENERATED_ENTRIES, ARGO_CD_SOURCE_FILE] : [];
  for (const name of names.filter((each) => !ours.includes(each))) {
    const [from, to] = [target, fresh].map((folder) => path.join(folder, name));
    naming(from, () =>
      fs.cpSync(from, to, { recursive: true, force: false, verbatimSymlinks: true }),
    );
  }
}

function swap(fresh: string, target: string, old: string): void {
  const stats = fs.lstatSync(target, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) {
    // The link stays, and may lead to another file system.
    GENERATED_ENTRIES.forEach((name) =>
      fs.rmSync(path.join(target, name), { recursive: true, force: true }),
    );
    fs.cpSync(fresh, fs.realpathSync(target), { recursive: true, verbatimSymlinks: true });
    fs.rmSync(fresh, { recursive: true });
    return;
  }
  if (stats) {
    fs.renameSync(target, old);
  }
  fs.renameSync(fresh, target);
}

/** As cdk8s does, it replaces files and deletes none. */
function moveInto(from: string, to: string): void {
  fs.mkdirSync(to, { recursive: true });
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const move = entry.isDirectory() ? moveInto : fs.renameSync;
    move(path.join(from, entry.name), path.join(to, entry.name));
  }
}
