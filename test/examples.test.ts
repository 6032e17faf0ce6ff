import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { treeOf } from './support/tree';

const ROOT = path.join(__dirname, '..');

function synthesize(env: Record<string, string>) {
  const outdir = fs.mkdtempSync(path.join(os.tmpdir(), 'examples-'));
  try {
    const { status, stderr } = spawnSync(process.execPath, ['projenrc/run-examples.js'], {
      cwd: ROOT,
      env: { ...process.env, ...env, CDK8S_OUTDIR: outdir },
      encoding: 'utf8',
    });
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    return treeOf(outdir);
  } finally {
    fs.rmSync(outdir, { recursive: true });
  }
}

test.each([
  { TZ: 'UTC', LC_ALL: 'C' },
  { TZ: 'Asia/Tokyo', LC_ALL: 'tr_TR.UTF-8' },
])('dist is what the examples give, with no warning, under %j (if not, run `npm start`)', (env) => {
  expect(synthesize(env)).toEqual(treeOf(path.join(ROOT, 'dist')));
});
