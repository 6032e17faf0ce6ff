import type { kubeadm } from '../../../imports';
import { EtcdOptions } from '../../constructs/etcd/options';
import { tuningFlags } from '../../constructs/etcd/settings';
import { networkingOf } from '../../constructs/kubeadm/networking';
import {
  ComponentOptions,
  NodeOptions,
  SharedClusterOptions,
} from '../../constructs/kubeadm/options';
import { hostPort, parseEndpoint } from '../../core/address';
import { merge, nonEmpty } from '../../core/data';
import { isHostPath } from '../../core/paths';
import { someOf } from '../../core/wording';
import { commaList } from '../../model/flags';
import { DEFAULT_PATH, PORT, SERVICE_SUBNET } from '../../upstream/defaults';
import { etcdRelease } from '../../upstream/etcd';
import { requireImageMirror } from '../../upstream/images';
import { HostMount } from '../../upstream/mount';
import { kubeletDefaults, withoutDefaults } from './defaults';
import { isSame } from './diff';
import { ClusterConfiguration, Configs, Context } from './documents';
import { containerFlagMap, isAccepted, section, without } from './options';
import { Correction } from './parts';

/** The ClusterConfiguration and the KubeletConfiguration as options. etcd stays in `clusterConfig`. */
export function sharedOptions(
  { cluster, kubelet }: Configs,
  firstNode: NodeOptions | undefined,
  { release, notes }: Context,
): SharedClusterOptions {
  const data: ClusterConfiguration = cluster?.data ?? {};
  const { certSANs, ...apiServerFields } = data.apiServer ?? {};
  const apiServer = component(without(apiServerFields, ['timeoutForControlPlane']));
  const controllerManager = component(data.controllerManager);
  const scheduler = component(data.scheduler);
  const { imageMirror, ...images } = imagesOf(data);
  const base = {
    kubernetesVersion: release.version.text,
    clusterName: data.clusterName ?? 'kubernetes',
    controlPlaneEndpoint: endpointOf(data.controlPlaneEndpoint, firstNode),
    podCidrs: commaList(data.networking?.podSubnet),
  };
  const { dnsDomain, serviceSubnet = SERVICE_SUBNET } = data.networking ?? {};
  const serviceCidrs = commaList(serviceSubnet);
  const place = cluster?.at.locate().file ?? 'import';
  const networking = networkingOf(place, { ...base, serviceCidrs, dnsDomain }, firstNode);
  const isImplied =
    serviceSubnet === SERVICE_SUBNET &&
    isSame(networkingOf(place, base, firstNode).serviceCidrs, serviceCidrs);

  const hostPaths = [data.apiServer, data.controllerManager, data.scheduler]
    .flatMap((each) => each?.extraVolumes ?? [])
    .flatMap(({ hostPath }) => hostPath ?? []);
  if (hostPaths.length > 0) {
    notes.add(
      'not carried over',
      `What the control planes have at ${someOf(hostPaths)}. Add each file that a new one needs as a HostFile.`,
    );
  }
  const pki = data.certificatesDir ?? DEFAULT_PATH.pki;
  const defaults = kubeletDefaults(networking.dnsAddress, networking.dnsDomain, pki);
  return {
    ...base,
    serviceCidrs: isImplied ? undefined : serviceCidrs,
    dnsDomain,
    imageMirror,
    apiServer: section({ certSans: certSANs, ...apiServer.options }),
    controllerManager: section(controllerManager.options),
    scheduler: section(scheduler.options),
    kubelet: section({ config: nonEmpty(withoutDefaults(kubelet?.data ?? {}, defaults)) }),
    clusterConfig: section({
      ...data,
      ...images,
      kubernetesVersion: release.exact,
      clusterName: undefined,
      controlPlaneEndpoint: undefined,
      networking: undefined,
      proxy: undefined,
      apiServer: apiServer.rest,
      controllerManager: controllerManager.rest,
      scheduler: scheduler.rest,
    }),
  };
}

