import { Endpoint } from '../../core/address';
import { unique } from '../../core/collections';
import { invalid } from '../../core/errors';
import { ConfigDocument } from '../../synth/document';
import { addStackedAuthority } from '../etcd/certificates';
import { ClusterDocuments } from '../kubeadm/cluster-documents';
import { KubeadmNode, NodeContext } from '../kubeadm/node';
import { NodeOptions, NodePoolOptions, NodeTaint } from '../kubeadm/options';
import { addInitStep, addJoinStep, APPLY_MANIFESTS } from '../kubeadm/steps';
import { PoolTokens } from './pool-tokens';
import { ClusterProps } from './props';
import { addRenewal } from './renewal';

/** Tolerations for the taints that the user gave the control planes. */
export function controlPlaneTolerations({
  controlPlane,
}: ClusterProps): { key: string; operator: string }[] {
  const keys = controlPlane.flatMap(({ taints = [] }) => taints.map(({ key }) => key));
  return unique(keys).map((key) => ({ key, operator: 'Exists' }));
}

/** The nodes and pools of a cluster: the init node, those that join, and the document of each. */
export class Nodes {
  /** The taints that each node and pool was given. */
  public readonly taints: NodeTaint[][] = [];
  private readonly documents = new Map<string, ConfigDocument>();
  private readonly poolTokens: PoolTokens;

  constructor(
    private readonly context: NodeContext,
    private readonly endpoint: Endpoint,
  ) {
    this.poolTokens = new PoolTokens(context.place, context.assembly);
  }

  public addControlPlanes(props: ClusterProps, shared: ClusterDocuments, isStacked: boolean): void {
    const { assembly } = this.context;
    const { renewCertificates = true } = props;

    props.controlPlane.forEach((options, index) => {
      const node = new KubeadmNode(
        this.context,
        `controlPlane[${index}].`,
        options.name,
        'control-plane',
        options,
      );
      this.taints.push(options.taints ?? []);
      if (renewCertificates) {
        node.host.derive(addRenewal);
      }

      if (index > 0 || props.initialized) {
        const join = node.join(this.endpoint);
        this.documents.set(options.name, join);
        node.addPhaseScript(shared, join);
        node.host.derive(addJoinStep);
        return;
      }
      assembly.initNode = node.host;
      this.documents.set(options.name, node.init(shared));
      node.addPhaseScript(shared, undefined);
      node.host.derive((draft) => addInitStep(draft, this.endpoint, props.controlPlane.length > 1));
      node.host.addStep(APPLY_MANIFESTS);
      if (isStacked) {
        node.host.derive(addStackedAuthority);
      }
    });
  }

  public addWorker(options: NodeOptions, index: number): void {
    this.addJoining(
      new KubeadmNode(this.context, `workers[${index}].`, options.name, 'worker', options),
    );
    this.taints.push(options.taints ?? []);
  }

  public addPool(name: string, options: NodePoolOptions): void {
    this.taints.push(options.taints ?? []);
    const { joinTokens } = options;
    const pool = new KubeadmNode(this.context, `the pool ${name}: `, name, 'pool', options);
    this.addJoining(
      pool,
      joinTokens === undefined ? undefined : this.poolTokens.add(name, joinTokens),
    );
  }

  public documentOf(name: string): ConfigDocument {
    const document = this.documents.get(name);
    if (!document) {
      const known = [...this.documents.keys()].slice(0, 20).join(', ');
      const remedy = `Use the name of a node or pool: ${known}.`;
      throw invalid(this.context.place, 'the node', name, remedy);
    }
    return document;
  }

  private addJoining(node: KubeadmNode, token?: string): void {
    this.documents.set(node.host.name, node.join(this.endpoint, token));
    node.host.derive(addJoinStep);
  }
}
