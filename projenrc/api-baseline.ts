// Records the compiled API as the one that later releases must stay compatible with.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { stringUnions, UNIONS_BASELINE } from './api-unions';

const root = path.join(__dirname, '..');
// Hidden, because jsii-docgen would document any assembly of this name that it finds.
const baseline = path.join(root, 'test/.api-baseline');
const assembly = JSON.parse(fs.readFileSync(path.join(root, '.jsii'), 'utf8'));
const { name, version, dependencies, types } = assembly;

// jsii-diff needs no prose. One line for each type keeps a change of the baseline readable.
const withoutProse = (key: string, value: unknown): unknown =>
  ['summary', 'remarks', 'locationInModule', 'readme', 'symbolId'].includes(key)
    ? undefined
    : value;
const lines = Object.entries(types).map(
  ([fqn, type]) => `"${fqn}":${JSON.stringify(type, withoutProse)}`,
);
const head = JSON.stringify({ ...assembly, types: undefined }, withoutProse).slice(0, -1);

fs.mkdirSync(baseline, { recursive: true });
fs.writeFileSync(path.join(baseline, '.jsii'), `${head},"types":{\n${lines.join(',\n')}\n}}\n`);
fs.writeFileSync(
  path.join(baseline, 'package.json'),
  `${JSON.stringify({ name, version, private: true, jsii: {}, dependencies }, undefined, 2)}\n`,
);

fs.writeFileSync(UNIONS_BASELINE, `${JSON.stringify(stringUnions(), undefined, 2)}\n`);
