import { Construct } from 'constructs';
import { errorAt } from '../../core/errors';
import { ConfigDocument } from '../../synth/document';
import { requireArgument, requireProps } from '../../synth/options/check';
import { HostFile, HostFileOptions } from '../host/host-file';

interface HostDocuments {
  readonly kubeadm?: ConfigDocument;
  readonly etcdPod?: ConfigDocument;
}

/** One node, pool or etcd member of a cluster, as `cluster.host(name)` returns it. */
export class ClusterHost {
  /** @internal */
  public static _of(cluster: Construct, name: string, documents: HostDocuments): ClusterHost {
    return new ClusterHost(cluster, name, documents);
  }

  /** The name of the node, pool or etcd member. */
  public readonly name: string;

  private constructor(
    private readonly cluster: Construct,
    name: string,
    private readonly documents: HostDocuments,
  ) {
    this.name = name;
  }

  /** The InitConfiguration or JoinConfiguration of a node or pool, for patches. */
  public get kubeadmConfiguration(): ConfigDocument {
    if (!this.documents.kubeadm) {
      const problem = `"${this.name}" is an etcd member, and kubeadm does not run on it.`;
      throw errorAt(this.cluster, `${problem} Patch its etcdPod.`);
    }
    return this.documents.kubeadm;
  }

  /** The static pod of a member of an external etcd, for patches. */
  public get etcdPod(): ConfigDocument {
    if (!this.documents.etcdPod) {
      const remedy = 'For a stacked etcd, use kubeadm.patches with the target "etcd".';
      throw errorAt(this.cluster, `"${this.name}" is not among etcd.members. ${remedy}`);
    }
    return this.documents.etcdPod;
  }

  /**
   * Adds a file to this host only.
   *
   * @param id An id that is unique among the files that you add to this host.
   * @param options The file.
   */
  public addFile(id: string, options: HostFileOptions): HostFile {
    requireArgument(this.cluster, 'id', 'string', id);
    return new HostFile(this.cluster, `${this.name}:${id}`, {
      ...requireProps(this.cluster, 'HostFileOptions', options),
      hosts: [this.name],
    });
  }
}
