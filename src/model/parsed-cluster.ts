import { posix } from 'node:path';
import { addIfNew } from '../core/collections';
import { cleanPath } from '../core/paths';
import { Version } from '../core/version';
import { DEFAULT_PATH } from '../upstream/defaults';
import { OLDEST_MINOR } from '../upstream/minors';
import { ClusterFile, HostFolder, layOut } from './cluster-files';
import { RECORD_FILE } from './layout';
import { Node } from './node';
import { phaseConfigOf } from './phase-settings';
import { isConfig } from './read/kinds';
import { SourceFile, SourceGroup } from './read/source';
import { Document, Value } from './read/value';
import { ClusterRecord } from './record';
import { candidateMinors, releaseAt } from './release';
import { Workload } from './workload';

const SHARED_KINDS = ['ClusterConfiguration', 'KubeletConfiguration', 'KubeProxyConfiguration'];

/** One cluster's documents, sorted by what they are, whichever API version and layout they use. */
export class ParsedCluster {
  public readonly folder: string;
  /** As they were given. */
  public readonly sources: readonly SourceFile[];
  /** The files that hold documents. Copies for bootstrap and cloud-init are left out. */
  public readonly files: ClusterFile[];
  public readonly hostFolders: HostFolder[];
  /** `cluster.json`, for locating findings in it. */
  public readonly recordDocument?: Document;

  /** Every kubeadm, kubelet, kube-proxy and scheduler document. Exact copies count once. */
  public readonly configs: Document[] = [];
  /** More than one only when they differ. */
  public readonly clusterConfigs: Document[];
  /** The cluster-wide KubeletConfiguration, before any node's patches. */
  public readonly kubeletConfig?: Document;
  public readonly nodes: Node[] = [];
  public readonly controlPlanes: Node[];
  /** API objects: the manifests, and whatever else in plain files has a kind and a name. */
  public readonly objects: Document[] = [];
  /** From the manifests, and static pods. */
  public readonly workloads: Workload[];

  /** The version that is being checked: the one asked for, or else the one in the files. */
  public readonly version?: Version;
  /** Where the files state theirs. */
  public readonly versionAt?: Value;
  /** Its minor, which may be newer than the tables. Absent when unknown or older than them. */
  public readonly minor?: number;
  /** The minors in the tables that may apply: several when no version is stated, none if too old. */
  public readonly minors: number[];

  private readonly filesByPath = new Map<string, ClusterFile>();
  private readonly loosePatches: SourceFile[];

  constructor(group: SourceGroup, askedVersion?: Version) {
    this.folder = group.folder;
    this.sources = group.files;
    ({ files: this.files, hosts: this.hostFolders, record: this.recordDocument } = layOut(group));
    const sharedSeen = new Set<string>();
    for (const file of this.files) {
      this.filesByPath.set(file.source.path, file);
      if (file.role !== 'patch') {
        file.documents.forEach((document) => this.add(document, file, sharedSeen));
      }
    }
    this.clusterConfigs = this.configsOf('ClusterConfiguration');
    this.kubeletConfig = this.configsOf('KubeletConfiguration').find((config) =>
      this.isClusterWide(config),
    );
    this.controlPlanes = this.nodes.filter((node) => node.isControlPlane);
    this.configs.push(...this.controlPlanes.flatMap((node) => phaseConfigOf(node) ?? []));
    this.workloads = this.files.flatMap((file) => Workload.in(file));

    this.versionAt = [this.clusterConfig, this.recordDocument]
      .map((document) => document?.get('kubernetesVersion'))
      .concat(group.version)
      .find((value) => value?.exists);
    this.version = askedVersion ?? releaseAt(this.versionAt);
    this.minor =
      this.version && this.version.minor >= OLDEST_MINOR ? this.version.minor : undefined;
    this.minors = candidateMinors(this.version, this.configs);

    this.loosePatches = this.files
      .filter(({ role, host }) => role === 'patch' && !host)
      .map(({ source }) => source);
  }

  public get record(): ClusterRecord | undefined {
    return this.recordDocument?.raw as ClusterRecord | undefined;
  }

  public get clusterConfig(): Document | undefined {
    return this.clusterConfigs[0];
  }

  /** The node with the InitConfiguration. A cluster that already runs has none. */
  public get init(): Node | undefined {
    return this.controlPlanes.find((node) => node.isInit);
  }

  /** Whether a `Cluster` wrote the files, so that what is absent from them really is. */
  public get isComplete(): boolean {
    return this.record?.initialized !== undefined;
  }

  /** Whether kubeadm runs a member of etcd on each control plane. */
  public get hasStackedEtcd(): boolean {
    return this.clusterConfig !== undefined && !this.config('etcd', 'external').exists;
  }

  /** The folder of the CAs and of kubeadm's certificates on each control plane. */
  public get certificatesDir(): string {
    return cleanPath(this.config('certificatesDir').string || DEFAULT_PATH.pki);
  }

  /** A field of the ClusterConfiguration. */
  public config(...keys: string[]): Value {
    return (this.clusterConfig ?? Value.atLine(RECORD_FILE, 1)).get(...keys);
  }

  public configsOf(kind: string): Document[] {
    return this.configs.filter((config) => config.kind === kind);
  }

  public fileOf(document: Document): ClusterFile {
    return this.filesByPath.get(document.file) as ClusterFile;
  }

  /** The files in a node's patches folder. `undefined` when it has one that is not in the input. */
  public patchFilesOf(node: Node): SourceFile[] | undefined {
    const folder = node.patchesFolder;
    if (!folder) {
      return [];
    }
    const wanted = posix.normalize(`${folder}/`);
    const found = node.host
      ? [...node.host.files].filter(([path]) => path.startsWith(wanted)).map(([, file]) => file)
      : this.loosePatches;
    return found.length > 0 || node.host?.record ? found : undefined;
  }

  private add(document: Document, file: ClusterFile, sharedSeen: Set<string>): void {
    if (!isConfig(document)) {
      if (document.kind !== '' && document.name !== undefined && file.role !== 'host') {
        this.objects.push(document);
      }
    } else if (
      !SHARED_KINDS.includes(document.kind) ||
      addIfNew(sharedSeen, JSON.stringify(document.raw))
    ) {
      this.configs.push(document);
      if (document.kind === 'InitConfiguration' || document.kind === 'JoinConfiguration') {
        this.nodes.push(new Node(document, file.host));
      }
    }
  }

  /** `kubeadm join` ignores one beside its own document, and a kubelet's own file serves one host. */
  private isClusterWide(kubeletConfig: Document): boolean {
    const { documents, host } = this.fileOf(kubeletConfig);
    const has = (kind: string): boolean => documents.some((other) => other.kind === kind);
    return (
      has('ClusterConfiguration') || has('InitConfiguration') || !(host || has('JoinConfiguration'))
    );
  }
}
