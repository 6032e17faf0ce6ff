// Loads the bundle.js beside it with the bytecode that the build saved, which takes a third off a
// small check. On another Node than the build's, V8 compiles it as usual.
const fs = require('node:fs');
const { wrap } = require('node:module');
const { Script } = require('node:vm');

const filename = `${__dirname}/bundle.js`;
const bytecode = `${__dirname}/${process.version}-${process.platform}-${process.arch}.bytecode`;
const cachedData = fs.existsSync(bytecode) ? fs.readFileSync(bytecode) : undefined;
const script = new Script(wrap(fs.readFileSync(filename, 'utf8')), { filename, cachedData });

script.runInThisContext()(exports, require, module);
module.exports.saveBytecode = () => fs.writeFileSync(bytecode, script.createCachedData());
