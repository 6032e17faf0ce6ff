import { shellWords } from '../core/shell';

/** A Helm chart that the cluster needs, as `cluster.json` records it. */
export interface HelmRelease {
  readonly name: string;
  readonly namespace: string;
  /** The URL of a chart repository, or one that starts with `oci://`. */
  readonly repository: string;
  readonly chart: string;
  readonly version: string;
  /** A chart of CRDs to apply first. */
  readonly crdChart?: string;
  /** In the cluster's folder. */
  readonly valuesFile: string;
  /** The init node installs it at first boot. Otherwise the operator's Helm does. */
  readonly unattended?: boolean;
}

/** The Helm that the init node fetches. */
export interface HelmDownload {
  readonly baseUrl: string;
  readonly version: string;
  /** The SHA-256 of each architecture's archive. */
  readonly checksums: Record<string, string>;
}

export const OCI = 'oci://';

/** The unit in which the init node installs the unattended releases. */
export const ADD_ONS_UNIT = 'install-add-ons.service';

export function helmArchiveUrl({ baseUrl, version }: HelmDownload, architecture: string): string {
  return `${baseUrl}/helm-v${version}-linux-${architecture}.tar.gz`;
}

/** The commands that install or upgrade a release. `folder` is the cluster's, such as `dist/prod`. */
export function helmCommands(release: HelmRelease, folder: string): string[] {
  const { name, namespace, repository, chart, version, crdChart, valuesFile } = release;
  const source = (wanted: string): string[] => [
    ...(repository.startsWith(OCI) ? [`${repository}/${wanted}`] : [wanted, '--repo', repository]),
    ...['--version', version],
  ];
  const install = shellWords([
    ...['helm', 'upgrade', '--install', name, ...source(chart)],
    ...['--namespace', namespace, '--create-namespace'],
    ...['--values', `${folder}/${valuesFile}`],
  ]);
  if (crdChart === undefined) {
    return [install];
  }
  const crds = shellWords(['helm', 'template', 'crds', ...source(crdChart)]);
  return [`${crds} | kubectl apply --server-side -f -`, install];
}
