import type { kubelet } from '../../../imports';
import { errorAt, ErrorContext, invalid, requireInteger, requireMatch } from '../../core/errors';
import { Flags } from '../../core/flags';
import { requireHostPath } from '../../core/paths';
import { DEFAULT_PATH, PORT } from '../../upstream/defaults';
import { EtcdOptions } from './options';

const MAX_HEARTBEAT_MS = 5000;

export function dataDirOf(place: ErrorContext, options: EtcdOptions): string {
  return requireHostPath(place, 'dataDir', options.dataDir ?? DEFAULT_PATH.etcdData);
}

export function metricsPortOf(place: ErrorContext, options: EtcdOptions): number {
  return requireInteger(place, 'metricsPort', options.metricsPort ?? PORT.etcdMetrics, 1, 65535);
}

export function kubeletConfigOf(
  place: ErrorContext,
  options: EtcdOptions,
): kubelet.KubeletConfiguration | undefined {
  if (options.kubelet?.config && options.kubeletConfig) {
    throw errorAt(place, 'both kubelet.config and kubeletConfig are given. Keep one of the two.');
  }
  return options.kubelet?.config ?? options.kubeletConfig;
}

/** The flags for those of the tuning options that are given. */
export function tuningFlags(place: ErrorContext, options: EtcdOptions): Flags {
  const { latencyMs, snapshotCount, quotaBytes, compactionRetention } = options;
  const flags: Flags = {};
  if (latencyMs !== undefined) {
    if (!(latencyMs > 0 && latencyMs <= MAX_HEARTBEAT_MS)) {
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
