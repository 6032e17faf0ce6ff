// Finds secrets in text of any format. It asks for more evidence than redaction does.
import { memoize } from '../../core/memoize';
import {
  BEARER_VALUE,
  BOOTSTRAP_TOKEN,
  isSecretName,
  PRIVATE_KEY,
  secretAssignments,
  URL_PASSWORD,
  URL_TOKEN,
} from '../../core/redact';
import { goBoolean } from '../../model/flags';

interface FoundSecret {
  /** Such as "a private key". */
  readonly what: string;
  readonly line: number;
}

/** A shape that looks behind is slow, so it has a hint: a quick test that most files fail. */
const SHAPES: [what: string, shape: RegExp, hint?: RegExp][] = [
  ['a private key', PRIVATE_KEY],
  ['a private key in base64', /LS0tLS1CRUdJTiB(QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF|PUEVOU1NI)/],
  ['a bootstrap token', BOOTSTRAP_TOKEN, /\.[a-z0-9]{16}/],
  ['a password in a URL', URL_PASSWORD, /@/],
  ['a token in a URL', URL_TOKEN, /[?&][\w-]{1,32}=/],
  ['a bearer token or password', BEARER_VALUE, /Bearer |Basic /],
  ["a password's hash", /(?<![\w$])\$[156y]\$[\w./=$]{20}/],
  [
    "a provider's token",
    /\b(gh[opsu]_\w{30}|github_pat_\w{20}|glpat-[\w-]{20}|AKIA[A-Z\d]{16}|xox[bp]-\d{8}|hvs\.[\w-]{20}|do[op]_v1_\w{20})/,
  ],
];
const SEARCHES = SHAPES.map(([what, { source, flags }, hint]) => ({
  what,
  hint,
  shape: new RegExp(source, `${flags.replace('g', '')}g`),
}));
/** A variable or kubeadm's argument, and a flag whose value is the next word. */
const NAME_AND_VALUE = [
  /\bname: "?([\w.-]{1,99})"?\n *value: (.+)/g,
  /(?<!\S)--([\w-]{1,99}) +(?!-)(\S+)/g,
];

/** The first secret of each line that has one. */
export const secretsIn = memoize((whole: string): FoundSecret[] => {
  const text = whole.replace(/<secret:[\w.-]+>/g, '$V');
  const byShape = SEARCHES.filter(({ hint }) => !hint || hint.test(text)).flatMap(
    ({ what, shape }) =>
      [...text.matchAll(shape)]
        .filter(([found]) => !/^["']?\$[A-Za-z_({]/.test(found) || what.includes('hash'))
        .map(({ index }) => ({ what, index })),
  );
  const pairs = NAME_AND_VALUE.flatMap((pattern) => [...text.matchAll(pattern)])
    .map(({ 0: pair, 1: name, 2: value, index }) => ({ name, value, index: index + pair.length }))
    .filter(({ name }) => isSecretName(name));
  const byName = [...secretAssignments(text), ...pairs]
    .filter(({ name, value }) => isLiteral(name, value.replace(/^["']|["']$/g, '')))
    .map(({ name, index }) => ({ what: `the value of ${name.replace(/^-+/, '')}`, index }));
  return withLines(text, [...byShape, ...byName]);
}, String);

/** Not a path, a variable, a switch or the name of a Secret. */
function isLiteral(name: string, value: string): boolean {
  const mayNameSecret = /(?<!client.?)(secret|credentials?)$/i.test(name);
  return (
    !/^([/$<%*&!({[|>]|\.\.?\/|(null|~|none)?$)|\$V/i.test(value) &&
    goBoolean(value) === undefined &&
    !(mayNameSecret && /^[a-z][a-z\d./-]{0,30}$/.test(value))
  );
}

function withLines(text: string, found: { what: string; index: number }[]): FoundSecret[] {
  const byLine = new Map<number, FoundSecret>();
  let [line, lineEnd] = [1, text.indexOf('\n')];
  for (const { what, index } of found.sort((a, b) => a.index - b.index)) {
    for (; lineEnd >= 0 && lineEnd < index; line++) {
      lineEnd = text.indexOf('\n', lineEnd + 1);
    }
    byLine.set(line, byLine.get(line) ?? { what, line });
  }
  return [...byLine.values()];
}
