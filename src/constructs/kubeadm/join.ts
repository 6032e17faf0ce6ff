import { Construct } from 'constructs';
import { errorAt } from '../../core/errors';
import { assemblyOf } from '../../synth/assemblies';
import { ConfigDocument } from '../../synth/document';
import { requirePlace, requireProps } from '../../synth/options/check';
import { requireEndpoint } from '../../upstream/api-endpoint';
import { requireKubernetesVersion } from '../../upstream/minors';
import { KubeadmNode, sharedKubeletFlags } from './node';
import { NodeOptions, NodePoolOptions } from './options';

/** Properties of `KubeadmJoin`. */
export interface KubeadmJoinProps {
  /** The full version, such as `1.36.7`. */
  readonly kubernetesVersion: string;
  /** The host and port at which the node reaches the API. */
  readonly controlPlaneEndpoint: string;
  /**
   * The one machine that joins.
   *
   * @default - the file serves a pool
   */
  readonly node?: NodeOptions;
  /**
   * The settings of a pool, whose files go under the id of this construct.
   *
   * @default - none
   */
  readonly pool?: NodePoolOptions;
  /**
   * Whether it joins as a control plane.
   *
   * @default false
   */
  readonly controlPlane?: boolean;
  /**
   * Whether a cloud-controller-manager initializes the node.
   *
   * @default false
   */
  readonly externalCloudProvider?: boolean;
}

/** The file with which `kubeadm join` adds a node, or any machine of a pool, to a cluster. */
export class KubeadmJoin extends Construct {
  /** The JoinConfiguration, for patches. */
  public readonly joinConfiguration: ConfigDocument;

  constructor(scope: Construct, id: string, props: KubeadmJoinProps) {
    super(...requirePlace('KubeadmJoin', scope, id));
    props = requireProps(this, 'KubeadmJoinProps', props);
    if (props.node && props.pool) {
      throw errorAt(this, 'both node and pool are given. Keep one of the two.');
    }
    const version = requireKubernetesVersion(this, 'kubernetesVersion', props.kubernetesVersion);
    const endpoint = requireEndpoint(this, 'controlPlaneEndpoint', props.controlPlaneEndpoint);
    const assembly = assemblyOf(this);
    assembly.addFacts({ kubernetesVersion: assembly.facts.kubernetesVersion ?? version.text });

    const kubeletFlags = sharedKubeletFlags(this, undefined, props.externalCloudProvider);
    const context = { place: this, assembly, version, kubeletFlags };
    const role = props.controlPlane ? 'control-plane' : props.node ? 'worker' : 'pool';
    const node = props.node
      ? new KubeadmNode(context, 'node.', props.node.name, role, props.node)
      : new KubeadmNode(context, 'pool.', id, role, props.pool ?? {});
    this.joinConfiguration = node.join(endpoint);
  }
}
