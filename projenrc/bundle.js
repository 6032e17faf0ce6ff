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

// The tables are loaded only when a rule asks, and `instanceof` needs one copy of the errors.
const APART = /^imports\/tables\/|^src\/core\/errors$/;
const RARELY_NEEDED = ['@peculiar/x509', 'lzma'];

function bundle(entry) {
  const keepApart = ({ path: specifier, resolveDir }) => {
    const name = path.relative(root, path.resolve(resolveDir, specifier)).replaceAll(path.sep, '/');
    return ENTRIES.includes(name) || APART.test(name)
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

void Promise.all(ENTRIES.map(bundle));
