import { ErrorContext, invalid } from '../core/errors';
import { parseVersion, Version } from '../core/version';

type KubeadmApi = 'v1beta3' | 'v1beta4';

/** What differs between Kubernetes minors. Components ask here and never compare versions. */
interface MinorFacts {
  /** The kubeadm config API that the library writes. */
  readonly kubeadmApi: KubeadmApi;
  /** Every config API that this kubeadm reads. */
  readonly readableKubeadmApis: readonly KubeadmApi[];
  /** kubeadm's etcd image tag, keyed by the first patch release that uses it. */
  readonly etcdTags: Readonly<Record<number, string>>;
  /** kubeadm's CoreDNS image tag, keyed likewise. */
  readonly coreDnsTags: Readonly<Record<number, string>>;
  readonly pauseTag: string;
  /** `gated`: the mode needs the `NFTablesProxyMode` gate. */
  readonly nftablesProxy: 'absent' | 'gated' | 'available';
  readonly ipvsProxyDeprecated: boolean;
  /** `admin.conf` has no rights until init has bound them; `super-admin.conf` always has. */
  readonly superAdminKubeconfig: boolean;
  /** The version of the API server's AuthenticationConfiguration that is on by default. */
  readonly structuredAuthenticationApi?: 'v1beta1' | 'v1';
  /** An AuthenticationConfiguration can limit anonymous requests to some paths. */
  readonly anonymousAuthByPath: boolean;
  /** `kubeadm upgrade` honours `proxy.disabled`, and so spares a ConfigMap named kube-proxy. */
  readonly upgradeSparesKubeProxy: boolean;
  /** kubeadm's probes of etcd ask for /livez. */
  readonly probesEtcdLivez: boolean;
  /** How kubeadm turns on etcd's check for corruption: by 3.5's flag, 3.6's gate, or whichever fits. */
  readonly etcdCorruptCheck: 'flag' | 'either' | 'gate';
  /** The oldest external etcd that `kubeadm init` accepts, keyed like `etcdTags`. */
  readonly externalEtcdFloors: Readonly<Record<number, string>>;
  /** What a file in kubeadm's patches folder can change. Its name begins with the target. */
  readonly patchTargets: readonly string[];
}

const NODE_PATCH_TARGETS = [
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kubeletconfiguration',
];

const OLDEST: MinorFacts = {
  kubeadmApi: 'v1beta3',
  readableKubeadmApis: ['v1beta3'],
  etcdTags: { 0: '3.5.7-0', 7: '3.5.9-0', 10: '3.5.10-0', 12: '3.5.12-0' },
  coreDnsTags: { 0: 'v1.10.1' },
  pauseTag: '3.9',
  nftablesProxy: 'absent',
  ipvsProxyDeprecated: false,
  superAdminKubeconfig: false,
  anonymousAuthByPath: false,
  upgradeSparesKubeProxy: false,
  probesEtcdLivez: false,
  etcdCorruptCheck: 'flag',
  externalEtcdFloors: { 0: '3.2.18' },
  patchTargets: NODE_PATCH_TARGETS,
};

