import fc from 'fast-check';
import { dump, toYaml } from '../../src/core/yaml';
import { awkwardText, SEEDED } from '../support/arbitraries';

test('a document that is written field by field is the same as when js-yaml writes it whole', () => {
  const leaf = fc.oneof(awkwardText, fc.constantFrom('a\n\n', '\n', '...', 1, null, undefined));
  const key = fc.oneof(awkwardText, fc.constantFrom('__proto__', '1', 'two\nlines'));
  const mapping = (value: fc.Arbitrary<unknown>) =>
    fc.dictionary(key, value, { noNullPrototype: true, maxKeys: 4 });
  const document = mapping(fc.oneof(leaf, fc.array(leaf, { maxLength: 3 }), mapping(leaf)));
  fc.assert(
    fc.property(document, (each) => void expect(toYaml(each)).toBe(dump(each))),
    SEEDED,
  );
});

test.each([
  [null, NaN],
  [null, Infinity],
  [0, -0],
  ['1970-01-01T00:00:00.000Z', new Date(0)],
  [{}, new Set(['a'])],
  [[null], [() => 0]],
])('%p is not taken for %p, which JSON writes alike', (first, second) => {
  expect(toYaml({ value: first })).toBe(dump({ value: first }));
  expect(toYaml({ value: second })).toBe(dump({ value: second }));
});

test('a change to a document that was written before shows', () => {
  const document = { spec: { replicas: 1 } };
  toYaml(document);
  document.spec.replicas = 2;
  expect(toYaml(document)).toBe('spec:\n  replicas: 2\n');
});
