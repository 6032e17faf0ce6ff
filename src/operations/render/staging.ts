import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hideFromGit } from '../../core/atomic';
import { Refusal } from '../../core/errors';
import { unlessAbsent } from '../../model/load/file-set';

export const PRIVATE_FOLDER = 0o700;
const PATIENCE_MS = 120_000;
const POLL_MS = 50;

/**
 * Gives `work` a scratch folder in `root`. The folder is also a lock, so that renders of single
 * hosts can run side by side. What an interrupted run left there is removed.
 */
export async function withStaging<T>(root: string, work: (staging: string) => T): Promise<T> {
  const created = fs.mkdirSync(root, { recursive: true, mode: PRIVATE_FOLDER });
  const staging = join(root, '.rendering');
  await acquire(staging);
  const isEmpty = fs.readdirSync(root).length === 1;
  try {
    // Before any secret is written. A folder that holds the user's files too is not ours to hide.
    [staging, ...(isEmpty ? [root] : [])].forEach(hideFromGit);
    return work(staging);
  } finally {
    fs.rmSync(staging, { recursive: true });
    if (isEmpty && fs.readdirSync(root).length === 1) {
      fs.rmSync(join(root, '.gitignore'), { force: true });
    }
    for (let folder = root; created && folder.length >= created.length; folder = dirname(folder)) {
      if (fs.readdirSync(folder).length === 0) {
        fs.rmdirSync(folder);
      }
    }
  }
}

async function acquire(staging: string): Promise<void> {
  const pidFile = join(staging, 'pid');
  for (let waited = 0; waited < PATIENCE_MS; waited += POLL_MS) {
    try {
      fs.mkdirSync(staging, { mode: PRIVATE_FOLDER });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') {
        throw error;
      }
      const holder = (): number => Number(unlessAbsent(() => fs.readFileSync(pidFile, 'utf8')));
      const pid = holder();
      // Read twice: a run that has just ended properly may have passed the lock on.
      if (pid > 0 && !isAnotherProcess(pid) && holder() === pid) {
        fs.rmSync(staging, { recursive: true, force: true });
      }
      await sleep(POLL_MS);
      continue;
    }
    try {
      return fs.writeFileSync(pidFile, `${process.pid}`);
    } catch (error) {
      fs.rmSync(staging, { recursive: true });
      throw error;
    }
  }
  throw new Refusal(`another render is writing here. If none is, remove ${staging}.`);
}

function isAnotherProcess(pid: number): boolean {
  try {
    // Signal 0 sends nothing: it only asks whether the process exists.
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
