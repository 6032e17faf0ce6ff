// Replaces each compiled entry point with one file that holds all that it imports, because finding
// and loading hundreds of small ones takes longer than a small cluster's synthesis.
const fs = require('node:fs');
const path = require('node:path');
const { build } = require('esbuild');
const { peerDependencies } = require('../package.json');

const root = path.join(__dirname, '..');
// Each command has its own, so that none pays for loading another.
const commands = fs
  .readdirSync(path.join(root, 'src/operations'))
  .map((name) => `src/operations/${name}/${name}`)
  .filter((name) => fs.existsSync(path.join(root, `${name}.ts`)));
const ENTRIES = ['src/index', 'src/cli/bin', ...commands];

// `instanceof` needs one copy of the errors.
const APART = [...ENTRIES, 'src/core/errors'];
const RARELY_NEEDED = ['@peculiar/x509', 'lzma'];

function bundle(entry) {
  const keepApart = ({ path: specifier, resolveDir }) => {
    const name = path.relative(root, path.resolve(resolveDir, specifier)).replaceAll(path.sep, '/');
    return APART.includes(name)
      ? { path: `./${path.posix.relative(path.posix.dirname(entry), name)}.js`, external: true }
      : undefined;
  };
  return build({
    absWorkingDir: root,
    entryPoints: [`${entry}.ts`],
    outfile: `lib/${entry}.js`,
    bundle: true,
    platform: 'node',
    external: [...Object.keys(peerDependencies), ...RARELY_NEEDED],
    plugins: [{ name: 'keep-apart', setup: (on) => on.onResolve({ filter: /^\./ }, keepApart) }],
  });
}

/** Editors and git hooks run `check` on one file at a time, so its start-up is most of its time. */
async function precompileCheck() {
  const folder = path.join(root, 'lib/src/operations/check');
  const entry = path.join(folder, 'check.js');
  fs.renameSync(entry, path.join(folder, 'bundle.js'));
  fs.copyFileSync(path.join(__dirname, 'with-bytecode.js'), entry);
  // V8 would take the last build's bytecode for any bundle of the same length.
  for (const name of fs.readdirSync(folder).filter((each) => each.endsWith('.bytecode'))) {
    fs.rmSync(path.join(folder, name));
  }
  const { check, saveBytecode } = require(entry);
  // V8 saves only the functions that have run.
  const sample = path.join(root, 'test/fixtures/format-1/dist/prod');
  for (const input of [sample, `${sample}/hosts/cp-1/etc/kubernetes/kubeadm.yaml`]) {
    await check([input], { format: 'text' }, { progress: (_, items) => items });
  }
  saveBytecode();
}

void Promise.all(ENTRIES.map(bundle)).then(precompileCheck);
