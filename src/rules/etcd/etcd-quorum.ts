import { Rule } from '../rule';
import { externalMembersOf, isInitialMember, peersIn } from './members';

export const ETCD_QUORUM: Rule = {
  id: 'etcd-quorum',
  severity: 'error',
  breaks:
    'Too few of the listed members have a host to reach quorum, so etcd never elects a leader. An even number of members is a warning, since it tolerates no more failures than one member fewer.',
  fix: 'Run one, three or five members.',
  check(cluster, report) {
    const members = externalMembersOf(cluster);
    const list = members.find(isInitialMember)?.flags.get('initial-cluster');
    const listed = new Set(peersIn(list).map(({ name }) => name)).size;
    if (list && cluster.record && members.length <= listed / 2) {
      report(
        list.at,
        `initial-cluster lists ${listed} members, and only ${members.length} of them will run.`,
      );
    }
    const etcd = cluster.clusterConfig?.get('etcd');
    const endpoints = etcd?.get('external', 'endpoints');
    const stacked =
      cluster.isComplete && !etcd?.get('external').exists ? cluster.controlPlanes.length : 0;
    const count = (cluster.record ? members.length : listed) || endpoints?.items.length || stacked;
    const at = (endpoints?.exists ? endpoints : list?.at) ?? etcd;
    if (at && count > 0 && count % 2 === 0) {
      report(
        at,
        `etcd has ${count} members, and survives no more failures than with ${count - 1}.`,
        { severity: 'warning' },
      );
    }
  },
};
