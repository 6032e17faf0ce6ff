import { ErrorContext, invalid, requireInteger, requireMatch } from '../../core/errors';
import { Flags } from '../../core/flags';
import { requireHostPath } from '../../core/paths';
import { compareVersions, parseVersion, Version } from '../../core/version';
import { EtcdOptions } from './options';

export const CLIENT_PORT = 2379;
export const PEER_PORT = 2380;

const MAX_HEARTBEAT_MS = 5000;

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
  const since = (minor: number, patch: number): boolean =>
    compareVersions(version as Version, { major: 3, minor, patch, text: '' }) >= 0;
  if (version?.major !== 3 || !since(5, 0)) {
    throw invalid(
      place,
      'version',
      text,
      'Use a full etcd version from 3.5.0 on, such as "3.5.21".',
    );
  }
  return {
    imageTag: version.text.includes('-') ? version.text : `${version.text}-0`,
    safetyFlags: since(6, 0)
      ? { 'feature-gates': 'InitialCorruptCheck=true', 'watch-progress-notify-interval': '5s' }
      : {
          'experimental-initial-corrupt-check': 'true',
          'experimental-watch-progress-notify-interval': '5s',
        },
    livenessPath: since(5, 11) ? '/livez' : '/health?exclude=NOSPACE&serializable=true',
    readinessPath: since(5, 11) ? '/readyz' : '/health?serializable=false',
  };
}

export function dataDirOf(place: ErrorContext, options: EtcdOptions): string {
  return requireHostPath(place, 'dataDir', options.dataDir ?? '/var/lib/etcd');
}

export function metricsPortOf(place: ErrorContext, options: EtcdOptions): number {
  return requireInteger(place, 'metricsPort', options.metricsPort ?? 2381, 1, 65535);
}

/** The flags for those of the tuning options that are given. */
export function tuningFlags(place: ErrorContext, options: EtcdOptions): Flags {
  const { latencyMs, snapshotCount, quotaBytes, compactionRetention } = options;
  const flags: Flags = {};
  if (latencyMs !== undefined) {
    if (!(typeof latencyMs === 'number' && latencyMs > 0 && latencyMs <= MAX_HEARTBEAT_MS)) {
      const remedy = `Use the longest round trip in milliseconds, above 0 and up to ${MAX_HEARTBEAT_MS}.`;
      throw invalid(place, 'latencyMs', latencyMs, remedy);
    }
    // The floor leaves time for the disk. The ceiling keeps elections within etcd's limit of 50 s.
    const heartbeat = Math.min(Math.max(Math.ceil(latencyMs * 10), 100), MAX_HEARTBEAT_MS);
    flags['heartbeat-interval'] = String(heartbeat);
    flags['election-timeout'] = String(heartbeat * 10);
  }
  if (snapshotCount !== undefined) {
    flags['snapshot-count'] = String(requireInteger(place, 'snapshotCount', snapshotCount, 1));
  }
  if (quotaBytes !== undefined) {
    flags['quota-backend-bytes'] = String(requireInteger(place, 'quotaBytes', quotaBytes, 1));
  }
  if (compactionRetention !== undefined) {
    const remedy = 'Use a duration, such as "8h", or a number of revisions, such as "10000".';
    requireMatch(place, 'compactionRetention', compactionRetention, /^(\d+|(\d+[hms])+)$/, remedy);
    flags['auto-compaction-mode'] = /\d$/.test(compactionRetention) ? 'revision' : 'periodic';
    flags['auto-compaction-retention'] = compactionRetention;
  }
  return flags;
}
