import { shellWords } from '../core/shell';

/** A Helm chart that the cluster needs, as `cluster.json` records it. */
export interface HelmRelease {
  readonly name: string;
  readonly namespace: string;
  readonly repository: string;
  readonly chart: string;
  readonly version: string;
  /** A chart of CRDs to apply first. */
  readonly crdChart?: string;
  /** In the cluster's folder. */
  readonly valuesFile: string;
}

/** The commands that install or upgrade a release. `folder` is the cluster's, such as `dist/prod`. */
export function helmCommands(release: HelmRelease, folder: string): string[] {
  const { name, namespace, repository, chart, version, crdChart, valuesFile } = release;
  const source = ['--repo', repository, '--version', version];
  const install = shellWords([
    ...['helm', 'upgrade', '--install', name, chart, ...source],
    ...['--namespace', namespace, '--create-namespace'],
    ...['--values', `${folder}/${valuesFile}`],
  ]);
  if (crdChart === undefined) {
    return [install];
  }
  const crds = shellWords(['helm', 'template', 'crds', crdChart, ...source]);
  return [`${crds} | kubectl apply --server-side -f -`, install];
}
