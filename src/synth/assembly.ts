import { Chart } from 'cdk8s';
import { errorAt, ErrorContext, invalid } from '../core/errors';
import { Waiver } from '../core/finding';
import { requireFolderName } from '../core/paths';
import { someOf } from '../core/wording';
import { ClusterModel } from '../model/cluster';
import { HelmDownload, HelmRelease } from '../model/helm';
import { SECRET } from '../model/placeholder';
import { SourceFile } from '../model/read/source';
import { ClusterRecord, HostRole, ImageRecord } from '../model/record';
import { mirrored } from '../upstream/images';
import { ConfigDocument } from './document';
import { Content } from './host/file';
import { DeclaredHost } from './host/host';
import { HostOptions } from './host/options';

/** A port that must be open, for the cluster's README. */
export interface Port {
  /** Such as `6443/tcp` or `30000-32767/tcp`. */
  readonly port: string;
  readonly on: string;
  readonly from: string;
  readonly purpose: string;
}

/** Something that a person must do or know, for the cluster's README. */
export interface Instruction {
  readonly stage: 'before-boot' | 'after-boot';
  /** Markdown. Pass users' text through `markdownText` or `markdownCode`. */
  readonly text: string;
  /** Shell commands, run in the folder that holds `dist`. */
  readonly commands?: string[];
}

/** A Helm release that the init node installs. */
export interface AddOn {
  readonly release: HelmRelease;
  readonly values: ConfigDocument;
  readonly isPodNetwork?: boolean;
  /** For its Application, as Argo CD takes them. */
  readonly ignoreDifferences?: object[];
}

type Facts = Omit<
  ClusterRecord,
  'formatVersion' | 'name' | 'waivers' | 'certificates' | 'values' | 'hosts' | 'helmReleases'
>;

/** Collects everything that goes into `dist/<cluster>`. */
export class ClusterAssembly {
  public readonly name: string;
  public readonly hosts = new Map<string, DeclaredHost>();
  /** Files outside `hosts` and `manifests`, by their path in the cluster's folder. */
  public readonly files = new Map<string, () => Content>();
  public readonly waivers: Waiver[] = [];
  public readonly helmReleases: HelmRelease[] = [];
  public readonly addOns: AddOn[] = [];
  public helmDownload?: HelmDownload;
  /** What the init node applies once it has installed Argo CD. */
  public handover?: () => object[];
  /** Gives the Application of an add-on, in a cluster that has one of its own. */
  public applicationOf?: (addOn: AddOn) => object;
  /** What each value that only the user has is for, by name. */
  public readonly values: Record<string, string> = {};
  /** Secret objects with placeholders, which the init node applies. */
  public readonly bootstrapSecrets: { metadata: { name: string } }[] = [];
  public readonly ports: Port[] = [];
  public readonly instructions: Instruction[] = [];
  /** Images that no rendered pod names, such as those of a Helm chart. */
  public readonly images: string[] = [];
  /** Where each image in a mirror comes from. */
  public readonly imageSources = new Map<string, string>();
  public facts: Facts = {};
  /** The host that applies the manifests, until the cluster is marked initialized. */
  public initNode?: DeclaredHost;

  /** False in a chart whose nodes join a cluster that is described elsewhere. */
  public hasClusterConfiguration = false;
  /** Whether the library decides about kube-proxy here, so that kubeadm must keep off it. */
  public ownsKubeProxy = false;
  /** What a `Cluster` says of its finished files. */
  public summarize?: (
    finished: ClusterModel,
    files: readonly SourceFile[],
  ) => { images: ImageRecord[]; readme: string };
  private readonly hostListeners: ((host: DeclaredHost) => void)[] = [];

  constructor(
    public readonly chart: Chart,
    /** True for a `Cluster`. Any other chart keeps its API objects in its own file. */
    public readonly ownsManifests: boolean,
  ) {
    this.name = requireFolderName(chart, 'the id', chart.node.id);
  }

  /** The host of this name, which need not have been declared yet. */
  public host(place: ErrorContext, name: string): DeclaredHost {
    // Names that differ only in case would share a folder on macOS and Windows.
    const key = requireFolderName(place, 'name', name).toLowerCase();
    const host = this.hosts.get(key) ?? new DeclaredHost(name, place);
    this.hosts.set(key, host);
    return host;
  }

  /** The error for a name that no node, pool or etcd member has. */
  public unknownHost(place: ErrorContext, name: string): Error {
    const known = [...this.hosts.values()].filter(({ role }) => role).map((host) => host.name);
    return invalid(place, 'the host', name, `Use one of: ${someOf(known, 20)}.`);
  }

  /** Says what a host is. Only one construct may do so. */
  public declareHost(
    place: ErrorContext,
    name: string,
    role: HostRole,
    addresses: string[],
    options?: HostOptions,
  ): DeclaredHost {
    const host = this.host(place, name);
    if (host.role !== undefined) {
      const remedy = `"${host.name}" is already the name of a host (${host.role}). Give each node, pool and etcd member its own.`;
      throw invalid(place, 'name', name, remedy);
    }
    if (options !== undefined && !this.ownsManifests) {
      throw errorAt(
        place,
        `only a Cluster prepares its hosts, so the host options of "${name}" would do nothing. Remove them.`,
      );
    }
    host.role = role;
    host.options = options;
    host.addresses = addresses;
    this.hostListeners.forEach((listener) => listener(host));
    return host;
  }

  /** Calls back for every declared host, now and when more are declared. */
  public onEveryHost(listener: (host: DeclaredHost) => void): void {
    this.hostListeners.push(listener);
    for (const host of this.hosts.values()) {
      if (host.role !== undefined) {
        listener(host);
      }
    }
  }

  public addFile(place: ErrorContext, path: string, content: () => Content): void {
    if (this.files.has(path)) {
      throw errorAt(place, `${this.name}/${path} is already written. Remove one of the two.`);
    }
    this.files.set(path, content);
  }

  /** The name of an image in the mirror. The cluster's list of images gets its source. */
  public mirrored(image: string, mirror: string | undefined): string {
    const target = mirrored(image, mirror);
    this.imageSources.set(target, image);
    return target;
  }

  /** Asks the user for a value in the secrets file, and gives its placeholder. */
  public requestValue(name: string, purpose: string): string {
    this.values[name] = purpose;
    return SECRET.value(name);
  }

  public addFacts(facts: Facts): void {
    this.facts = { ...this.facts, ...facts };
  }

  public waive(place: ErrorContext, { rule, reason, field }: Waiver): void {
    if (typeof reason !== 'string' || reason.trim() === '') {
      throw invalid(place, `the reason for waiving ${rule}`, reason, 'Say why it does not apply.');
    }
    if (field?.trim() === '') {
      const remedy = 'Name the field that the finding shows, or leave it out to waive every field.';
      throw invalid(place, `the field for waiving ${rule}`, field, remedy);
    }
    this.waivers.push({ rule, reason, ...(field && { field }) });
  }
}
