import { allocatesNodeBlocks, nodeMaskOf, rangesOf } from '../../model/ranges';
import { Rule } from '../rule';

export const NODE_CAPACITY: Rule = {
  id: 'node-capacity',
  severity: 'error',
  breaks:
    'The pod range has fewer node CIDRs than the cluster has nodes. The remaining nodes never become Ready.',
  fix: 'Use a larger pod range, or smaller node blocks. Neither can change later.',
  check(cluster, report) {
    for (const { cidr, at, title } of allocatesNodeBlocks(cluster) ? rangesOf(cluster).pods : []) {
      const mask = nodeMaskOf(cluster, cidr.family);
      const blocks = 2 ** (mask - cidr.prefix);
      if (blocks >= 1 && blocks < cluster.nodes.length) {
        report(
          at,
          `${title} has ${blocks} of the /${mask} blocks that ${cluster.nodes.length} nodes each need.`,
        );
      } else if (blocks === 1) {
        report(at, `${title} is one /${mask} block, so no second node can run pods.`, {
          severity: 'warning',
        });
      }
    }
  },
};
