import { ErrorContext, requireMatch, requireOneOf } from '../core/errors';
import { requireShortName } from '../core/names';

export const PATH_TYPES = [
  'DirectoryOrCreate',
  'Directory',
  'FileOrCreate',
  'File',
  'Socket',
  'CharDevice',
  'BlockDevice',
];
/** What the API server and the kubelet take as a volume's path on the host. */
export const VOLUME_PATH = /^(?!.*\/\.\.(\/|$))\//;

/** A file or folder of the host that a pod sees. */
export interface HostMount {
  /** The name of the volume, unique in its pod. */
  readonly name: string;
  /** The absolute path on the host. */
  readonly hostPath: string;
  /**
   * The absolute path in the container.
   *
   * @default - the same as hostPath
   */
  readonly mountPath?: string;
  /**
   * Whether the container may only read it.
   *
   * @default false
   */
  readonly readOnly?: boolean;
  /**
   * What must be at the path, as `HostPathType` names it.
   *
   * @default - not checked
   */
  readonly pathType?: string;
}

/** The mounts as the `volumes` of a pod and the `volumeMounts` of its container. */
export function podMounts(mounts: readonly HostMount[]): {
  volumes: { name: string; hostPath: { path: string; type?: string } }[];
  volumeMounts: { name: string; mountPath: string; readOnly?: boolean }[];
} {
  return {
    volumes: mounts.map(({ name, hostPath, pathType }) => ({
      name,
      hostPath: { path: hostPath, type: pathType },
    })),
    volumeMounts: mounts.map(({ name, hostPath, mountPath, readOnly }) => ({
      name,
      mountPath: mountPath ?? hostPath,
      readOnly,
    })),
  };
}

export function requireMounts(
  place: ErrorContext,
  field: string,
  mounts: HostMount[] = [],
): HostMount[] {
  mounts.forEach(({ name, hostPath, pathType }, index) => {
    const at = `${field}[${index}]`;
    requireShortName(place, `${at}.name`, name);
    requireMatch(
      place,
      `${at}.hostPath`,
      hostPath,
      VOLUME_PATH,
      'Use an absolute path with no "..".',
    );
    if (pathType) {
      requireOneOf(place, `${at}.pathType`, pathType, PATH_TYPES);
    }
  });
  return mounts;
}
