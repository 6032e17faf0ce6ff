// Synthesizes the examples beside dist and swaps the result in, because `cdk8s synth` deletes
// dist first and leaves nothing when the app fails.
const fs = require('node:fs');
const path = require('node:path');

require('./install');

const root = path.join(__dirname, '..');
const dist = path.join(root, 'dist');
const scratch = fs.mkdtempSync(path.join(root, '.dist-'));
const fresh = path.join(scratch, 'new');
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

try {
  process.env.CDK8S_OUTDIR = fresh;
  require('./run-examples');
  const written = fs.readdirSync(fresh);
  if (fs.existsSync(dist)) {
    fs.renameSync(dist, path.join(scratch, 'old'));
  }
  fs.renameSync(fresh, dist);
  console.log(written.map((name) => `dist/${name}`).join('\n'));
} catch (error) {
  console.error(`${error.message}\n\ndist is unchanged.`);
  process.exitCode = 1;
}
