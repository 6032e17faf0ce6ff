import { redact, redactorOf, redactSource } from '../../src/core/redact';

test.each([
  ['--token abcdef.0123456789abcdef', '--token abcdef.********'],
  [`key ${'e6'.repeat(32)}`, 'key ********'],
  ['http://me:Hunter2@proxy:3128/', 'http://me:********@proxy:3128/'],
  ['http://me:Hun@ter2@proxy', 'http://me:********@proxy'],
  ['https://Hunter2@git.example.com', 'https://********@git.example.com'],
  ['"me:Hunter2@r.example.com"', '"me:********@r.example.com"'],
  ['https://a/b?x=1&access_token=Hunter2&y=2', 'https://a/b?x=1&access_token=********&y=2'],
  ['Authorization: Bearer Hunter2.a-b', 'Authorization: Bearer ********'],
  [
    '"-----BEGIN EC PRIVATE KEY-----\\nMHcCAQEEIHunter2\\n-----END',
    '"-----BEGIN EC PRIVATE KEY-----********-----END',
  ],
])('%s is hidden', (text, expected) => expect(redact(text)).toBe(expected));

test.each([
  `registry.k8s.io/pause:3.10@sha256:${'ab'.repeat(32)}`,
  'ssh://git@example.com/a.git and git@example.com:a.git',
  '/home/Ann/clusters2026/dist/prod/hosts/etc/kubernetes/manifests',
  'http://me:<secret:value.password>@proxy',
  'It takes a Bearer token.',
  'argoCd.chartsRepository',
])('%s stays', (text) => expect(redact(text)).toBe(text));

test("in a file's line, a value is also known by its name", () => {
  const line =
    'args: ["--db-password=a b", "--v=2"], token: <secret:bootstrapToken>, api_key = "x y"';
  expect(redactSource(line)).toBe(
    'args: ["--db-password=******** b", "--v=2"], token: <secret:bootstrapToken>, api_key = ********',
  );
});

test('of two known secrets that overlap, no part is left', () => {
  expect(redactorOf(['abcd', 'abcdef', ''])('abcdef abcd abc')).toBe('******** ******** abc');
});

// Jest's limit of five seconds is the test: with quadratic time, each would take minutes.
test.each(['a', 'a:', 'a=', '://a:', '?token=', 'token="', 'A1/', 'Bearer ', ' '])(
  'half a megabyte of %j takes linear time',
  (unit) => expect(redactSource(unit.repeat(500_000 / unit.length))).not.toBe(''),
);

test('so do 50,000 known secrets in as many texts', () => {
  const secrets = Array.from({ length: 50_000 }, (_, index) => `abcdef.${index}x`);
  expect(new Set(secrets.map(redactorOf(secrets)))).toEqual(new Set(['********']));
});
