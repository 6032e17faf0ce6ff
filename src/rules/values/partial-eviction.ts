import { addIfNew } from '../../core/collections';
import { allSettings } from '../../model/settings';
import { Rule } from '../rule';
import { labelOf } from '../validation/check';

const GUARDED_BY_DEFAULT = [
  'memory.available',
  'nodefs.available',
  'nodefs.inodesFree',
  'imagefs.available',
];

export const PARTIAL_EVICTION: Rule = {
  id: 'partial-eviction',
  severity: 'warning',
  breaks:
    '`evictionHard` replaces all the default thresholds. Those that it omits become zero, so a disk can fill up or memory run out before any pod is evicted.',
  fix: 'List every threshold (the defaults are memory.available 100Mi, nodefs.available 10%, nodefs.inodesFree 5%, imagefs.available 15% and imagefs.inodesFree 5%), with 0% for one that you want off. From 1.33, mergeDefaultEvictionSettings keeps the defaults.',
  check(cluster, report) {
    const seen = new Set<unknown>();
    for (const kubelet of allSettings(cluster, 'kubelet')) {
      const hard = kubelet.get('evictionHard');
      if (hard && addIfNew(seen, hard) && !kubelet.has('mergeDefaultEvictionSettings')) {
        const given = hard.entries.map(({ key }) => key);
        const missing = GUARDED_BY_DEFAULT.filter((signal) => !given.includes(signal));
        if (given.length > 0 && missing.length > 0) {
          report(
            hard,
            `${labelOf(hard)} leaves out ${missing.join(', ')}, which turns off eviction on ${missing.length > 1 ? 'those signals' : 'that signal'}.`,
          );
        }
      }
    }
  },
};
