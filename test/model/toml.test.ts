import { Value } from '../../src/model/read/value';
import { readToml } from '../../src/model/toml';

const read = (...lines: string[]) => readToml({ path: 'a.toml', text: lines.join('\n') });

test('tables, dotted keys, lists and strings are read, each with its line', () => {
  const root = read(
    'a = """',
    '[not.a.table]"""',
    '[b."c.d"] # a comment',
    "e.f = [1.5, -2, 'x#y',",
    '  { g = false },',
    ']',
    '[[h]]',
    '[[h]]',
    '__proto__.i = true',
  ) as Value;
  expect(JSON.stringify(root.raw)).toBe(
    '{"a":"\\n[not.a.table]","b":{"c.d":{"e":{"f":[1.5,-2,"x#y",{"g":false}]}}},"h":[{},{"__proto__":{"i":true}}]}',
  );
  expect(root.get('b', 'c.d', 'e', 'f').locate().line).toBe(4);
  expect(root.get('b', 'c.d', 'absent').locate().line).toBe(3);
});

test.each(['b = word', 'a = 2', 'b = "open', 'b = [1 2]', '[b', 'b', '[a.b]', 'b: 1'])(
  'the line %s is not TOML',
  (line) => expect(read('a = 1', line)).toBe(2),
);
