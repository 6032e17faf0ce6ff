import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { scratchFolder } from '../../../projenrc/programs/isolated';
import { treeOf } from '../../support/tree';

test('imports/ is what `npm run imports` writes', () => {
  const folder = scratchFolder();
  try {
    execFileSync(process.execPath, ['--require=tsx/cjs', 'projenrc/imports/generate.ts', folder]);
    expect(treeOf('imports')).toEqual(treeOf(folder));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
});
