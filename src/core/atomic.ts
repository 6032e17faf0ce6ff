import * as fs from 'node:fs';
import * as path from 'node:path';

/** The real, absolute path that a file has or would get, whatever links lead to it. */
export function realPathOf(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch (error) {
    const parent = path.dirname(file);
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || parent === file) {
      throw error;
    }
    const realParent = realPathOf(parent);
    const real = path.join(realParent, path.basename(file));
    const isLink = fs.lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? realPathOf(path.resolve(realParent, fs.readlinkSync(real))) : real;
  }
}

/** Creates or replaces a file whole, or leaves it as it was. A link to it stays a link. */
export function writeAtomically(file: string, content: string, mode: number = 0o644): void {
  viaDraft(file, content, mode, fs.renameSync);
}

/** Creates a file whole. It fails with `EEXIST` when there is one, even one made a moment ago. */
export function createAtomically(file: string, content: string, mode: number = 0o644): void {
  viaDraft(file, content, mode, (draft, target) => {
    try {
      fs.linkSync(draft, target);
    } catch {
      // Some file systems have no hard links. Where the file exists, this fails as well.
      fs.copyFileSync(draft, target, fs.constants.COPYFILE_EXCL);
    }
  });
}

function viaDraft(
  file: string,
  content: string,
  mode: number,
  publish: (draft: string, target: string) => void,
): void {
  const target = realPathOf(file);
  const folder = fs.mkdtempSync(path.join(path.dirname(target), '.draft-'));
  const draft = path.join(folder, 'draft');
  try {
    hideFromGit(folder);
    const descriptor = fs.openSync(draft, 'wx', mode);
    try {
      fs.fchmodSync(descriptor, mode);
      fs.writeFileSync(descriptor, content);
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    publish(draft, target);
  } finally {
    // The draft first, so that it is never there without its .gitignore.
    fs.rmSync(draft, { force: true });
    fs.rmSync(folder, { recursive: true });
  }
}

/** Keeps a folder out of `git add`, whatever the repository's own list says and however a run ends. */
export function hideFromGit(folder: string): void {
  fs.writeFileSync(path.join(folder, '.gitignore'), '*\n');
}
