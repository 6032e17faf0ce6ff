import { ErrorContext, invalid } from '../../core/errors';
import { parseVersion, Version } from '../../core/version';
import { HelmChart, requireChartRepository } from '../../synth/helm';
import { TAINT_KEY } from '../../upstream/defaults';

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
   * Where the chart comes from, such as a mirror.
   *
   * @default - the project's own repository
   */
  readonly chartRepository?: string;

  /**
   * Has the init node install the chart at first boot, and Argo CD take it over, as for a `HelmAddon`.
   *
   * @default false - `apply` runs your Helm, or you do
   */
  readonly unattended?: boolean;

  /**
   * More values, merged over the library's: maps key by key, lists whole.
   *
   * @default - none
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- any of the chart's values
  readonly values?: Record<string, any>;
}

/** The taints that a node has until the cloud controller and the CNI have done their work. */
export const STARTUP_TOLERATIONS = [
  TAINT_KEY.controlPlane,
  TAINT_KEY.notReady,
  TAINT_KEY.networkUnavailable,
  TAINT_KEY.uninitialized,
].map((key) => ({ key, operator: 'Exists', effect: 'NoSchedule' }));

export function requireChartVersion(place: ErrorContext, text: string, oldest: string): Version {
  const [version, floor] = [parseVersion(text), parseVersion(oldest)];
  if (!version || version.major !== floor?.major || version.minor < floor.minor) {
    const remedy = `Use a full version such as "${oldest}", of that minor or a later one.`;
    throw invalid(place, 'cni.chartVersion', text, remedy);
  }
  return version;
}

/** Where the chart comes from, and who installs it. */
export function chartOrigin(
  place: ErrorContext,
  upstream: string,
  { chartRepository = upstream, unattended = false }: CniChartOptions,
): Pick<HelmChart, 'repository' | 'unattended'> {
  return {
    repository: requireChartRepository(place, 'cni.chartRepository', chartRepository),
    unattended: unattended || undefined,
  };
}
