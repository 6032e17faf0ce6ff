import { Endpoint, hostPort, nthAddress, requireCidrs } from '../../core/address';
import { unique } from '../../core/collections';
import { merge } from '../../core/data';
import { ErrorContext } from '../../core/errors';
import { Flags, requireFlags } from '../../core/flags';
import { Networking } from '../kubeadm/networking';
import { ComponentOptions, SharedClusterOptions } from '../kubeadm/options';
import { Hardening } from '../security/hardening';
import { ClusterProps } from './props';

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

/** The names and addresses under which clients expect the API or etcd, and never a kubelet. */
export function reservedNames(
  place: ErrorContext,
  props: ClusterProps,
  endpoint: Endpoint,
  networking: Networking,
): string[] {
  const nodes = new Set(
    [...props.controlPlane, ...(props.workers ?? [])].flatMap((node) => [
      node.name,
      node.address,
      node.secondaryAddress,
      node.advertiseAddress,
    ]),
  );
  const service = ['kubernetes', 'default', 'svc', networking.dnsDomain];
  const names = [
    ...service.map((_, index) => service.slice(0, index + 1).join('.')),
    ...requireCidrs(place, 'serviceCidrs', networking.serviceCidrs).flatMap(
      (range) => nthAddress(range, 1) ?? [],
    ),
    ...['localhost', '127.0.0.1', '::1', endpoint.host],
    ...(props.kubeVip ? [props.kubeVip.address] : []),
    ...(props.apiServer?.certSans ?? []),
    ...(props.clusterConfig?.apiServer?.certSANs ?? []),
    ...(props.etcd?.members ?? []).map(({ address }) => address),
  ];
  return unique(names.filter((name) => !nodes.has(name)));
}