/** Puts back the fields of those two documents that the types do not have. */
export function sharedCorrections({ cluster, kubelet }: Configs): Correction[] {
  return [
    { target: ['clusterConfiguration'], wanted: (written) => merge(written, cluster?.newer) },
    { target: ['kubeletConfiguration'], wanted: (written) => merge(written, kubelet?.newer) },
  ];
}

/** Without a port, kubeadm takes the API server's own, and the library 6443. */
function endpointOf(text: string | undefined, node: NodeOptions | undefined): string | undefined {
  const endpoint = parseEndpoint(text, node?.apiServerPort ?? PORT.apiServer);
  return endpoint ? hostPort(endpoint.host, endpoint.port) : text;
}

function component({ extraArgs, extraVolumes, ...rest }: kubeadm.ControlPlaneComponent = {}): {
  options: ComponentOptions;
  rest?: kubeadm.ControlPlaneComponent;
} {
  const flags = containerFlagMap(extraArgs);
  const areMounts = extraVolumes?.every((each) => each.name && each.hostPath && each.mountPath);
  const mounts = extraVolumes?.map((mount) => ({
    ...(mount as HostMount),
    mountPath: mount.mountPath === mount.hostPath ? undefined : mount.mountPath,
    readOnly: mount.readOnly || undefined,
  }));
  return {
    options: { extraArgs: nonEmpty(flags), extraVolumes: areMounts ? mounts : undefined },
    rest: section({
      extraArgs: flags ? undefined : extraArgs,
      extraVolumes: areMounts ? undefined : extraVolumes,
      ...rest,
    }),
  };
}

type ImageSettings = Pick<ClusterConfiguration, 'imageRepository' | 'dns'> & {
  imageMirror?: string;
};

/** `imageMirror` looks for CoreDNS under coredns/, and kubeadm's `imageRepository` does not. */
function imagesOf({ imageRepository, dns }: ClusterConfiguration): ImageSettings {
  if (!imageRepository || !isAccepted(() => requireImageMirror('', imageRepository))) {
    return {};
  }
  const own = dns?.imageRepository ?? imageRepository;
  return {
    imageMirror: imageRepository,
    imageRepository: undefined,
    dns: section({
      ...dns,
      imageRepository: own === `${imageRepository}/coredns` ? undefined : own,
    }),
  };
}

/** The settings of kubeadm's stacked etcd as a Cluster's options, and what those cannot say. */
export function etcdOptions(etcd: kubeadm.Etcd = {}): {
  options?: EtcdOptions;
  rest?: kubeadm.Etcd;
} {
  if (etcd.external) {
    // kubeadm runs no member of its own then, whatever `local` says.
    return { rest: { external: etcd.external } };
  }
  const { imageTag = '', dataDir = '', extraArgs, ...rest } = etcd.local ?? {};
  const version = imageTag.replace(/-0$/, '');
  const isVersion =
    isAccepted(() => etcdRelease('', version)) && etcdRelease('', version).imageTag === imageTag;
  const flags = containerFlagMap(extraArgs);

  const tuning = Object.entries({
    latencyMs: Number(flags?.['heartbeat-interval']) / 10,
    snapshotCount: Number(flags?.['snapshot-count']),
    quotaBytes: Number(flags?.['quota-backend-bytes']),
  }).filter(([option, value]) => {
    const written = (): [string, string][] => Object.entries(tuningFlags('', { [option]: value }));
    return isAccepted(written) && written().every(([name, text]) => flags?.[name] === text);
  });
  const tuned = tuningFlags('', Object.fromEntries(tuning));
  const otherFlags = Object.entries(flags ?? {}).filter(([name]) => !Object.hasOwn(tuned, name));
  const local = section({
    imageTag: isVersion ? undefined : imageTag || undefined,
    dataDir: isHostPath(dataDir) ? undefined : dataDir || undefined,
    extraArgs: flags ? undefined : extraArgs,
    ...rest,
  });
  return {
    options: section({
      version: isVersion ? version : undefined,
      dataDir: isHostPath(dataDir) ? dataDir : undefined,
      ...Object.fromEntries(tuning),
      extraArgs: nonEmpty(Object.fromEntries(otherFlags)),
    }),
    rest: local && { local },
  };
}
