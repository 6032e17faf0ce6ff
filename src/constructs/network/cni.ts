import { JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { Cidr, Endpoint, Family, requireCidrs } from '../../core/address';
import { Version } from '../../core/version';
import { assemblyOf } from '../../synth/assemblies';
import { Port } from '../../synth/assembly';

/** What a CNI must agree with. */
export interface NetworkContext {
  readonly version: Version;
  readonly endpoint: Endpoint;
  readonly podCidrs: string[];
  readonly serviceCidrs: string[];
  readonly imageMirror?: string;
  readonly kubeProxyMode?: string;
  readonly nodeCount: number;
}

export interface Patchable {
  addJsonPatch(...ops: JsonPatch[]): void;
}

/** A pod network. One instance can serve several clusters. */
export abstract class Cni {
  /** The project's name, in lower case. */
  public abstract readonly name: string;
  /** Whether it implements Services itself, so that the cluster runs no kube-proxy. */
  public abstract readonly replacesKubeProxy: boolean;

  private readonly patches: JsonPatch[] = [];
  private readonly installed: Patchable[] = [];

  /** Changes Flannel's DaemonSet, or a chart's values, in every cluster that uses this instance. */
  public addJsonPatch(...ops: JsonPatch[]): void {
    this.patches.push(...ops);
    this.installed.forEach((target) => target.addJsonPatch(...ops));
  }

  /** @internal */
  public _install(scope: Construct, context: NetworkContext): void {
    assemblyOf(scope).addFacts({
      cni: { name: this.name, replacesKubeProxy: this.replacesKubeProxy || undefined },
    });
    const target = this._render(scope, context);
    target.addJsonPatch(...this.patches);
    this.installed.push(target);
  }

  /** @internal */
  protected abstract _render(scope: Construct, context: NetworkContext): Patchable;
}

export function podRanges(
  scope: Construct,
  context: NetworkContext,
): Partial<Record<Family, Cidr>> {
  const ranges = requireCidrs(scope, 'podCidrs', context.podCidrs);
  return Object.fromEntries(ranges.map((range) => [range.family, range]));
}

export function betweenNodes(port: string, purpose: string): Port {
  return { port, on: 'all nodes', from: 'all nodes', purpose };
}
