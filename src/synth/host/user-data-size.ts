import { unique } from '../../core/collections';
import { errorAt, ErrorContext } from '../../core/errors';
import { placeholdersIn } from '../../model/placeholder';
import { RENEWAL } from '../../model/renewal';
import { SynthesizedFile } from './file';
import { UserDataFile, UserDataFormat } from './user-data';

/** Room for what `render` fills in. `render` checks the real size again. */
const ALLOWANCE = { pem: 1350, value: 150 };

function allowanceFor({ fill, text }: SynthesizedFile): number {
  if (fill === 'whole' || fill === 'yaml') {
    return fill === 'whole' ? ALLOWANCE.pem : ALLOWANCE.value;
  }
  const names = fill ? unique(placeholdersIn(text).map(({ name }) => name)) : [];
  const sizes = names.map((name) => ALLOWANCE[/^(ca|certificate)\./.test(name) ? 'pem' : 'value']);
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** The files to keep when even the smallest form is too large. `apply` adds the renewal script later. */
export function neededToBoot(files: readonly UserDataFile[]): UserDataFile[] {
  return files.filter(({ path }) => path !== RENEWAL.script);
}

export function requireUserDataFits(
  place: ErrorContext,
  hostName: string,
  format: UserDataFormat,
  files: readonly SynthesizedFile[],
  limit: number,
): void {
  const secrets = files.reduce((sum, file) => sum + allowanceFor(file), 0);
  const needed = neededToBoot(files);
  if (!format.fits(needed, limit - secrets)) {
    const size = Buffer.byteLength(format.fitted(needed, limit - secrets)) + secrets;
    const largest = files.reduce((a, b) => (a.text.length >= b.text.length ? a : b));
    throw errorAt(
      place,
      `the user data of "${hostName}" would be about ${size} bytes with its secrets, even compressed, and the limit is ${limit}. ` +
        `Its largest file is ${largest.path}. Move what the bootstrap does not need to another chart, ` +
        'or set hosts.cloudInit to false and copy the files over SSH.',
    );
  }
}
