import { getOrAdd, groupBy, unique } from '../core/collections';
import { findPrograms } from './find-programs';
import { findHosts, Host } from './host';
import { ParsedCluster } from './parsed-cluster';
import { Program, ProgramName } from './program';
import { Value } from './read/value';
import { HostRole } from './record';

/** What one cluster's files come to: its documents, the programs that they start, and its hosts. */
export class ClusterModel extends ParsedCluster {
  public readonly programs: Program[] = findPrograms(this);
  /** What the rules could not check, each as a sentence. */
  public readonly unchecked = new Set<string>();
  private readonly programsByName = groupBy(this.programs, ({ name }) => name);
  private readonly configsByName = new Map<ProgramName, Value[]>();
  private hostsByName?: Map<string, Host>;

  /** Only the library's output has any: other files do not say which machines there are. */
  public get hosts(): ReadonlyMap<string, Host> {
    return (this.hostsByName ??= new Map(
      findHosts(this, this.programs).map((host) => [host.name, host]),
    ));
  }

  public hostsWithRole(role: HostRole): Host[] {
    return [...this.hosts.values()].filter((host) => host.role === role);
  }

  /** `unmanaged`: something else runs it. `none`: the files describe neither a control plane nor a member. */
  public get etcdTopology(): 'stacked' | 'external' | 'unmanaged' | 'none' {
    if (this.hostsWithRole('etcd').length > 0) {
      return 'external';
    }
    if (!this.clusterConfig) {
      return 'none';
    }
    return this.hasStackedEtcd ? 'stacked' : 'unmanaged';
  }

  /** The hosts that run etcd. */
  public get members(): Host[] {
    return this.hostsWithRole(this.etcdTopology === 'stacked' ? 'control-plane' : 'etcd');
  }

  public programsNamed(name: ProgramName): Program[] {
    return this.programsByName.get(name) ?? [];
  }

  /** The distinct config files of a program, after patches: few, however many nodes there are. */
  public configsFor(name: ProgramName): Value[] {
    return getOrAdd(this.configsByName, name, () =>
      unique(this.programsNamed(name).flatMap(({ config }) => config ?? [])),
    );
  }
}

/** Memoizes what is worked out from a cluster, so that all who ask for it share one result. */
export function derived<T, Keys extends string[]>(
  derive: (cluster: ClusterModel, ...keys: Keys) => T,
): (cluster: ClusterModel, ...keys: Keys) => T {
  const results = new WeakMap<ClusterModel, Map<string, T>>();
  return (cluster, ...keys) => {
    const byKeys = getOrAdd(results, cluster, () => new Map<string, T>());
    return getOrAdd(byKeys, keys.join(' '), () => derive(cluster, ...keys));
  };
}
