import { posix } from 'node:path';
import { errorAt, ErrorContext, invalid } from '../../core/errors';
import { Flags } from '../../core/flags';
import { requireHostPath } from '../../core/paths';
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

/** The path of a file whose whole folder the API server gets. */
export function requireOwnFolder(place: ErrorContext, field: string, path: string): string {
  const checked = requireHostPath(place, field, path);
  if (posix.dirname(posix.dirname(checked)) === '/') {
    throw invalid(place, field, checked, 'Its folder is mounted, so give it one of its own.');
  }
  return checked;
}

/** The value is not shown, since the likely mistake is a key. */
export function checkCaCertificate(place: ErrorContext, field: string, pem?: string): void {
  if (pem !== undefined && (!/BEGIN CERTIFICATE/.test(pem) || /PRIVATE KEY/.test(pem))) {
    throw errorAt(place, `${field} must be the text of PEM certificates, with no private key.`);
  }
}
