import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { errorAt } from '../../core/errors';

/** By the exit status of sops. */
const REASONS: Record<string, string> = {
  51: 'it was changed after it was encrypted',
  128: 'none of your keys opens it',
};

/** The plain text of a file that is encrypted with SOPS. It is never on disk. */
export function decryptWithSops(file: string): Buffer {
  const formats = ['--input-type', 'yaml', '--output-type', 'yaml'];
  // The path is absolute so that it cannot pass for an option.
  const { error, status, stdout } = spawnSync('sops', ['--decrypt', ...formats, resolve(file)], {
    env: process.env,
    // It may ask for a passphrase. Its messages are dropped, since they may quote a key.
    stdio: ['inherit', 'pipe', 'ignore'],
    maxBuffer: Infinity,
  });
  if (error) {
    const { code } = error as NodeJS.ErrnoException;
    const problem = code === 'ENOENT' ? 'is not on the PATH' : `does not start (${code})`;
    throw errorAt(
      file,
      `this is encrypted with SOPS, and sops ${problem}. Install it, or give the file decrypted.`,
    );
  }
  if (status !== 0) {
    const reason = REASONS[`${status}`];
    throw errorAt(
      file,
      `sops cannot decrypt this${reason ? `: ${reason}` : ''}. For the details, run "sops --decrypt ${formats.join(' ')} FILE >/dev/null".`,
    );
  }
  return stdout;
}
