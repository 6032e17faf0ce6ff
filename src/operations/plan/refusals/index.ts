import { Refused } from '../cluster-plan';
import { dnsRefusals } from '../dns';
import { Transition } from '../transition';
import { endpointLeaves, endpointMoves } from './endpoint';
import { etcdLayout, quorum } from './etcd';
import { fixedClusterSettings, fixedHostSettings, podNetwork, tokenIssuer } from './fixed-settings';
import { addOnsAhead, upgradeWithNewControlPlane, versions } from './versions';

const CHECKS = [
  versions,
  upgradeWithNewControlPlane,
  addOnsAhead,
  dnsRefusals,
  fixedClusterSettings,
  endpointMoves,
  tokenIssuer,
  endpointLeaves,
  podNetwork,
  secondInitNode,
  etcdLayout,
  quorum,
  fixedHostSettings,
];
const SETTING_CHECKS = [
  versions,
  fixedClusterSettings,
  endpointMoves,
  tokenIssuer,
  podNetwork,
  etcdLayout,
];

/** The changes that would harm the cluster however they were carried out in one go. */
export function refusalsOf(transition: Transition): Refused[] {
  return CHECKS.flatMap((check) => [...check(transition)]);
}

/** Those that do not depend on which hosts come and go. */
export function settingRefusalsOf(transition: Transition): Refused[] {
  return SETTING_CHECKS.flatMap((check) => [...check(transition)]);
}

function* secondInitNode({ before, after, joining }: Transition): Iterable<Refused> {
  const name = after.init?.host?.name;
  const isSame = name === before.init?.host?.name && !joining.some((m) => m.name === name);
  if (name !== undefined && !isSame && before.clusterConfig) {
    yield {
      id: 'second-founder',
      reason: `${name} would become the init node and create a cluster, but this one exists already.`,
      safeRoute: 'Set initialized: true, so that every control plane joins.',
    };
  }
}
