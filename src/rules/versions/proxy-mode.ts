import { didYouMean } from '../../core/suggest';
import { settingAcross } from '../../model/settings';
import { factsOf } from '../../upstream/minors';
import { gatesOf } from '../flags-and-gates/gates';
import { reportPerVersion } from '../per-version';
import { Rule } from '../rule';

const PROXY_MODES = ['iptables', 'ipvs', 'nftables'];

export const PROXY_MODE: Rule = {
  id: 'proxy-mode',
  severity: 'error',
  breaks:
    'kube-proxy is set to a mode that its version lacks, or whose feature gate is off. It exits, and no Service works. A deprecated mode is a warning.',
  fix: 'Use iptables, or nftables from 1.31 on.',
  check(cluster, report) {
    const gate = gatesOf(cluster).find(
      ({ name, owner }) =>
        owner?.name === 'kube-proxy' && /^(NFTablesProxyMode|AllAlpha)$/.test(name),
    );
    for (const { text: mode, at } of settingAcross(cluster, 'kube-proxy', 'proxy-mode')) {
      if (mode === 'ipvs' && cluster.version && factsOf(cluster.version).ipvsProxyDeprecated) {
        report(at, 'The ipvs mode of kube-proxy is deprecated.', { severity: 'warning' });
      }
      reportPerVersion(cluster, report, at, (minor) => {
        const { nftablesProxy } = factsOf({ minor });
        const isKnown = mode === '' || PROXY_MODES.includes(mode);
        if (!isKnown || (mode === 'nftables' && nftablesProxy === 'absent')) {
          const remedy = mode === 'nftables' ? undefined : didYouMean(mode, PROXY_MODES);
          return { message: `kube-proxy 1.${minor} has no mode "${mode}" on Linux.`, remedy };
        }
        return mode === 'nftables' && !(gate?.enabled ?? nftablesProxy === 'available')
          ? {
              message: `In kube-proxy 1.${minor} the mode nftables needs the gate NFTablesProxyMode, which is off.`,
              remedy: 'Set NFTablesProxyMode: true in its featureGates, or use iptables.',
            }
          : undefined;
      });
    }
  },
};
