// Joins the compiled modules behind each entry point into that one file, because finding and
// loading hundreds of small ones takes longer than a small cluster's synthesis.
const fs = require('node:fs');
const path = require('node:path');
const { build } = require('esbuild');

const lib = path.join(__dirname, '..', 'lib');
// Each command has its own, so that none pays for loading another.
const operations = fs
  .readdirSync(path.join(lib, 'src/operations'))
  .filter((name) => fs.existsSync(path.join(lib, `src/operations/${name}/${name}.js`)));
const entries = [
  'src/index.js',
  'src/cli/bin.js',
  ...operations.map((name) => `src/operations/${name}/${name}.js`),
].map((entry) => path.join(lib, entry));

// The tables are loaded only when a rule asks, and `instanceof` needs one copy of the errors.
const APART = /[/\\](imports[/\\]tables[/\\].*|core[/\\]errors\.js)$/;

function bundle(entry) {
  const keepApart = ({ path: specifier, resolveDir }) => {
    const file = `${path.resolve(resolveDir, specifier)}.js`;
    const relative = path.relative(path.dirname(entry), file).replaceAll(path.sep, '/');
    return entries.includes(file) || APART.test(file)
      ? { path: `./${relative}`, external: true }
      : undefined;
  };
  return build({
    entryPoints: [entry],
    outfile: entry,
    allowOverwrite: true,
    bundle: true,
    platform: 'node',
    packages: 'external',
    plugins: [{ name: 'keep-apart', setup: (on) => on.onResolve({ filter: /^\./ }, keepApart) }],
  });
}

// Node finds a CommonJS file's exports for `import { Name }` by reading it, and a bundle hides them.
function nameExports(file) {
  const names = Object.keys(require(file)).join(', ');
  fs.appendFileSync(file, `0 && (module.exports = { ${names} });\n`);
}

void Promise.all(entries.map(bundle)).then(() => nameExports(entries[0]));
