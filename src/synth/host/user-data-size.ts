import { errorAt, ErrorContext } from '../../core/errors';
import { SynthesizedFile } from './file';
import { UserDataFormat } from './user-data';

/** Room for what `render` fills in. `render` checks the real size again. */
const ALLOWANCE = { whole: 1350, yaml: 150 };

export function requireUserDataFits(
  place: ErrorContext,
  hostName: string,
  format: UserDataFormat,
  files: readonly SynthesizedFile[],
  limit: number,
): void {
  const secrets = files.reduce((sum, file) => sum + (file.fill ? ALLOWANCE[file.fill] : 0), 0);
  if (!format.fits(files, limit - secrets)) {
    const size = Buffer.byteLength(format.fitted(files, limit - secrets)) + secrets;
    const largest = files.reduce((a, b) => (a.text.length >= b.text.length ? a : b));
    throw errorAt(
      place,
      `the user data of "${hostName}" would be about ${size} bytes with its secrets, even compressed, and the limit is ${limit}. ` +
        `Its largest file is ${largest.path}. Move what the bootstrap does not need to another chart, ` +
        'or set hosts.cloudInit to false and copy the files over SSH.',
    );
  }
}
