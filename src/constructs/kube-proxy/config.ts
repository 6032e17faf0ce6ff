import type { kubeproxy } from '../../../imports';
import { hostPort, requireCidrs, requireIp } from '../../core/address';
import { merge, nonEmpty } from '../../core/data';
import { ErrorContext } from '../../core/errors';
import { Version } from '../../core/version';
import { requireEndpoint } from '../../upstream/api-endpoint';
import { factsOf } from '../../upstream/minors';

/** The settings of kube-proxy itself, however it is run. */
export interface KubeProxySettings {
  /**
   * How Services are implemented. With `off` nothing runs, and the CNI must implement them.
   *
   * @default - "iptables", or in a Cluster "off" when the CNI replaces kube-proxy
   */
  readonly mode?: 'iptables' | 'nftables' | 'ipvs' | 'off';
  /**
   * An IP address of the node's primary family. If it is a real one, it is taken for the node's.
   *
   * @default - every address, in the family of the first pod range
   */
  readonly bindAddress?: string;
  /**
   * The address and port of the health check.
   *
   * @default "0.0.0.0:10256"
   */
  readonly healthzBindAddress?: string;
  /**
   * The address and port of the metrics.
   *
   * @default - 127.0.0.1:10249, or every address with the cluster's monitoring
   */
  readonly metricsBindAddress?: string;
  /**
   * Feature gates by name.
   *
   * @default - only the one that nftables needs on 1.29 and 1.30
   */
  readonly featureGates?: Record<string, boolean>;
  /**
   * Fields of the KubeProxyConfiguration. They win over the other options.
   *
   * @default - none
   */
  readonly config?: kubeproxy.KubeProxyConfiguration;
  /**
   * Flags by name, without dashes. kube-proxy ignores those that have a field in its config.
   *
   * @default - none
   */
  readonly extraArgs?: Record<string, string>;
}

export type KubeProxyMode = NonNullable<KubeProxySettings['mode']>;

export function kubeProxyConfig(
  place: ErrorContext,
  settings: KubeProxySettings & { readonly podCidrs: string[] },
  version: Version,
  kubeconfig: string,
): object {
  const { mode = 'iptables' } = settings;
  const pods =
    settings.podCidrs?.length === 0 ? [] : requireCidrs(place, 'podCidrs', settings.podCidrs);
  const bindAddress = settings.bindAddress ?? (pods[0]?.family === 'IPv6' ? '::' : undefined);
  const needsGate = mode === 'nftables' && factsOf(version).nftablesProxy === 'gated';
  const defaults = {
    apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
    kind: 'KubeProxyConfiguration',
    mode,
    clusterCIDR: nonEmpty(pods.map(({ text }) => text))?.join(','),
    clientConnection: { kubeconfig },
    bindAddress: bindAddress && requireIp(place, 'bindAddress', bindAddress).text,
    healthzBindAddress: settings.healthzBindAddress,
    metricsBindAddress: settings.metricsBindAddress,
    featureGates: nonEmpty({ NFTablesProxyMode: needsGate || undefined, ...settings.featureGates }),
  };
  return merge<object>(defaults, settings.config);
}

/** It names the real endpoint, because the `kubernetes` Service works only once kube-proxy does. */
export function kubeconfigFor(
  place: ErrorContext,
  endpoint: string,
  caFile: string,
  user: object,
): object {
  const { host, port } = requireEndpoint(place, 'controlPlaneEndpoint', endpoint);
  const cluster = { 'certificate-authority': caFile, server: `https://${hostPort(host, port)}` };
  const context = { cluster: 'default', namespace: 'default', user: 'default' };
  return {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'default', cluster }],
    users: [{ name: 'default', user }],
    contexts: [{ name: 'default', context }],
    'current-context': 'default',
  };
}
