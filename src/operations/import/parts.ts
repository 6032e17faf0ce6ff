import { ApiObject, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { Cluster } from '../../constructs/cluster/cluster';
import { KubeProxy } from '../../constructs/kube-proxy/kube-proxy';
import { KubeadmInit } from '../../constructs/kubeadm/init';
import { KubeadmJoin } from '../../constructs/kubeadm/join';
import { NodePoolOptions } from '../../constructs/kubeadm/options';
import { Data } from '../../core/data';
import { ConfigDocument } from '../../synth/document';
import { diff, Operation } from './diff';

const CONSTRUCTS = { Cluster, KubeadmInit, KubeadmJoin, KubeProxy };

/** A document of a construct: the properties that lead to it, or the name of a Cluster's node. */
type PatchTarget = readonly string[] | { readonly node: string };

/** A change to a document that no option can make. */
export interface Correction {
  readonly target: PatchTarget;
  /** The document as it must be, from the one that the options give. */
  wanted(written: Data): Data;
}

export interface Patch {
  readonly target: PatchTarget;
  readonly operations: Operation[];
}

/** One construct of an imported app, as data that can be built or printed. */
export interface Part {
  readonly type: keyof typeof CONSTRUCTS;
  readonly id: string;
  readonly props: object;
  readonly pools?: [name: string, options: NodePoolOptions][];
  readonly patches?: Patch[];
}

/** A part whose patches are not worked out yet. */
export interface ConstructDraft extends Part {
  readonly corrections: Correction[];
}

export function build(scope: Construct, part: Part): Construct {
  const construct = new CONSTRUCTS[part.type](scope, part.id, part.props as never);
  part.pools?.forEach(([name, options]) => (construct as Cluster).addNodePool(name, options));
  part.patches?.forEach((patch) => apply(construct, patch));
  return construct;
}

/** Builds a draft, and finds the patches that its corrections come to. */
export function finish(
  scope: Construct,
  { corrections, ...part }: ConstructDraft,
): Part & { construct: Construct } {
  const construct = build(scope, part);
  const patches = corrections
    .map(({ target, wanted }) => {
      const written = documentAt(construct, target).toJson();
      return { target, operations: diff(written, wanted(written)) };
    })
    .filter(({ operations }) => operations.length > 0);
  patches.forEach((patch) => apply(construct, patch));
  return { ...part, patches, construct };
}

function apply(construct: Construct, { target, operations }: Patch): void {
  documentAt(construct, target).addJsonPatch(
    ...operations.map(({ op, path, value }) => JsonPatch[op](path, value)),
  );
}

function documentAt(construct: Construct, target: PatchTarget): ConfigDocument | ApiObject {
  if ('node' in target) {
    return (construct as Cluster).nodeConfiguration(target.node);
  }
  return target.reduce((owner, key) => Reflect.get(owner, key), construct as object) as ApiObject;
}
