import { nthAddress, parseIp } from '../../core/address';
import { rangesOf } from '../../model/ranges';
import { Rule } from '../rule';

export const RANGE_START: Rule = {
  id: 'range-start',
  severity: 'warning',
  breaks: 'A CIDR has host bits set, so the range starts below the address that is written.',
  fix: 'Write the first address of the range, or a longer prefix.',
  check(cluster, report) {
    const { pods, services } = rangesOf(cluster);
    for (const { cidr, at, title } of [...pods, ...services]) {
      if (parseIp(cidr.text.split('/')[0])?.value !== cidr.first) {
        report(at, `${title} means ${nthAddress(cidr, 0)}/${cidr.prefix}.`);
      }
    }
  },
};
