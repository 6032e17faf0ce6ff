import { App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { errorAt, invalid, Place } from '../core/errors';
import { Waiver } from '../core/finding';
import { requireFolderName } from '../core/paths';
import { CertificateRequest, ClusterRecord, HostRole } from '../core/record';
import { SourceFile } from '../core/source';
import { Content, Host } from './host';
import { hookIntoSynth } from './synth';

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

type Facts = Omit<
  ClusterRecord,
  'formatVersion' | 'name' | 'waivers' | 'certificates' | 'values' | 'hosts'
>;

const bundlesByChart = new WeakMap<Construct, Bundle>();
const bundlesByApp = new WeakMap<App, Map<string, Bundle>>();

/** Collects everything that goes into `dist/<cluster>`. */
export class Bundle {
  /** The bundle of the enclosing cluster or, outside one, of the enclosing chart. */
  public static of(scope: Construct): Bundle {
    const scopes = scope.node.scopes;
    const cluster = scopes.map((each) => bundlesByChart.get(each)).find((b) => b?.ownsManifests);
    const chart = scopes.reverse().find(Chart.isChart);
    if (!chart) {
      throw errorAt(scope, 'this construct is outside any chart. Put it in a Chart or a Cluster.');
    }
    return cluster ?? bundlesByChart.get(chart) ?? new Bundle(chart, false);
  }

  public readonly name: string;
  public readonly hosts = new Map<string, Host>();
  /** Files outside `hosts` and `manifests`, by their path in the cluster's folder. */
  public readonly files = new Map<string, () => Content>();
  public readonly waivers: Waiver[] = [];
  public readonly certificates: Record<string, CertificateRequest> = {};
  /** What each value that only the user has is for, by name. */
  public readonly values: Record<string, string> = {};
  /** Secret objects with placeholders, which the first control plane applies. */
  public readonly bootstrapSecrets: { metadata: { name: string } }[] = [];
  public readonly ports: Port[] = [];
  public readonly instructions: Instruction[] = [];
  /** Images that no rendered pod names, such as those of a Helm chart. */
  public readonly images: string[] = [];
  public facts: Facts = {};
  /** The host that applies the manifests, until the cluster is marked initialized. */
  public founder?: Host;
  public writesCloudInit = true;
  /** Whether the library decides about kube-proxy here, so that kubeadm must keep off it. */
  public ownsKubeProxy = false;
  public readme?: (files: readonly SourceFile[]) => string;
  private readonly hostListeners: ((host: Host) => void)[] = [];

  constructor(
    public readonly chart: Chart,
    /** True for a `Cluster`. Any other chart keeps its API objects in its own file. */
    public readonly ownsManifests: boolean,
  ) {
    this.name = requireFolderName(chart, 'the id', chart.node.id);
    bundlesByChart.set(chart, this);
    const siblings = bundlesOf(App.of(chart));
    const twin = siblings.get(this.name.toLowerCase());
    if (twin) {
      const remedy = `${twin.chart.node.path} already writes that folder. Give each its own id.`;
      throw invalid(chart, 'the id', this.name, remedy);
    }
    siblings.set(this.name.toLowerCase(), this);
  }

  /** The host of this name, which need not have been declared yet. */
  public host(place: Place, name: string): Host {
    // Names that differ only in case would share a folder on macOS and Windows.
    const key = requireFolderName(place, 'name', name).toLowerCase();
    const host = this.hosts.get(key) ?? new Host(name, place);
    this.hosts.set(key, host);
    return host;
  }

  /** Says what a host is. Only one construct may do so. */
  public declareHost(
    place: Place,
    name: string,
    role: HostRole,
    addresses: string[],
    kubeletConfig?: Host['kubeletConfig'],
  ): Host {
    const host = this.host(place, name);
    if (host.role !== undefined) {
      const remedy = `"${host.name}" is already the name of a host (${host.role}). Give each node, pool and etcd member its own.`;
      throw invalid(place, 'name', name, remedy);
    }
    host.role = role;
    host.addresses = addresses;
    host.kubeletConfig = kubeletConfig;
    this.hostListeners.forEach((listener) => listener(host));
    return host;
  }

  /** Calls back for every declared host, now and when more are declared. */
  public onEveryHost(listener: (host: Host) => void): void {
    this.hostListeners.push(listener);
    for (const host of this.hosts.values()) {
      if (host.role !== undefined) {
        listener(host);
      }
    }
  }

  public addFile(place: Place, path: string, content: () => Content): void {
    if (this.files.has(path)) {
      throw errorAt(place, `${this.name}/${path} is already written. Remove one of the two.`);
    }
    this.files.set(path, content);
  }

  public addFacts(facts: Facts): void {
    this.facts = { ...this.facts, ...facts };
  }

  public waive(place: Place, { rule, reason }: Waiver): void {
    if (typeof reason !== 'string' || reason.trim() === '') {
      throw invalid(place, `the reason for waiving ${rule}`, reason, 'Say why it does not apply.');
    }
    this.waivers.push({ rule, reason });
  }
}

function bundlesOf(app: App): Map<string, Bundle> {
  const known = bundlesByApp.get(app);
  if (known) {
    return known;
  }
  const bundles = new Map<string, Bundle>();
  bundlesByApp.set(app, bundles);
  hookIntoSynth(app, () => [...bundles.values()]);
  return bundles;
}
