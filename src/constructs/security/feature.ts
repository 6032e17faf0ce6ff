import { posix } from 'node:path';
import { Flags } from '../../core/flags';
import { Content, FileSpec } from '../../synth/host/file';
import { HostMount } from '../../upstream/mount';

/** What one security option adds to every API server. */
export interface Feature {
  readonly flags: Flags;
  readonly files?: FileSpec[];
  readonly mounts?: HostMount[];
}

/** A file, the flag that names it and its mount. Mounting the folder shows a replaced file too. */
export function fileFeature(flag: string, path: string, content: Content): Required<Feature> {
  const hostPath = posix.dirname(path);
  return {
    flags: { [flag]: path },
    files: [{ path, mode: '0600', content }],
    mounts: [{ name: posix.basename(hostPath), hostPath, readOnly: true, pathType: 'Directory' }],
  };
}
