import { ErrorContext, invalid } from '../core/errors';
import { Flags } from '../core/flags';
import { compareVersions, parseVersion, Version } from '../core/version';
import { entryFrom, factsOf } from './minors';

/** What differs between releases of etcd. */
export interface EtcdRelease {
  readonly imageTag: string;
  /** The flags that kubeadm gives its own etcd of this release. */
  readonly safetyFlags: Flags;
  readonly livenessPath: string;
  readonly readinessPath: string;
}

export function etcdRelease(place: ErrorContext, text: string): EtcdRelease {
  const version = parseVersion(text);
  if (version?.major !== 3 || !isAtLeast(version, 5, 0)) {
    throw invalid(
      place,
      'version',
      text,
      'Use a full etcd version from 3.5.0 on, such as "3.6.11".',
    );
  }
  return {
    imageTag: version.text.includes('-') ? version.text : `${version.text}-0`,
    safetyFlags: isAtLeast(version, 6, 0)
      ? { 'feature-gates': 'InitialCorruptCheck=true', 'watch-progress-notify-interval': '5s' }
      : {
          'experimental-initial-corrupt-check': 'true',
          'experimental-watch-progress-notify-interval': '5s',
        },
    livenessPath: isAtLeast(version, 5, 11)
      ? '/livez'
      : '/health?exclude=NOSPACE&serializable=true',
    readinessPath: isAtLeast(version, 5, 11) ? '/readyz' : '/health?serializable=false',
  };
}

/** By minor of etcd 3: the oldest patch of the minor before from which it supports an upgrade. */
const UPGRADE_FLOORS: Record<number, number> = { 6: 32, 7: 11 };

/** The patch release that etcd must run before this upgrade to its next minor, if `from` is older. */
export function etcdReleaseBetween(from: Version, to: Version): string | undefined {
  const patch = to.minor === from.minor + 1 ? UPGRADE_FLOORS[to.minor] : undefined;
  return patch !== undefined && from.patch < patch ? `3.${from.minor}.${patch}` : undefined;
}

/** The oldest external etcd that this release of kubeadm accepts, if `etcd` is older. */
export function unmetExternalEtcdFloor(etcd: Version, kubernetes: Version): string | undefined {
  const floor = entryFrom(factsOf(kubernetes).externalEtcdFloors, kubernetes.patch);
  return compareVersions(etcd, parseVersion(floor)!) < 0 ? floor : undefined;
}

/** The probe path or flag that kubeadm of a minor gives its etcd pod, and that this etcd lacks. */
export function lackedByEtcd(etcd: Version, kubernetesMinor: number): string | undefined {
  const { probesEtcdLivez, etcdCorruptCheck } = factsOf({ minor: kubernetesMinor });
  const hasLivez = isAtLeast(etcd, 5, 11) || (etcd.minor === 4 && etcd.patch >= 29);
  if (probesEtcdLivez && !hasLivez) {
    return '/livez';
  }
  if (etcdCorruptCheck === 'gate' && etcd.minor < 6) {
    return '--feature-gates';
  }
  return etcdCorruptCheck === 'flag' && etcd.minor > 6
    ? '--experimental-initial-corrupt-check'
    : undefined;
}

function isAtLeast(etcd: Version, minor: number, patch: number): boolean {
  return compareVersions(etcd, { major: 3, minor, patch, text: '' }) >= 0;
}
