import { Construct } from 'constructs';
import { isData, merge } from '../../core/data';
import { invalid } from '../../core/errors';
import { shellWords } from '../../core/shell';
import { parseVersion, Version } from '../../core/version';
import { assemblyOf } from '../../synth/assemblies';
import { Port } from '../../synth/assembly';
import { ConfigDocument, LazyDocument } from '../../synth/document';
import { TAINT_KEY } from '../../upstream/defaults';
import { mirrored } from '../../upstream/images';
import { NetworkContext } from './cni';

/** What every CNI that comes as a Helm chart takes. */
export interface CniChartOptions {
  /**
   * The chart version in the install command. Set it on a running cluster, so that a Kubernetes
   * upgrade does not move it.
   *
   * @default - a release of the same age as the cluster's minor
   */
  readonly chartVersion?: string;

  /**
   * More values, merged over the library's: maps key by key, lists whole.
   *
   * @default - none
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- any of the chart's values
  readonly values?: Record<string, any>;
}

export interface HelmRelease {
  readonly title: string;
  readonly release: string;
  readonly namespace: string;
  readonly repository: string;
  readonly chart: string;
  readonly version: string;
  /** A chart of CRDs to apply first. */
  readonly crdChart?: string;
  readonly values: object;
  readonly images: string[];
  readonly ports: Port[];
}

/** The taints that a node has until the cloud controller and the CNI have done their work. */
export const STARTUP_TOLERATIONS = [
  TAINT_KEY.controlPlane,
  TAINT_KEY.notReady,
  TAINT_KEY.networkUnavailable,
  TAINT_KEY.uninitialized,
].map((key) => ({ key, operator: 'Exists', effect: 'NoSchedule' }));

export function requireChartVersion(scope: Construct, text: string, oldest: string): Version {
  const [version, floor] = [parseVersion(text), parseVersion(oldest)];
  if (!version || version.major !== floor?.major || version.minor < floor.minor) {
    const remedy = `Use a full version such as "${oldest}", of that minor or a later one.`;
    throw invalid(scope, 'cni.chartVersion', text, remedy);
  }
  return version;
}

/** Writes the values file, and tells the cluster's README how to install the chart. */
export function addHelmRelease(
  scope: Construct,
  context: NetworkContext,
  helm: HelmRelease,
  { values }: CniChartOptions,
): ConfigDocument {
  if (values !== undefined && !isData(values)) {
    throw invalid(scope, 'cni.values', values, 'Use a map, as in a values file.');
  }
  const assembly = assemblyOf(scope);
  const document = new LazyDocument(scope, () => merge(helm.values, values));
  const path = `helm/${helm.chart}.values.yaml`;
  assembly.addFile(scope, path, () => [document.toJson()]);
  assembly.images.push(...helm.images.map((image) => mirrored(image, context.imageMirror)));
  assembly.ports.push(...helm.ports);

  const source = ['--repo', helm.repository, '--version', helm.version];
  const install = shellWords([
    ...['helm', 'upgrade', '--install', helm.release, helm.chart, ...source],
    ...['--namespace', helm.namespace, '--create-namespace'],
    ...['--values', `dist/${assembly.name}/${path}`],
  ]);
  const applyCrds = helm.crdChart && [
    `${shellWords(['helm', 'template', 'crds', helm.crdChart, ...source])} | kubectl apply --server-side -f -`,
  ];
  assembly.instructions.push({
    stage: 'after-boot',
    text: `Install ${helm.title}. No node is Ready until it runs.`,
    commands: [...(applyCrds || []), install],
  });
  return document;
}
