// write-files.js PACK: writes the files of a pack, and does nothing else.
const fs = require('node:fs');
const path = require('node:path');
const v8 = require('node:v8');

const { contents, files } = v8.deserialize(fs.readFileSync(process.argv[2]));
const folders = new Set();
for (const [name, index] of files) {
  const file = `${process.env.CDK8S_OUTDIR}/${name}`;
  const folder = path.dirname(file);
  if (!folders.has(folder)) {
    folders.add(folder);
    fs.mkdirSync(folder, { recursive: true });
  }
  fs.writeFileSync(file, contents[index]);
}
