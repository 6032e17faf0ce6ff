import { errorAt } from '../../core/errors';
import type { ClusterAssembly } from '../assembly';
import { fittedUserData, userDataFits } from './cloud-init';
import { DeclaredHost, RenderedHostFile } from './host';

/** Room for what `render` fills in. `render` checks the real size again. */
const ALLOWANCE = { whole: 1350, yaml: 150 };

export function requireUserDataFits(
  assembly: ClusterAssembly,
  host: DeclaredHost,
  files: readonly RenderedHostFile[],
): void {
  const limit = assembly.facts.userDataLimit;
  if (limit === undefined) {
    return;
  }
  const secrets = files.reduce((sum, file) => sum + (file.fill ? ALLOWANCE[file.fill] : 0), 0);
  if (!userDataFits(files, limit - secrets)) {
    const size = Buffer.byteLength(fittedUserData(files, limit - secrets)) + secrets;
    const largest = files.reduce((a, b) => (a.text.length >= b.text.length ? a : b));
    throw errorAt(
      assembly.chart,
      `the user data of "${host.name}" would be about ${size} bytes with its secrets, even compressed, and the limit is ${limit}. ` +
        `Its largest file is ${largest.path}. Move what the bootstrap does not need to another chart, ` +
        'or set hosts.cloudInit to false and copy the files over SSH.',
    );
  }
}
