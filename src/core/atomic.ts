import { randomBytes } from 'node:crypto';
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
  const draft = path.join(path.dirname(target), `.draft-${randomBytes(6).toString('hex')}`);
  const descriptor = fs.openSync(draft, 'wx', mode);
  try {
    fs.fchmodSync(descriptor, mode);
    fs.writeFileSync(descriptor, content);
    fs.fsyncSync(descriptor);
    publish(draft, target);
  } finally {
    fs.closeSync(descriptor);
    fs.rmSync(draft, { force: true });
  }
}
