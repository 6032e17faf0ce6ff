import { Endpoint, hostPort } from '../../core/address';
import { unique } from '../../core/collections';
import { merge } from '../../core/data';
import { ErrorContext } from '../../core/errors';
import { Flags, requireFlags } from '../../core/flags';
import { ComponentOptions, SharedClusterOptions } from '../kubeadm/options';
import { Hardening } from '../security/hardening';
import { ClusterProps } from './props';

/** The props that a component needs when it is used alone, and that a Cluster supplies. */
export interface ClusterFacts {
  readonly kubernetesVersion: string;
  readonly controlPlaneEndpoint: string;
  readonly podCidrs: string[];
}

/** The user's settings of kubeadm's components, over those that the other options ask for. */
export function sharedSettings(
  place: ErrorContext,
  props: ClusterProps,
  endpoint: Endpoint,
  hardening: Hardening,
): SharedClusterOptions {
  const reachable: Flags = props.monitoring ? { 'bind-address': '0.0.0.0' } : {};
  const component = (
    name: 'apiServer' | 'controllerManager' | 'scheduler',
    flags: Flags,
  ): ComponentOptions & { extraArgs: Flags } => ({
    ...props[name],
    extraArgs: { ...flags, ...requireFlags(place, `${name}.extraArgs`, props[name]?.extraArgs) },
  });

  const apiServer = component('apiServer', hardening.apiServerFlags);
  if (hardening.admissionPlugins.length > 0) {
    // The flag replaces kubeadm's own, which enables NodeRestriction.
    const own = apiServer.extraArgs['enable-admission-plugins']?.split(',') ?? [];
    const plugins = unique(['NodeRestriction', ...hardening.admissionPlugins, ...own]);
    apiServer.extraArgs['enable-admission-plugins'] = plugins.join(',');
  }
  const vip =
    props.kubeVip && props.kubeVip.address !== endpoint.host ? [props.kubeVip.address] : [];
  const hasEndpoint = props.controlPlaneEndpoint !== undefined || props.kubeVip !== undefined;
  return {
    ...props,
    controlPlaneEndpoint: hasEndpoint ? hostPort(endpoint.host, endpoint.port) : undefined,
    apiServer: {
      ...apiServer,
      certSans: [...(props.apiServer?.certSans ?? []), ...vip],
      extraVolumes: [...hardening.apiServerMounts, ...(apiServer.extraVolumes ?? [])],
    },
    controllerManager: component('controllerManager', {
      ...hardening.controllerManagerFlags,
      ...reachable,
    }),
    scheduler: component('scheduler', { ...hardening.schedulerFlags, ...reachable }),
    kubelet: { ...props.kubelet, config: merge(hardening.kubelet, props.kubelet?.config) },
  };
}
