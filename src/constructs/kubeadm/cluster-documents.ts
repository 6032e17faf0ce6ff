import type { kubeadm } from '../../../imports';
import { hostPort } from '../../core/address';
import { copy, Data, isData, mapStrings, merge, nonEmpty } from '../../core/data';
import { ErrorContext } from '../../core/errors';
import { containerText, requireFlags } from '../../core/flags';
import { cleanPath } from '../../core/paths';
import { Version } from '../../core/version';
import { ClusterAssembly } from '../../synth/assembly';
import { ConfigDocument, LazyDocument } from '../../synth/document';
import { requireEndpoint } from '../../upstream/api-endpoint';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { requireImageMirror } from '../../upstream/images';
import { factsOf, requireKubernetesVersion } from '../../upstream/minors';
import { Arg, argList, extend, kubeadmDocument } from './api';
import { Networking } from './networking';
import { ComponentOptions, SharedClusterOptions } from './options';

/** The ClusterConfiguration and the KubeletConfiguration, which every node of a cluster shares. */
export class ClusterDocuments {
  public readonly version: Version;
  public readonly cluster: ConfigDocument;
  public readonly kubelet: ConfigDocument;

  constructor(
    place: ErrorContext,
    private readonly assembly: ClusterAssembly,
    private readonly options: SharedClusterOptions,
    networking: Networking,
    etcd: kubeadm.ClusterConfiguration['etcd'],
    /** The API server's flags that name the cluster's CA, wherever that ends up. */
    caFlags: readonly string[] = [],
  ) {
    this.version = requireKubernetesVersion(place, 'kubernetesVersion', options.kubernetesVersion);
    const mirror = requireImageMirror(place, options.imageMirror);
    const endpoint =
      options.controlPlaneEndpoint === undefined
        ? undefined
        : requireEndpoint(place, 'controlPlaneEndpoint', options.controlPlaneEndpoint);
    const isV1beta3 = factsOf(this.version).kubeadmApi === 'v1beta3';
    const timeout = options.kubeadm?.initConfig?.timeouts?.controlPlaneComponentHealthCheck;

    const body: Data = {
      clusterName: options.clusterName ?? assembly.name,
      kubernetesVersion: `v${this.version.text}`,
      controlPlaneEndpoint: endpoint && hostPort(endpoint.host, endpoint.port),
      imageRepository: mirror,
      networking: {
        podSubnet: nonEmpty(networking.podCidrs)?.join(','),
        serviceSubnet: networking.serviceCidrs.join(','),
        dnsDomain: networking.dnsDomain,
      },
      etcd,
      apiServer: nonEmpty({
        certSANs: nonEmpty(options.apiServer?.certSans),
        ...component(place, 'apiServer', options.apiServer),
        timeoutForControlPlane: isV1beta3 ? timeout : undefined,
      }),
      controllerManager: component(place, 'controllerManager', options.controllerManager),
      scheduler: component(place, 'scheduler', options.scheduler),
      dns: nonEmpty({
        // With only the top-level repository, kubeadm would drop the path of coredns/coredns.
        imageRepository: mirror && `${mirror}/coredns`,
        disabled:
          assembly.facts.ownsDns ||
          options.kubeadm?.skipInitPhases?.includes('addon/coredns') ||
          undefined,
      }),
    };
    this.cluster = new LazyDocument(
      place,
      () => {
        const proxy = this.skipsKubeProxy ? { disabled: true } : undefined;
        const extended = extend({ ...body, proxy }, options.clusterConfig);
        return kubeadmDocument(this.version, 'ClusterConfiguration', extended);
      },
      (document) => followCertificatesDir(document, caFlags),
    );
    this.kubelet = new LazyDocument(place, () =>
      merge<object>(
        {
          apiVersion: 'kubelet.config.k8s.io/v1beta1',
          kind: 'KubeletConfiguration',
          cgroupDriver: 'systemd',
        },
        options.kubelet?.config,
      ),
    );
    assembly.hasClusterConfiguration = true;
    assembly.addFacts({ kubernetesVersion: this.version.text });
  }

  /** The add-ons that `kubeadm init` must not install. */
  public skippedAddons(): string[] {
    return [
      ...(this.assembly.facts.ownsDns || this.options.clusterConfig?.dns?.disabled
        ? ['addon/coredns']
        : []),
      ...(this.skipsKubeProxy ? ['addon/kube-proxy'] : []),
    ];
  }

  public toJson(): Data[] {
    return [this.cluster.toJson(), this.kubelet.toJson()];
  }

  private get skipsKubeProxy(): boolean {
    return this.options.skipKubeProxy ?? this.assembly.ownsKubeProxy;
  }
}

function followCertificatesDir(document: Data, caFlags: readonly string[]): Data {
  const { certificatesDir, apiServer } = document;
  if (typeof certificatesDir !== 'string' || certificatesDir === '' || !isData(apiServer)) {
    return document;
  }
  const moved = `${cleanPath(certificatesDir)}/ca.crt`;
  const follow = (name: string, value: unknown): unknown =>
    caFlags.includes(name) && value === DEFAULT_PATH.caCertificate ? moved : value;
  const args = apiServer.extraArgs;
  const extraArgs = Array.isArray(args)
    ? args.map((arg: Arg) => ({ ...arg, value: follow(arg.name, arg.value) }))
    : args &&
      Object.fromEntries(Object.entries(args).map(([name, value]) => [name, follow(name, value)]));
  return copy({ ...document, apiServer: { ...apiServer, extraArgs } });
}

function component(
  place: ErrorContext,
  field: string,
  options: ComponentOptions = {},
): Data | undefined {
  const flags = requireFlags(place, `${field}.extraArgs`, options.extraArgs);
  return nonEmpty({
    extraArgs: argList(mapStrings(flags, containerText)),
    extraVolumes: nonEmpty(
      options.extraVolumes?.map((mount) => ({
        ...mount,
        mountPath: mount.mountPath ?? mount.hostPath,
      })),
    ),
  });
}
