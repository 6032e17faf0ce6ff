import { ADDRESS_BITS } from '../../core/address';
import {
  allocatesNodeBlocks,
  controllerFlag,
  familyMaskFlag,
  nodeMaskOf,
  rangesOf,
} from '../../model/ranges';
import { settingAcross } from '../../model/settings';
import { Rule } from '../rule';

const DEFAULT_MAX_PODS = 110;

export const MAX_PODS: Rule = {
  id: 'max-pods',
  severity: 'warning',
  breaks:
    "maxPods exceeds the number of addresses in a node's pod CIDR. The extra pods never start.",
  fix: 'Lower maxPods, or give each node a larger block with node-cidr-mask-size.',
  check(cluster, report) {
    // Calico hands out addresses from its own pools.
    const usesBlocks =
      allocatesNodeBlocks(cluster) && !/calico/i.test(cluster.record?.cni?.name ?? '');
    const limits = settingAcross(cluster, 'kubelet', 'max-pods');
    for (const { cidr, at: range } of usesBlocks ? rangesOf(cluster).pods : []) {
      const mask = nodeMaskOf(cluster, cidr.family);
      const room = 2 ** (ADDRESS_BITS[cidr.family] - mask) - 2;
      const maskAt = (
        familyMaskFlag(cluster, cidr.family) ?? controllerFlag(cluster, 'node-cidr-mask-size')
      )?.at;
      const byDefault = [{ text: `${DEFAULT_MAX_PODS}`, at: maskAt ?? range }];
      for (const { text, at } of limits.length > 0 ? limits : byDefault) {
        if (room >= 0 && Number(text) > room) {
          report(at, `maxPods is ${text}, but a node's /${mask} block has only ${room} addresses.`);
        }
      }
    }
  },
};
