import { FlagValue } from '../../../model/flags';
import { ProgramSettings } from '../../../model/settings';
import { all, before, each, format, oneOf, orEmpty, since, when, withConsequence } from '../check';
import { StartupChecks } from '../constraints';
import {
  CIDR,
  COUNT,
  DELAY,
  integer,
  IP,
  IP_AND_PORT,
  isCidr,
  isIp,
  PERIOD,
  portRangeOf,
} from '../formats';
import {
  checkLogging,
  CONTENT_TYPE,
  HIDDEN_METRICS_VERSION,
  LOGGING_SYNTAX,
  LOGGING_VALUES,
} from './shared';

const MARK_BIT = integer(0, 31);
const IPVS_SCHEDULERS = 'rr wrr lc wlc lblc lblcr sh dh sed nq mh fo ovf twos'.split(' ');

const CLUSTER_CIDR = orEmpty(
  format('one CIDR, or one of each family with a comma between them', (text) => {
    const ranges = text.split(',');
    return (
      ranges.every(isCidr) &&
      new Set(ranges.map((range) => range.includes(':'))).size === ranges.length
    );
  }),
);

/** Only the config file's address gets a default port. */
const LISTENER = orEmpty(
  all(
    IP_AND_PORT,
    when(
      (_, value) => value instanceof FlagValue,
      format('an address with its port, such as 127.0.0.1:10249', (text) => !isIp(text)),
    ),
  ),
);

const NODE_PORT_ADDRESSES = all(
  each((item, scope) => (item.text === 'primary' ? before(31, CIDR) : CIDR)(item, scope)),
  (list, scope) => {
    if (list.items.length > 1 && list.items.some(({ text }) => text === 'primary')) {
      scope.refuse(list, 'either "primary" alone, or CIDRs');
    }
  },
);

export const KUBE_PROXY: StartupChecks = {
  syntax: {
    ...LOGGING_SYNTAX,
    'healthz-bind-address': orEmpty(IP_AND_PORT),
    'metrics-bind-address': orEmpty(IP_AND_PORT),
  },
  values: {
    ...LOGGING_VALUES,
    bindAddress: orEmpty(IP),
    'clientConnection.burst': COUNT,
    clusterCIDR: CLUSTER_CIDR,
    configSyncPeriod: PERIOD,
    'conntrack.maxPerCore': COUNT,
    'conntrack.min': COUNT,
    'conntrack.tcpCloseWaitTimeout': DELAY,
    'conntrack.tcpEstablishedTimeout': DELAY,
    'conntrack.udpStreamTimeout': DELAY,
    'conntrack.udpTimeout': DELAY,
    detectLocalMode: since(
      29,
      oneOf('', 'ClusterCIDR', 'NodeCIDR', 'BridgeInterface', 'InterfaceNamePrefix'),
    ),
    healthzBindAddress: LISTENER,
    'iptables.masqueradeBit': MARK_BIT,
    'iptables.minSyncPeriod': DELAY,
    'iptables.syncPeriod': PERIOD,
    'ipvs.excludeCIDRs': each(CIDR),
    'ipvs.minSyncPeriod': DELAY,
    'ipvs.syncPeriod': PERIOD,
    'ipvs.tcpFinTimeout': DELAY,
    'ipvs.tcpTimeout': DELAY,
    'ipvs.udpTimeout': DELAY,
    metricsBindAddress: LISTENER,
    'nftables.masqueradeBit': MARK_BIT,
    'nftables.minSyncPeriod': DELAY,
    'nftables.syncPeriod': PERIOD,
    nodePortAddresses: NODE_PORT_ADDRESSES,
    oomScoreAdj: integer(-1000, 1000),
    portRange: before(31, orEmpty(format('a range such as 300-2000', portRangeOf))),
    showHiddenMetricsForVersion: HIDDEN_METRICS_VERSION,
  },
  runtimeChecks: {
    'ipvs.scheduler': withConsequence(
      'the kernel refuses every Service',
      oneOf('', ...IPVS_SCHEDULERS),
    ),
    'clientConnection.contentType': CONTENT_TYPE,
  },
  isInactive,
  combinations(settings) {
    checkLogging(settings);
    for (const section of ['iptables', 'ipvs', 'nftables']) {
      if (!isInactive(`${section}.syncPeriod`, settings)) {
        settings.atMost(`${section}.minSyncPeriod`, `${section}.syncPeriod`);
      }
    }
    const mode = settings.text('detectLocalMode');
    if (mode === 'BridgeInterface' || mode === 'InterfaceNamePrefix') {
      settings.needs('detectLocalMode', `detectLocal.${mode[0].toLowerCase()}${mode.slice(1)}`);
    }
  },
};

/**
 * kube-proxy validates only the section of the mode in use. Of the iptables section it always
 * validates the mark bit and, until 1.30, everything.
 */
function isInactive(name: string, settings: ProgramSettings): boolean {
  const [section] = name.split('.');
  if (name === 'clusterCIDR') {
    return !['ClusterCIDR', '', undefined].includes(settings.text('detectLocalMode'));
  }
  if (section === 'iptables' && (settings.cluster.version?.minor ?? Infinity) < 31) {
    return false;
  }
  const mode = settings.text('mode') || 'iptables';
  return (
    /^(iptables|ipvs|nftables)$/.test(section) &&
    section !== mode &&
    name !== 'iptables.masqueradeBit'
  );
}
