import { ADDRESS_BITS, Cidr } from '../../core/address';
import { rangesOf } from '../../model/ranges';
import { Rule } from '../rule';

/** kubeadm's bounds, in bits of host address. */
const MIN_HOST_BITS = 4;
const MAX_SERVICE_BITS = 20;

function hostBits({ family, prefix }: Cidr): number {
  return ADDRESS_BITS[family] - prefix;
}

export const RANGE_SIZE: Rule = {
  id: 'range-size',
  severity: 'error',
  breaks: 'A pod or service range is smaller or larger than kubeadm allows.',
  fix: 'Give services an IPv4 /12 to /28 or an IPv6 /108 to /124, and pods at least one node block.',
  check(cluster, report) {
    const { pods, services } = rangesOf(cluster);
    for (const range of [...pods, ...services]) {
      if (hostBits(range.cidr) < MIN_HOST_BITS) {
        report(range.at, `${range.title} has too few addresses.`);
      } else if (services.includes(range) && hostBits(range.cidr) > MAX_SERVICE_BITS) {
        report(range.at, `${range.title} has more than 2^${MAX_SERVICE_BITS} addresses.`);
      }
    }
  },
};
