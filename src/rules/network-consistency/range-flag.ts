import { cloudControllersOf } from '../../model/addons';
import { Range, rangesIn, rangesOf } from '../../model/ranges';
import { Setting, settingAcross } from '../../model/settings';
import { Rule } from '../rule';
import { sameRanges, titles } from './compare-ranges';

export const RANGE_FLAG: Rule = {
  id: 'range-flag',
  severity: 'error',
  breaks:
    'A flag gives one component a different pod or service range from the rest of the cluster. Certificates, DNS, routes or node CIDRs then do not match.',
  fix: 'Set the ranges under networking, and remove the flag or give it the same value.',
  check(cluster, report) {
    const { pods, services } = rangesOf(cluster);
    const compare = (
      owner: string,
      flag: string,
      wanted: Range[],
      { text, at }: Setting,
      subset = false,
    ): void => {
      const given = rangesIn(flag, text, at);
      const fits = subset
        ? given.every((range) => wanted.some((other) => sameRanges([range], [other])))
        : sameRanges(given, wanted);
      if (given.length > 0 && wanted.length > 0 && !fits) {
        report(at, `${owner} has ${flag} ${text}, but the cluster has ${titles(wanted)}.`);
      }
    };
    for (const [program, flag, wanted] of [
      ['kube-apiserver', 'service-cluster-ip-range', services],
      ['kube-controller-manager', 'service-cluster-ip-range', services],
      ['kube-controller-manager', 'cluster-cidr', pods],
    ] as const) {
      settingAcross(cluster, program, flag).forEach((setting) =>
        compare(program, flag, wanted, setting),
      );
    }
    for (const { flags, workload } of cloudControllersOf(cluster)) {
      const { value, at } = flags.get('cluster-cidr') ?? {};
      if (value && at && flags.value('configure-cloud-routes') !== 'false') {
        // A cloud may route only one of the two families.
        compare(workload.title, 'cluster-cidr', pods, { text: value, at }, true);
      }
    }
  },
};
