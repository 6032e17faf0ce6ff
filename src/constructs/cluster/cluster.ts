import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { hostPort, parseCidr, parseIp } from '../../core/address';
import { invalid, requireList } from '../../core/errors';
import { addAssembly, assemblyOf } from '../../synth/assemblies';
import { ConfigDocument } from '../../synth/document';
import { requireHelmDownload } from '../../synth/helm-download';
import { apiObjectsOf } from '../../synth/manifests';
import { requireArgument, requirePlace, requireProps } from '../../synth/options/check';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { requireImageMirror } from '../../upstream/images';
import { requireKubernetesVersion } from '../../upstream/minors';
import { installArgoCd } from '../argocd/install';
import { CloudControllerManager } from '../cloud';
import { cloudNetworkOf } from '../cloud/network';
import { DnsObjects } from '../dns/options';
import { EtcdCluster } from '../etcd/etcd-cluster';
import { prepareHosts } from '../host/setup';
import { KubeProxy } from '../kube-proxy/kube-proxy';
import { KubeProxyService } from '../kube-proxy/service';
import { ClusterDocuments } from '../kubeadm/cluster-documents';
import { networkingOf } from '../kubeadm/networking';
import { sharedKubeletFlags } from '../kubeadm/node';
import { NodePoolOptions } from '../kubeadm/options';
import { addKubeVip } from '../network/kube-vip';
import { harden } from '../security/hardening';
import { addCloudController } from './cloud';
import { ClusterHost } from './cluster-host';
import { addDns } from './dns';
import { endpointOf } from './endpoint';
import { addEtcd } from './etcd';
import { imagesOf } from './images';
import { addMetricsFirewall } from './monitoring';
import { Nodes } from './nodes';
import { ClusterProps } from './props';
import { addProxy, proxySettings } from './proxy';
import { clusterReadme } from './readme';
import { sharedSettings } from './settings';

/**
 * A whole cluster, written to `dist/<id>`. It is a chart: the API objects and Helm charts that
 * you put in it join its manifests.
 */
export class Cluster extends Chart {
  /** The full version, without a leading `v`. */
  public readonly kubernetesVersion: string;
  /** The host and port at which every node reaches the API. */
  public readonly controlPlaneEndpoint: string;
  /** The ranges of pod addresses, the primary family first. */
  public readonly podCidrs: string[];
  /** The ranges of Service addresses, the primary family first. */
  public readonly serviceCidrs: string[];
  /** The address of the cluster's DNS Service. */
  public readonly dnsAddress: string;
  /** The DNS domain of Services. */
  public readonly dnsDomain: string;

  /** The ClusterConfiguration, for patches. */
  public readonly clusterConfiguration: ConfigDocument;
  /** The KubeletConfiguration that every node gets, for patches. */
  public readonly kubeletConfiguration: ConfigDocument;
  /** The external etcd, if `etcd` has members. */
  public readonly etcd?: EtcdCluster;
  /** kube-proxy, unless it runs as a systemd unit. */
  public readonly kubeProxy?: KubeProxy;
  /** kube-proxy, if it runs as a systemd unit. */
  public readonly kubeProxyService?: KubeProxyService;
  /** The objects of CoreDNS, if `dns` is given, for patches. */
  public readonly dns?: DnsObjects;
  /** The cloud's controller, if there is a cloud. */
  public readonly cloudControllerManager?: CloudControllerManager;
  /** Flannel's DaemonSet, or the values of the CNI's chart, for patches that reach only this cluster. */
  public readonly cniDocument?: ConfigDocument;
  /** The static pod of kube-vip, if it is used, for patches. */
  public readonly kubeVipPod?: ConfigDocument;
  /** The Application that `argoCd` applies, for patches. */
  public readonly argoCdApplication?: ConfigDocument;

  private readonly nodes: Nodes;

