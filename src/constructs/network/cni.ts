import { ApiObject, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { Cidr, Endpoint, Family, requireCidrs } from '../../core/address';
import { merge } from '../../core/data';
import { ErrorContext } from '../../core/errors';
import { Version } from '../../core/version';
import { assemblyOf } from '../../synth/assemblies';
import { Port } from '../../synth/assembly';
import { ConfigDocument, requirePatches } from '../../synth/document';
import { addHelmChart, HelmChart } from '../../synth/helm';
import { checksumAnnotation } from '../../synth/k8s/checksum';
import { k8s } from '../../synth/k8s/k8s';
import { addCriticalObject } from '../../synth/k8s/objects';
import { addClusterAccess, ClusterAccess } from '../../synth/k8s/rbac';
import { CloudNetwork } from '../../upstream/cloud-controllers';
import { PORT } from '../../upstream/defaults';

/** What a CNI must agree with. */
export interface NetworkContext {
  /** Where to report bad options. */
  readonly place: ErrorContext;
  readonly version: Version;
  readonly endpoint: Endpoint;
  readonly podCidrs: string[];
  readonly serviceCidrs: string[];
  readonly imageMirror?: string;
  /** The name of an image in that mirror. */
  readonly mirrored: (image: string) => string;
  readonly kubeProxyMode?: string;
  readonly nodeCount: number;
  readonly cloud?: CloudNetwork;
}

/** All that differs between CNIs. */
export interface CniSpec {
  readonly workload: { readonly chart: HelmChart } | { readonly manifests: CniManifests };
  /** What must be open between the nodes. */
  readonly ports: Port[];
  /** Besides kube-system: where its privileged pods run, unless it labels that namespace itself. */
  readonly privilegedNamespaces?: string[];
}

/** A CNI that the init node applies with the other manifests. */
interface CniManifests {
  readonly namespace: k8s.KubeNamespaceProps;
  readonly access: ClusterAccess;
  readonly configMap: k8s.KubeConfigMapProps;
  /** Its pods roll when the ConfigMap changes. */
  readonly daemonSet: { readonly metadata: k8s.ObjectMeta; readonly spec: k8s.DaemonSetSpec };
}

/**
 * A pod network: `Flannel`, `Cilium` or `Calico`. One instance can serve several clusters.
 *
 * Do not subclass it. For another CNI, leave `cni` out and add a `HelmAddon` with `podNetwork: true`,
 * or put the CNI's manifests into the cluster with `Include`.
 */
export abstract class Cni {
  /** The project's name, in lower case. */
  public abstract readonly name: string;
  /** Whether it implements Services itself, so that the cluster runs no kube-proxy. */
  public abstract readonly replacesKubeProxy: boolean;

  private readonly patches: JsonPatch[] = [];
  private readonly installed: ConfigDocument[] = [];

  /**
   * Changes Flannel's DaemonSet, or a chart's values, in every cluster that uses this instance.
   * To change one cluster, patch its `cniDocument`.
   */
  public addJsonPatch(...ops: JsonPatch[]): void {
    this.patches.push(...requirePatches(ops));
    this.installed.forEach((target) => target.addJsonPatch(...ops));
  }

  /** @internal */
  public abstract _describe(context: NetworkContext): CniSpec;

  /** @internal */
  public _install(scope: Construct, { workload, ports }: CniSpec): ConfigDocument {
    const assembly = assemblyOf(scope);
    assembly.addFacts({
      cni: { name: this.name, replacesKubeProxy: this.replacesKubeProxy || undefined },
    });
    assembly.ports.push(...ports);
    const target =
      'chart' in workload
        ? addHelmChart(scope, { ...workload.chart, isPodNetwork: true })
        : addManifests(scope, workload.manifests);
    target.addJsonPatch(...this.patches);
    this.installed.push(target);
    return target;
  }
}

/** Gives the DaemonSet, for patches. */
function addManifests(scope: Construct, manifests: CniManifests): ApiObject {
  addCriticalObject(scope, 'namespace', k8s.KubeNamespace.manifest(manifests.namespace));
  addClusterAccess(scope, manifests.access);
  const config = addCriticalObject(
    scope,
    'config',
    k8s.KubeConfigMap.manifest(manifests.configMap),
  );
  const { metadata, spec } = manifests.daemonSet;
  const template = merge(spec.template, { metadata: { annotations: checksumAnnotation(config) } });
  return addCriticalObject(
    scope,
    'daemon-set',
    k8s.KubeDaemonSet.manifest({ metadata, spec: { ...spec, template } }),
  );
}

export function podRanges({ place, podCidrs }: NetworkContext): Partial<Record<Family, Cidr>> {
  const ranges = requireCidrs(place, 'podCidrs', podCidrs);
  return Object.fromEntries(ranges.map((range) => [range.family, range]));
}

/** The port that a CNI takes over from kube-proxy. */
export function healthChecks(title: string): Port {
  const port = `${PORT.kubeProxyHealth}/tcp`;
  return {
    port,
    on: 'all nodes',
    from: 'load balancers',
    purpose: `${title} in kube-proxy's place`,
  };
}

export function betweenNodes(port: string, purpose: string): Port {
  return { port, on: 'all nodes', from: 'all nodes', purpose };
}
