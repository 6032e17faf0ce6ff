import { readFileSync, statSync } from 'node:fs';
import { Construct } from 'constructs';
import type { Cluster } from '../../constructs/cluster/cluster';
import type { ClusterProps } from '../../constructs/cluster/props';
import type { KubeadmInit, KubeadmInitProps } from '../../constructs/kubeadm/init';
import type { KubeadmJoin, KubeadmJoinProps } from '../../constructs/kubeadm/join';
import { getOrAdd, unique } from '../../core/collections';
import { copy } from '../../core/data';
import { invalid, requireList } from '../../core/errors';
import { inspectEncoding } from '../../model/read/file-form';
import { SourceFile } from '../../model/read/source';
import { requireArgument, requireProps } from '../../synth/options/check';
import { importApp, ImportedApp, Target } from './app-model';
import { build } from './parts';

/** How existing files are read. */
export interface KubeadmImportOptions {
  /**
   * The full version, such as `1.36.7`. A JoinConfiguration does not state one.
   *
   * @default - the one in the files, or else a guess that the notes mention
   */
  readonly kubernetesVersion?: string;
}

/**
 * Existing kubeadm files and dumps, as constructs that write the same configuration again. It reads
 * what `cdk8s-kubeadm import` reads. Secrets become placeholders.
 */
export class KubeadmImport {
  /** Reads files, in any encoding. */
  public static fromFiles(paths: string[], options: KubeadmImportOptions = {}): KubeadmImport {
    const given = requireArgument('KubeadmImport', 'paths', { list: 'string' }, paths);
    requireList('KubeadmImport', 'paths', given, '["kubeadm.yaml"]');
    return new KubeadmImport(given.map(fileAt), options);
  }

  /** Reads the text of one file. */
  public static fromText(text: string, options: KubeadmImportOptions = {}): KubeadmImport {
    requireArgument('KubeadmImport', 'text', 'string', text);
    return new KubeadmImport([{ path: 'text', text }], options);
  }

  private readonly options: KubeadmImportOptions;
  private readonly apps = new Map<Target, ImportedApp>();

  private constructor(
    private readonly files: SourceFile[],
    options: KubeadmImportOptions,
  ) {
    this.options = requireProps('KubeadmImport', 'KubeadmImportOptions', options);
  }

  /** What was assumed or left behind for the props and constructs that were asked for so far. */
  public get notes(): string[] {
    const apps = this.apps.size > 0 ? [...this.apps.values()] : [this.read('app')];
    return unique(apps.flatMap(({ notes }) => notes));
  }

  /** The props that `toCluster` uses. */
  public get clusterProps(): ClusterProps {
    return this.propsOf('Cluster') as ClusterProps;
  }

  /** The props that `toInit` uses. */
  public get initProps(): KubeadmInitProps {
    return this.propsOf('KubeadmInit') as KubeadmInitProps;
  }

  /** The props that `toJoin` uses. */
  public get joinProps(): KubeadmJoinProps {
    return this.propsOf('KubeadmJoin') as KubeadmJoinProps;
  }

  /** The whole cluster, with its pools and patches. To change it, pass a changed `clusterProps`. */
  public toCluster(scope: Construct, id: string, props?: ClusterProps): Cluster {
    return this.add('Cluster', scope, id, props) as Cluster;
  }

  /** The file for `kubeadm init`, in a chart. To change it, pass a changed `initProps`. */
  public toInit(scope: Construct, id: string, props?: KubeadmInitProps): KubeadmInit {
    return this.add('KubeadmInit', scope, id, props) as KubeadmInit;
  }

  /** The one JoinConfiguration, in a chart. To change it, pass a changed `joinProps`. */
  public toJoin(scope: Construct, id: string, props?: KubeadmJoinProps): KubeadmJoin {
    return this.add('KubeadmJoin', scope, id, props) as KubeadmJoin;
  }

  private propsOf(target: Target): object {
    return copy(this.appOf(target).parts[0].props);
  }

  private add(target: Target, scope: Construct, id: string, props?: object): Construct {
    const [part] = this.appOf(target).parts;
    return build(scope, { ...part, id, props: props ?? copy(part.props) });
  }

  private appOf(target: Target): ImportedApp {
    return getOrAdd(this.apps, target, () => this.read(target));
  }

  private read(target: Target): ImportedApp {
    return importApp(this.files, target, this.options);
  }
}

function fileAt(path: string): SourceFile {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw invalid('KubeadmImport', 'a path', path, 'There is no such file.');
  }
  return inspectEncoding(path.replaceAll('\\', '/'), readFileSync(path));
}
