import { posix } from 'node:path';
import { getOrAdd, groupBy } from '../../core/collections';
import { Progress } from '../../core/progress';
import { PlainFile } from '../../model/load/inputs';
import { extract } from '../../model/read/forms/extract';
import { SourceGroup } from '../../model/read/source';
import { FileGroup, fileGroupsOf, machineGroupsOf, Remarks } from './file-groups';
import { unreadIn } from './unread';

/** The files of one cluster. The first group has its ClusterConfiguration, if there is one. */
type ClusterFiles = FileGroup[];

/** A cluster has at most one of each of these. */
const SINGLE_KINDS = ['InitConfiguration', 'KubeletConfiguration', 'KubeProxyConfiguration'];

/**
 * Sorts loose files into clusters. Each ClusterConfiguration starts one, and another file joins it
 * only when nothing else could be meant. What stays in doubt is checked alone, and that is said.
 */
export function groupPlainFiles(
  files: readonly PlainFile[],
  progress: Progress,
): Remarks & { groups: SourceGroup[] } {
  const { embedded, unread } = extract(files.map(({ source }) => source));
  const remarks: Remarks = { unread, others: [] };
  const holders = new Set(embedded.flatMap((each) => each.files));
  for (const { source } of files.filter((file) => holders.has(file.source))) {
    unreadIn(source, true).forEach((each) => unread.push(each));
  }
  const named = new Set(files.filter(({ isNamed }) => isNamed).map(({ source }) => source));
  const loose = files.filter(({ source }) => !holders.has(source));
  const plain = fileGroupsOf(loose, remarks, progress);
  const userData = embedded.filter(({ isMachine }) => isMachine);
  const machines = machineGroupsOf(userData, plain, (file) => named.has(file), remarks);
  // The objects of Cluster API and kind say by themselves what belongs to them.
  const whole = embedded.filter(({ isMachine }) => !isMachine);
  const groups = intoClusters([...plain, ...machines], whole.length > 0, remarks);
  return { ...remarks, groups: [...groups, ...whole] };
}

function intoClusters(
  groups: FileGroup[],
  hasOtherClusters: boolean,
  remarks: Remarks,
): SourceGroup[] {
  const index = new ClusterIndex();
  const clusters: ClusterFiles[] = [];
  const start = (...cluster: ClusterFiles): ClusterFiles => {
    clusters.push(cluster);
    return cluster;
  };

  // A joining control plane often carries a copy of the ClusterConfiguration.
  const isCopy = (group: FileGroup): boolean =>
    group.has('JoinConfiguration') && !group.has('InitConfiguration');
  const withCluster = groups.filter((group) => group.has('ClusterConfiguration'));
  withCluster.filter((group) => !isCopy(group)).forEach((group) => index.add(start(group)));
  for (const group of withCluster.filter(isCopy)) {
    const [cluster, ...others] =
      group.apiHosts.length > 0 ? index.nearest(group, group.apiHosts[0]) : [];
    if (cluster && others.length === 0) {
      cluster.push(group);
    } else {
      index.add(start(group));
    }
  }

  const loose = groups.filter((group) => !group.has('ClusterConfiguration'));
  const claims = groupBy(loose.flatMap(claimsOf), String);
  const ungrouped = new Map<string, ClusterFiles>();
  // An Init comes first, since its address and token tell whose a Join is.
  loose.sort((a, b) => Number(b.has('InitConfiguration')) - Number(a.has('InitConfiguration')));
  for (const group of loose) {
    const hasRival = claimsOf(group).some((claim) => claims.get(claim)?.length !== 1);
    const cluster = hasRival ? undefined : clusterOf(group, index);
    if (cluster) {
      cluster.push(group);
      index.addNames(cluster, group);
    } else if (withCluster.length === 0 && !hasRival) {
      // With no cluster in sight, the files of a folder still go together: nodes by their endpoint.
      const key = `${group.folder} ${group.has('JoinConfiguration') ? group.apiHosts[0] : ''}`;
      getOrAdd(ungrouped, key, () => start()).push(group);
    } else {
      start(group);
    }
  }

  for (const [first] of clusters.filter(([group]) => !group.has('ClusterConfiguration'))) {
    const why =
      withCluster.length > 0 || hasOtherClusters
        ? 'No one cluster in the input is clearly its own'
        : 'No ClusterConfiguration is in the input';
    remarks.others.push({ file: first.path, message: `${why}, so it was not compared with one.` });
  }
  return clusters.map((cluster) => ({
    folder: cluster[0].folder,
    files: cluster.flatMap((group) => group.files),
  }));
}

/** The single kinds that it has, each with its folder. Groups that share one are of different clusters. */
function claimsOf(group: FileGroup): string[] {
  const kinds = group.has('JoinConfiguration') ? [] : SINGLE_KINDS;
  return kinds.filter((kind) => group.has(kind)).map((kind) => `${kind} ${group.folder}`);
}

function clusterOf(group: FileGroup, index: ClusterIndex): ClusterFiles | undefined {
  const only = (clusters: readonly ClusterFiles[]): ClusterFiles | undefined =>
    clusters.length === 1 ? clusters[0] : undefined;
  if (group.has('JoinConfiguration')) {
    for (const name of [...group.apiHosts, ...group.tokens]) {
      const named = index.nearest(group, name);
      if (named.length > 0) {
        return only(named);
      }
    }
  }
  const cluster = only(index.nearest(group));
  if (!cluster) {
    return undefined;
  }
  const [anchor] = cluster;
  const isBelow = !posix.relative(anchor.folder, group.folder).startsWith('..');
  const isClose = isBelow || group.configs.length === 0 || (group.isNamed && anchor.isNamed);
  const conflicts = group.has('JoinConfiguration')
    ? group.apiHosts.length > 0 && cluster.some(({ apiHosts }) => apiHosts.length > 0)
    : SINGLE_KINDS.some((kind) => group.has(kind) && cluster.some((other) => other.has(kind)));
  return isClose && !conflicts ? cluster : undefined;
}

/** Finds the clusters in the nearest folder that has any, in time that does not grow with their number. */
class ClusterIndex {
  private readonly clusters = new Map<string, ClusterFiles[]>();

  public add(cluster: ClusterFiles): void {
    this.put(cluster, '');
    this.addNames(cluster, cluster[0]);
  }

  /** Makes a cluster findable by the API hosts and tokens that one of its groups states. */
  public addNames(cluster: ClusterFiles, group: FileGroup): void {
    if (group === cluster[0] || group.has('InitConfiguration')) {
      [...group.apiHosts, ...group.tokens].forEach((name) => this.put(cluster, name));
    }
  }

  /** Of all clusters, or of those with that API host or token. */
  public nearest(group: FileGroup, name: string = ''): readonly ClusterFiles[] {
    const keys = foldersAbove(group).map((folder) => `${folder}\0${name}`);
    return this.clusters.get(keys.find((key) => this.clusters.has(key)) ?? '') ?? [];
  }

  private put(cluster: ClusterFiles, name: string): void {
    for (const folder of foldersAbove(cluster[0])) {
      const clusters = getOrAdd(this.clusters, `${folder}\0${name}`, () => []);
      if (clusters.at(-1) !== cluster) {
        clusters.push(cluster);
      }
    }
  }
}

/** From the group's own folder outwards, ending with one that stands for everywhere. */
function foldersAbove({ folder }: FileGroup): string[] {
  const parts = folder.split('/');
  return [...parts.map((_, index) => parts.slice(0, parts.length - index).join('/')), '*'];
}
