import { Cidr, overlaps, parseCidr } from '../../core/address';
import { rangesOf } from '../../model/ranges';
import { Rule } from '../rule';

const RESERVED = Object.entries({
  loopback: ['127.0.0.0/8', '::1/128'],
  'link-local': ['169.254.0.0/16', 'fe80::/10'],
  multicast: ['224.0.0.0/4', 'ff00::/8'],
}).flatMap(([use, texts]) => texts.map((text) => ({ use, cidr: parseCidr(text) as Cidr })));

export const RESERVED_RANGE: Rule = {
  id: 'reserved-range',
  severity: 'error',
  breaks:
    'A pod or service range includes loopback, link-local or multicast addresses, which are not routable.',
  fix: 'Use a private range that nothing else on your network uses.',
  check(cluster, report) {
    const { pods, services } = rangesOf(cluster);
    for (const { cidr, at, title } of [...pods, ...services]) {
      const reserved = RESERVED.find((other) => overlaps(cidr, other.cidr));
      if (reserved) {
        report(at, `${title} overlaps the ${reserved.use} range ${reserved.cidr.text}.`);
      }
    }
  },
};
