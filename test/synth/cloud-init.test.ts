import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { dump, withoutDocumentEnd } from '../../src/core/yaml';
import { CLOUD_INIT } from '../../src/synth/host/cloud-init';
import { UserDataFile } from '../../src/synth/host/user-data';
import { SEEDED } from '../support/arbitraries';

const file = (name: string, text: string) => ({ path: `/etc/${name}`, mode: '0644', text });
const readable = (files: UserDataFile[]) => CLOUD_INIT.fitted(files, undefined);

test('the quick test of the size agrees with the user data, at every limit', () => {
  const files = [
    file('repeats', 'a line\n'.repeat(100)),
    file('accents', 'é\n'.repeat(100)),
    file('noise', createHash('sha512').digest('base64')),
  ];
  // Below the size of the smallest form, every limit takes the same slow way.
  const least = CLOUD_INIT.fitted(files, 0).length - 2;
  const length = Buffer.byteLength(readable(files)) - least + 1;
  const limits = Array.from({ length }, (_, n) => least + n);
  const expected = limits.map(
    (limit) => Buffer.byteLength(CLOUD_INIT.fitted(files, limit)) <= limit,
  );
  expect(new Set(expected).size).toBe(2);
  expect(limits.map((limit) => CLOUD_INIT.fits(files, limit))).toEqual(expected);
});

test('files that differ in one respect get entries of their own', () => {
  const changes = [{}, { path: '/etc/b' }, { mode: '0600' }, { owner: 'a:b' }, { text: 'other' }];
  const texts = changes.map((change) => readable([{ ...file('a', 'text'), ...change }]));
  expect(new Set(texts).size).toBe(changes.length);
});

test('an entry is what the YAML writer would make of it, whatever the lines', () => {
  const line = fc.oneof(
    fc.string(),
    fc.constantFrom('', ' ', '  a', 'a ', '---', '...', '# a', '1'),
  );
  const texts = fc.array(line, { minLength: 1 }).map((lines) => `${lines.join('\n')}\n`);
  fc.assert(
    fc.property(texts, (content) => {
      const [, , entry] = CLOUD_INIT.parts([{ path: '/a', mode: '0644', text: content }]);
      expect(entry).toBe(withoutDocumentEnd(dump([{ path: '/a', permissions: '0644', content }])));
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});