/** One row per minor, holding what changed since the row before. */
const CHANGES: Record<number, Partial<MinorFacts>> = {
  27: {},
  28: {
    etcdTags: { 0: '3.5.9-0', 6: '3.5.10-0', 8: '3.5.12-0', 14: '3.5.15-0' },
  },
  29: {
    etcdTags: { 0: '3.5.10-0', 3: '3.5.12-0', 9: '3.5.15-0', 11: '3.5.16-0' },
    coreDnsTags: { 0: 'v1.11.1' },
    nftablesProxy: 'gated',
    superAdminKubeconfig: true,
    externalEtcdFloors: { 0: '3.4.13' },
  },
  30: {
    etcdTags: { 0: '3.5.12-0', 5: '3.5.15-0' },
    coreDnsTags: { 0: 'v1.11.1', 5: 'v1.11.3' },
    structuredAuthenticationApi: 'v1beta1',
  },
  31: {
    kubeadmApi: 'v1beta4',
    readableKubeadmApis: ['v1beta3', 'v1beta4'],
    etcdTags: { 0: '3.5.15-0', 14: '3.5.24-0' },
    coreDnsTags: { 0: 'v1.11.1', 1: 'v1.11.3' },
    pauseTag: '3.10',
    nftablesProxy: 'available',
    probesEtcdLivez: true,
    externalEtcdFloors: { 0: '3.5.11', 14: '3.5.24' },
    patchTargets: [...NODE_PATCH_TARGETS, 'corednsdeployment'],
  },
  32: {
    etcdTags: { 0: '3.5.16-0', 10: '3.5.24-0' },
    coreDnsTags: { 0: 'v1.11.3' },
    anonymousAuthByPath: true,
    upgradeSparesKubeProxy: true,
    externalEtcdFloors: { 0: '3.5.11', 10: '3.5.24' },
  },
  33: {
    etcdTags: { 0: '3.5.21-0', 6: '3.5.24-0' },
    coreDnsTags: { 0: 'v1.12.0' },
    externalEtcdFloors: { 0: '3.5.11', 6: '3.5.24' },
  },
  34: {
    etcdTags: { 0: '3.6.4-0', 2: '3.6.5-0' },
    coreDnsTags: { 0: 'v1.12.1' },
    pauseTag: '3.10.1',
    structuredAuthenticationApi: 'v1',
    etcdCorruptCheck: 'either',
    externalEtcdFloors: { 0: '3.5.21', 2: '3.5.24' },
  },
  35: {
    etcdTags: { 0: '3.6.6-0' },
    coreDnsTags: { 0: 'v1.13.1' },
    ipvsProxyDeprecated: true,
    externalEtcdFloors: { 0: '3.5.24' },
  },
  36: {
    etcdTags: { 0: '3.6.8-0' },
    coreDnsTags: { 0: 'v1.14.2' },
    pauseTag: '3.10.2',
    etcdCorruptCheck: 'gate',
  },
  37: {
    readableKubeadmApis: ['v1beta4'],
    etcdTags: { 0: '3.7.0-0' },
    coreDnsTags: { 0: 'v1.14.6' },
    patchTargets: [...NODE_PATCH_TARGETS, 'corednsdeployment', 'kubeproxydaemonset'],
  },
  38: {
    etcdTags: { 0: '3.7.1-0' },
    coreDnsTags: { 0: 'v1.14.7' },
  },
};

export const KNOWN_MINORS = Object.keys(CHANGES).map(Number);
export const OLDEST_MINOR = Math.min(...KNOWN_MINORS);
export const NEWEST_MINOR = Math.max(...KNOWN_MINORS);
/** Later rows come from the changelogs of pre-releases. */
export const NEWEST_RELEASED_MINOR = 37;
/** As of this release of the library. Output is byte-stable, so no clock decides it. */
export const OLDEST_SUPPORTED_MINOR = 35;
export const RELEASED_MINORS = KNOWN_MINORS.filter((minor) => minor <= NEWEST_RELEASED_MINOR);

const FACTS = new Map<number, MinorFacts>();
for (const minor of KNOWN_MINORS) {
  FACTS.set(minor, { ...(FACTS.get(minor - 1) ?? OLDEST), ...CHANGES[minor] });
}

/** The facts of a minor. One outside the table gets those of the nearest row. */
export function factsOf(version: { readonly minor: number }): MinorFacts {
  return FACTS.get(Math.min(version.minor, NEWEST_MINOR)) ?? OLDEST;
}

/** The patch targets of any minor. */
export const PATCH_TARGETS = factsOf({ minor: NEWEST_MINOR }).patchTargets;

/** Picks from a table whose keys say from which patch or minor an entry holds. */
export function entryFrom<T>(table: Readonly<Record<number, T>>, at: number): T {
  const starts = Object.keys(table).map(Number);
  return table[Math.max(starts[0], ...starts.filter((start) => start <= at))];
}

export function requireKubernetesVersion(
  place: ErrorContext,
  field: string,
  text: string,
): Version {
  const version = parseVersion(text);
  if (version?.major !== 1 || version.minor < OLDEST_MINOR) {
    const allowed = `Use a full Kubernetes version from 1.${OLDEST_MINOR}.0 on, such as "1.36.7".`;
    throw invalid(place, field, text, allowed);
  }
  return version;
}

/** The first minor that no longer reads each version of the scheduler's configuration. */
export const SCHEDULER_APIS = new Map([
  ['v1', Infinity],
  ['v1beta3', 29],
  ['v1beta2', 28],
  ['v1beta1', OLDEST_MINOR],
]);

/** The first release of 1.32 does not yet do what the rest of its minor does. */
export function upgradeSparesKubeProxy(version: Version): boolean {
  return factsOf(version).upgradeSparesKubeProxy && version.text !== '1.32.0';
}
