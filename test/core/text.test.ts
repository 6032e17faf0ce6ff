import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { containerText } from '../../src/core/flags';
import { markdownCode, markdownTable, markdownText } from '../../src/core/markdown';
import { shellWords } from '../../src/core/shell';
import { toHostYaml, toYaml } from '../../src/core/yaml';
import { awkwardText, SEEDED } from '../support/arbitraries';

test('YAML reads back as the documents that were written', () => {
  const value = fc.oneof(awkwardText, fc.integer(), fc.boolean(), fc.array(awkwardText));
  const document = fc.dictionary(awkwardText, value, { noNullPrototype: true });
  fc.assert(
    fc.property(fc.array(document, { minLength: 1, maxLength: 3 }), (documents) => {
      expect(loadAll(toHostYaml(...documents))).toEqual(documents);
    }),
    SEEDED,
  );
});

test.each([
  '0o17',
  '0X1F',
  '0B11',
  '1_000',
  'yes',
  'off',
  'y',
  '1:30',
  '\u0085',
  '\u2028',
  '\ta\nb',
])('%j is quoted, because Go or Python would read it differently', (text) =>
  expect(toYaml({ a: text })).toMatch(/^a: ".*"\n$/),
);

test('shared objects get no anchors, and undefined is left out', () => {
  const shared = { a: 1 };
  expect(toYaml({ b: shared, c: shared, d: undefined })).toBe('b:\n  a: 1\nc:\n  a: 1\n');
});

test('a shell gets each word back whole', () => {
  const words = fc.sample(awkwardText, SEEDED);
  const printed = execFileSync('sh', ['-c', `printf '%s\\0' ${shellWords(words)}`], {
    encoding: 'utf8',
  });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});

test("the kubelet's expansion of $(NAME) and $$ gives the text back", () => {
  const expand = (text: string) =>
    text.replace(/\$\$|\$\([^)]*\)/g, (match) => (match === '$$' ? '$' : 'EXPANDED'));
  fc.assert(
    fc.property(awkwardText, (text) => expand(containerText(text)) === text),
    SEEDED,
  );
});

test('text cannot break out of Markdown', () => {
  expect(markdownText('[a](b) <i>\n# c')).toBe('\\[a\\](b) \\<i\\> \\# c');
  expect(markdownCode('a`b')).toBe('`` a`b ``');
  expect(markdownTable(['h'], [[markdownCode('a|b')]])).toBe('| h |\n| --- |\n| `a\\|b` |');
});
