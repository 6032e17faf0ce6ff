import fc from 'fast-check';
import {
  containsIp,
  hostPort,
  nthAddress,
  overlaps,
  parseCidr,
  parseIp,
} from '../../src/core/address';
import { parseApiEndpoint } from '../../src/upstream/api-endpoint';
import { SEEDED } from '../support/arbitraries';

const ipv6 = fc
  .array(fc.integer({ min: 0, max: 0xffff }), { minLength: 7, maxLength: 7 })
  .map((groups) => ['fd00', ...groups.map((group) => group.toString(16))].join(':'));
const cidr = fc
  .oneof(fc.tuple(fc.ipV4(), fc.nat(32)), fc.tuple(ipv6, fc.nat(128)))
  .map(([address, prefix]) => ({ address, range: parseCidr(`${address}/${prefix}`)! }));

test('a range holds the address that it was written with, and has its stated size', () => {
  fc.assert(
    fc.property(cidr, ({ address, range }) => {
      const bits = range.family === 'IPv4' ? 32 : 128;
      expect(containsIp(range, parseIp(address)!)).toBe(true);
      expect(range.last - range.first + 1n).toBe(2n ** BigInt(bits - range.prefix));
    }),
    SEEDED,
  );
});

test('the nth address is inside the range, or there is none', () => {
  fc.assert(
    fc.property(cidr, fc.nat(300), ({ range }, offset) => {
      const wanted = range.first + BigInt(offset);
      expect(parseIp(nthAddress(range, offset))?.value).toBe(
        wanted > range.last ? undefined : wanted,
      );
    }),
    SEEDED,
  );
});

test('ranges overlap exactly when they share an address', () => {
  const small = fc.tuple(fc.nat(255), fc.integer({ min: 24, max: 32 }));
  const members = ([last, prefix]: number[]) =>
    [...Array(256).keys()].filter((each) => each >> (32 - prefix) === last >> (32 - prefix));
  fc.assert(
    fc.property(small, small, (a, b) => {
      const [first, second] = [a, b].map(([last, prefix]) =>
        parseCidr(`10.0.0.${last}/${prefix}`)!,
      );
      expect(overlaps(first, second)).toBe(members(a).some((each) => members(b).includes(each)));
    }),
    SEEDED,
  );
  expect(overlaps(parseCidr('0.0.0.0/0')!, parseCidr('::/0')!)).toBe(false);
});

test('an endpoint reads back as it was written', () => {
  const host = fc.oneof(fc.ipV4(), ipv6, fc.domain());
  fc.assert(
    fc.property(host, fc.integer({ min: 1, max: 65535 }), (name, port) => {
      expect(parseApiEndpoint(hostPort(name, port))).toEqual({ host: name, port });
    }),
    SEEDED,
  );
});

test.each(['10.0.0', '010.0.0.1', '0x7f.0.0.1', 'fe80::1%eth0', '10.0.0.256', ''])(
  '%j is no address to Kubernetes',
  (text) => {
    expect(parseIp(text)).toBeUndefined();
    expect(parseCidr(`${text}/8`)).toBeUndefined();
  },
);