  constructor(scope: Construct, id: string, props: ClusterProps) {
    super(...requirePlace('Cluster', scope, id));
    props = requireProps(this, 'ClusterProps', props);
    const assembly = addAssembly(this, true);
    const version = requireKubernetesVersion(this, 'kubernetesVersion', props.kubernetesVersion);
    const imageMirror = requireImageMirror(this, props.imageMirror);
    const workers = this.requireNodes(props);
    const endpoint = endpointOf(this, props);
    const networking = networkingOf(this, props, props.controlPlane[0]);
    const proxyMode = proxySettings(props).mode;

    this.kubernetesVersion = version.text;
    this.controlPlaneEndpoint = hostPort(endpoint.host, endpoint.port);
    this.podCidrs = [...networking.podCidrs];
    this.serviceCidrs = [...networking.serviceCidrs];
    this.dnsAddress = networking.dnsAddress;
    this.dnsDomain = networking.dnsDomain;
    assembly.addFacts({
      kubernetesVersion: version.text,
      initialized: props.initialized ?? false,
      connectedNetworks: props.connectedNetworks,
      ownsDns: props.dns ? true : undefined,
    });
    props.waivers?.forEach((waiver) => assembly.waive(this, waiver));

    const cni = props.cni?._describe({
      place: `${this.node.path}/${props.cni.name}`,
      version,
      endpoint,
      podCidrs: this.podCidrs,
      serviceCidrs: this.serviceCidrs,
      imageMirror,
      mirrored: (image) => assembly.mirrored(image, imageMirror),
      kubeProxyMode: proxyMode,
      nodeCount: props.controlPlane.length + workers.length,
      cloud: cloudNetworkOf(props.cloud, {
        place: `${this.node.path}/cloud-controller-manager`,
        version,
        podCidrs: this.podCidrs.flatMap((range) => parseCidr(range) ?? []),
        nodeAddresses: () =>
          [...props.controlPlane, ...workers]
            .flatMap((node) => [node.address, node.secondaryAddress, node.advertiseAddress])
            .flatMap((address) => parseIp(address) ?? []),
      }),
    });
    const hardening = harden(this, assembly, props.security ?? {}, {
      version,
      systemNamespaces: [SYSTEM_NAMESPACE, ...(cni?.privilegedNamespaces ?? [])],
      apiHosts: [endpoint.host, ...(props.kubeVip ? [props.kubeVip.address] : [])],
    });
    const settings = sharedSettings(this, props, endpoint, hardening);
    prepareHosts(this, assembly, props.hosts ?? {}, { version, imageMirror });
    addMetricsFirewall(this, assembly, props);

    const etcd = addEtcd(this, props);
    const caFlags = hardening.caFlags.filter(
      (flag) => props.apiServer?.extraArgs?.[flag] === undefined,
    );
    const shared = new ClusterDocuments(this, assembly, settings, networking, etcd.config, caFlags);
    this.etcd = etcd.external;
    this.clusterConfiguration = shared.cluster;
    this.kubeletConfiguration = shared.kubelet;

    const kubeletFlags = sharedKubeletFlags(this, props.kubelet, props.cloud !== undefined);
    const network = {
      families: networking.families,
      clusterRanges: [...networking.podCidrs, ...networking.serviceCidrs],
      endpointHost: props.kubeVip?.address ?? endpoint.host,
    };
    this.nodes = new Nodes(
      { place: this, assembly, version, kubeadm: props.kubeadm, kubeletFlags, network },
      endpoint,
    );
    this.nodes.addControlPlanes(props, shared, etcd.isStacked);
    workers.forEach((worker, index) => this.nodes.addWorker(worker, index));

    const facts = {
      kubernetesVersion: version.text,
      controlPlaneEndpoint: this.controlPlaneEndpoint,
      podCidrs: networking.podCidrs,
    };
    const proxy = addProxy(this, props, facts);
    this.kubeProxy = proxy.daemonSet;
    this.kubeProxyService = proxy.service;
    this.dns = props.dns ? addDns(this, props, props.dns, shared, this.nodes) : undefined;
    this.cloudControllerManager = addCloudController(this, props, facts);
    this.kubeVipPod =
      props.kubeVip &&
      addKubeVip(this, props.kubeVip, {
        version,
        port: endpoint.port,
        imageMirror,
        hosts: props.hosts,
      });
    assembly.helmDownload = requireHelmDownload(this, props.helm);
    this.cniDocument = cni && props.cni?._install(new Construct(this, props.cni.name), cni);
    if (props.argoCd !== undefined) {
      this.argoCdApplication = installArgoCd(this, props.argoCd, imageMirror);
    }
    assembly.summarize = (finished, files) => {
      const description = { assembly, finished, props, version, endpoint, networking, etcd };
      const images = imagesOf(description, files);
      return { images, readme: clusterReadme(description, images) };
    };
  }

  /**
   * Adds one set of files with which any number of workers can join.
   *
   * @param name The name of the pool's folder under `hosts`. Its machines keep their host names.
   * @param options What its machines have in common.
   */
  public addNodePool(name: string, options: NodePoolOptions = {}): void {
    requireArgument(this, "a pool's name", 'string', name);
    const place = `${this.node.path}: the pool ${name}`;
    this.nodes.addPool(name, requireProps(place, 'NodePoolOptions', options));
  }

  /**
   * A node, pool or etcd member, for patching its documents and adding files to it.
   *
   * @param name Its name. A pool must have been added already.
   */
  public host(name: string): ClusterHost {
    const assembly = assemblyOf(this);
    const host = assembly.hosts.get(requireArgument(this, 'name', 'string', name).toLowerCase());
    if (host?.role === undefined || host.name !== name) {
      throw assembly.unknownHost(this, name);
    }
    const documents = host.isNode
      ? { kubeadm: this.nodes.documentOf(name) }
      : { etcdPod: this.etcd?.pod(name) };
    return ClusterHost._of(this, name, documents);
  }

  /** The same as `host(name).kubeadmConfiguration`. */
  public nodeConfiguration(name: string): ConfigDocument {
    return this.nodes.documentOf(requireArgument(this, 'name', 'string', name));
  }

  /** The API objects of the manifests folder. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- as in Chart
  public toJson(): any[] {
    return apiObjectsOf(this);
  }

  /** Checks the two lists of nodes, and returns the workers. */
  private requireNodes({ controlPlane, workers = [] }: ClusterProps): ClusterProps['controlPlane'] {
    const example = '{ name: "node-1", address: "10.0.0.11" }';
    requireList(this, 'controlPlane', controlPlane, `[${example}]`);
    for (const [field, nodes] of Object.entries({ controlPlane, workers })) {
      if (nodes.some(({ name }) => name === undefined)) {
        const remedy = `Give a list in which each node has a name, such as [${example}].`;
        throw invalid(this, field, nodes, remedy);
      }
    }
    return workers;
  }
}
