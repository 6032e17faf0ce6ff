import * as fc from 'fast-check';
import * as go from '../../src/upstream/go';

test.each<[keyof typeof go, Record<string, number>, string[]]>([
  [
    'parseDuration',
    { '0': 0, '1h30m': 5400, '-1.5s': -1.5, '.5m': 30, '250ms': 0.25 },
    ['', '30', '1d', '1H', 's', '1s ', '-', '9999999h'],
  ],
  [
    'parseInteger',
    { '0': 0, '-12': -12, '+3': 3, '010': 8, '0x1F': 31, '1_000': 1000 },
    ['', '08', '1.0', '1e3', ' 1', '1_'],
  ],
  ['parseNumber', { '1': 1, '-.5': -0.5, '2e3': 2000 }, ['', '.', '0,5', '5%']],
  [
    'parseQuantity',
    { '500m': 0.5, '1Ki': 1024, '2k': 2000, '1e3': 1000, '1.5G': 1.5e9 },
    ['', '1K', '1GB', '1gi', '1 Gi'],
  ],
])('%s', (name, valid, invalid) => {
  for (const [text, value] of Object.entries(valid)) {
    expect([text, go[name](text)]).toEqual([text, value]);
  }
  expect(invalid.filter((text) => go[name](text) !== undefined)).toEqual([]);
});

test('URLs are read as Go reads them', () => {
  expect(go.parseUrl('HTTPS://u:p@[fd00::1]:2379/a?b')).toEqual({
    scheme: 'https',
    hasUser: true,
    host: 'fd00::1',
    port: '2379',
    path: '/a',
    rest: '?b',
  });
  expect(go.parseUrl('etcd.example.com:2379')).toMatchObject({ scheme: 'etcd.example.com' });
  expect(['10.0.0.1:2379', 'https://a b', 'https://a:b', '15%'].filter(go.parseUrl)).toEqual([]);
});

test('no parser throws or is slow on any text', () => {
  const unit = fc.constantFrom(...'01.:/@[]%-_ehms \n');
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const started = Date.now();
      Object.values(go).forEach((parse) => [text, text.repeat(200)].forEach((one) => parse(one)));
      return Date.now() - started < 5000;
    }),
    { seed: 1, numRuns: 200 },
  );
});
