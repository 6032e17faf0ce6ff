import { isDeepStrictEqual } from 'node:util';
import { Value } from '../../model/read/value';
import { Rule } from '../rule';

/** The first place at which two documents differ. */
function difference(a: Value, b: Value): Value {
  const keys = [...b.entries, ...a.entries].map(({ key }) => key);
  const key = keys.find((each) => !isDeepStrictEqual(a.get(each).raw, b.get(each).raw));
  return key === undefined ? b : difference(a.get(key), b.get(key));
}

export const CLUSTER_CONFIG_DIFFERS: Rule = {
  id: 'cluster-config-differs',
  severity: 'warning',
  breaks:
    'Two control planes have different copies of the ClusterConfiguration. Joins and upgrades use only the copy stored in the cluster.',
  fix: 'Keep one ClusterConfiguration, and put what differs by node in patches.',
  check(cluster, report) {
    const [first, ...others] = cluster.clusterConfigs;
    for (const other of others) {
      if (other.file !== first.file && !isDeepStrictEqual(first.raw, other.raw)) {
        const at = difference(first, other);
        report(at, `${at.field} differs from the ClusterConfiguration in ${first.locate().file}.`);
      }
    }
  },
};
