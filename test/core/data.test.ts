import fc from 'fast-check';
import { extend } from '../../src/constructs/kubeadm/api';
import { copy, merge } from '../../src/core/data';
import { SEEDED } from '../support/arbitraries';

const key = fc.constantFrom('a', 'b', 'c');
const { mapping } = fc.letrec((tie) => ({
  mapping: fc.dictionary(key, tie('value'), { noNullPrototype: true }) as fc.Arbitrary<any>,
  value: fc.oneof({ maxDepth: 3 }, fc.nat(9), fc.uniqueArray(key), tie('mapping')),
}));

function leaves(value: any, path: string[] = []): [string[], unknown][] {
  return typeof value === 'object' && !Array.isArray(value)
    ? Object.entries(value).flatMap(([name, inner]) => leaves(inner, [...path, name]))
    : [[path, value]];
}

describe.each([
  ['merge', merge],
  ['extend', extend],
])('%s', (_, combine: (a: any, b: any) => any) => {
  test('changes neither input, and nothing or itself changes nothing', () => {
    fc.assert(
      fc.property(mapping, mapping, (a, b) => {
        const before = copy([a, b]);
        combine(a, b);
        expect([a, b]).toEqual(before);
        expect([combine(a, {}), combine({}, a), combine(a, a)]).toEqual([a, a, a]);
      }),
      SEEDED,
    );
  });

  test('keeps every value of the later input, and every key that only the earlier has', () => {
    fc.assert(
      fc.property(mapping, mapping, (a, b) => {
        const result = combine(a, b);
        for (const [path, value] of leaves(b)) {
          expect(result).toHaveProperty(
            path,
            Array.isArray(value) ? expect.arrayContaining(value) : value,
          );
        }
        Object.keys(a)
          .filter((name) => !(name in b))
          .forEach((name) => expect(result[name]).toEqual(a[name]));
      }),
      SEEDED,
    );
  });
});

test('merge replaces lists, and extend adds to those of strings and of named entries', () => {
  const base = {
    words: ['a'],
    named: [{ name: 'x', value: 1 }, { name: 'y' }],
    other: [{ key: 1 }],
  };
  const extra = { words: ['b'], named: [{ name: 'x', value: 2 }], other: [{ key: 2 }] };
  expect(merge<object>(base, extra)).toEqual(extra);
  expect(extend(base, extra)).toEqual({
    words: ['a', 'b'],
    named: [{ name: 'y' }, { name: 'x', value: 2 }],
    other: [{ key: 2 }],
  });
});
