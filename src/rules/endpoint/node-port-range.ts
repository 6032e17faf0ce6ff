import { settingAcross } from '../../model/settings';
import { DEFAULT_NODE_PORTS } from '../../upstream/defaults';
import { Rule } from '../rule';
import { LOOPBACK, machinesOf } from './listeners';

export const NODE_PORT_RANGE: Rule = {
  id: 'node-port-range',
  severity: 'warning',
  breaks:
    'The NodePort range includes a port of a cluster component, so a Service can take that port over on every node.',
  fix: `Use a range without those ports. The default is ${DEFAULT_NODE_PORTS}.`,
  check(cluster, report) {
    const [given] = settingAcross(cluster, 'kube-apiserver', 'service-node-port-range');
    const [, start, sign, end] = /^(\d+)([-+])(\d+)$/.exec(given?.text ?? DEFAULT_NODE_PORTS) ?? [];
    const [low, high] = [Number(start), Number(end) + (sign === '+' ? Number(start) : 0)];
    const covered = machinesOf(cluster)
      .flat()
      .filter(({ port, host }) => port >= low && port <= high && host !== LOOPBACK);
    const at = given?.at ?? covered[0]?.at;
    if (at && covered.length > 0) {
      const { port, title } = covered[0];
      report(at, `service-node-port-range ${low}-${high} includes port ${port}, ${title}.`);
    }
  },
};
