// write-files.js PACK: writes the files of a pack, and does nothing else.
const fs = require('node:fs');
const path = require('node:path');
const v8 = require('node:v8');

const { contents, files } = v8.deserialize(fs.readFileSync(process.argv[2]));
const outdir = process.env.CDK8S_OUTDIR;
const folders = new Set([path.dirname(outdir)]);
function makeFolder(folder) {
  if (!folders.has(folder)) {
    makeFolder(path.dirname(folder));
    fs.mkdirSync(folder);
    folders.add(folder);
  }
}
for (const [name, index] of files) {
  const file = `${outdir}/${name}`;
  makeFolder(path.dirname(file));
  fs.writeFileSync(file, contents[index]);
}
