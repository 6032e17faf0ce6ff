import { isData } from '../core/data';
import { ErrorContext, invalid, requireMatch } from '../core/errors';
import { requirePublicUrl } from '../core/url';
import { HelmDownload } from '../model/helm';
import { HELM_DOWNLOAD } from '../upstream/helm';

/** The Helm that the init node fetches, as `<baseUrl>/helm-v<version>-linux-<architecture>.tar.gz`. */
export interface HelmOptions {
  /**
   * The folder that holds Helm's release archives.
   *
   * @default "https://get.helm.sh"
   */
  readonly baseUrl?: string;
  /**
   * A release of Helm 3. It needs `checksums`.
   *
   * @default "3.19.4"
   */
  readonly version?: string;
  /**
   * The SHA-256 of each archive, by `amd64` or `arm64`.
   *
   * @default - those of the default version
   */
  readonly checksums?: Record<string, string>;
}

export function requireHelmDownload(place: ErrorContext, options: HelmOptions = {}): HelmDownload {
  const { baseUrl = HELM_DOWNLOAD.baseUrl, version = HELM_DOWNLOAD.version } = options;
  // Argo CD can take fields over only from a client-side apply, which Helm 4 no longer makes.
  const helm3 = `Use a release of Helm 3, such as "${HELM_DOWNLOAD.version}".`;
  requireMatch(place, 'helm.version', version, /^3\.\d+\.\d+$/, helm3);
  const checksums =
    options.checksums ?? (version === HELM_DOWNLOAD.version ? HELM_DOWNLOAD.checksums : undefined);
  const entries = Object.entries(isData(checksums) ? checksums : {});
  const isValid = ([architecture, sum]: [string, string]): boolean =>
    Object.hasOwn(HELM_DOWNLOAD.checksums, architecture) && /^[\da-f]{64}$/.test(sum);
  if (!checksums || entries.length === 0 || !entries.every(isValid)) {
    const remedy = `Give the SHA-256 of Helm ${version}'s archive in lower case, under "amd64", "arm64" or both.`;
    throw invalid(place, 'helm.checksums', checksums, remedy);
  }
  const folder = requirePublicUrl(place, 'helm.baseUrl', baseUrl).replace(/\/+$/, '');
  return { baseUrl: folder, version, checksums };
}
