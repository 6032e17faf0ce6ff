import { containsCidr } from '../../core/address';
import { rangesIn, rangesOf } from '../../model/ranges';
import { settingAcross } from '../../model/settings';
import { Rule } from '../rule';
import { sameRanges, titles } from './compare-ranges';

export const PROXY_CLUSTER_CIDR: Rule = {
  id: 'proxy-cluster-cidr',
  severity: 'warning',
  breaks:
    "kube-proxy's clusterCIDR does not cover the pod range. It masquerades traffic between pods, so network policies see the wrong source addresses.",
  fix: 'Make clusterCIDR equal to podSubnet.',
  check(cluster, report) {
    const { pods, services } = rangesOf(cluster);
    for (const { text, at } of settingAcross(cluster, 'kube-proxy', 'cluster-cidr')) {
      const given = rangesIn('clusterCIDR', text, at);
      const covers = pods.every((pod) => given.some(({ cidr }) => containsCidr(cidr, pod.cidr)));
      if (given.length > 0 && sameRanges(given, services)) {
        report(
          at,
          `kube-proxy's clusterCIDR ${text} is the service range, but must be the pod range.`,
        );
      } else if (given.length > 0 && !covers) {
        report(at, `kube-proxy's clusterCIDR ${text} does not cover ${titles(pods)}.`);
      }
    }
  },
};
