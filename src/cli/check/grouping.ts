import { posix } from 'node:path';
import { SourceGroup } from '../../core/source';
import { Unchecked } from '../../rules/engine';
import { PlainFile } from './inputs';
import { Unit, unitsOf } from './units';

/** The files of one cluster. The first unit has its ClusterConfiguration, if there is one. */
type Group = Unit[];

/** A cluster has at most one of each of these. */
const SINGLE_KINDS = ['InitConfiguration', 'KubeletConfiguration', 'KubeProxyConfiguration'];

/**
 * Sorts loose files into clusters. Each ClusterConfiguration starts one, and another file joins it
 * only when nothing else could be meant. What stays in doubt is checked alone, and that is said.
 */
export function groupPlainFiles(files: readonly PlainFile[]): {
  groups: SourceGroup[];
  unchecked: Unchecked[];
} {
  const unchecked: Unchecked[] = [];
  const units = unitsOf(files, unchecked);
  const index = new ClusterIndex();
  const groups: Group[] = [];
  const start = (unit: Unit): Group => groups[groups.push([unit]) - 1];

  // A joining control plane often carries a copy of the ClusterConfiguration.
  const isCopy = (unit: Unit): boolean =>
    unit.has('JoinConfiguration') && !unit.has('InitConfiguration');
  const withCluster = units.filter((unit) => unit.has('ClusterConfiguration'));
  withCluster.filter((unit) => !isCopy(unit)).forEach((unit) => index.add(start(unit)));
  for (const unit of withCluster.filter(isCopy)) {
    const [group, ...others] =
      unit.apiHosts.length > 0 ? index.nearest(unit, unit.apiHosts[0]) : [];
    void (group && others.length === 0 ? group.push(unit) : index.add(start(unit)));
  }

  const loose = units.filter((unit) => !unit.has('ClusterConfiguration'));
  const rivals = countRivals(loose);
  const strays = new Map<string, Group>();
  // An Init comes first, since its address and token tell whose a Join is.
  for (const unit of loose.sort(
    (a, b) => +b.has('InitConfiguration') - +a.has('InitConfiguration'),
  )) {
    const hasRival = SINGLE_KINDS.some(
      (kind) =>
        unit.has(kind) &&
        !unit.has('JoinConfiguration') &&
        Number(rivals.get(`${kind} ${unit.folder}`)) > 1,
    );
    const group = hasRival ? undefined : clusterOf(unit, index);
    if (group) {
      group.push(unit);
      index.addNames(group, unit);
    } else if (withCluster.length === 0 && !hasRival) {
      // With no cluster in sight, the files of a folder still go together: nodes by their endpoint.
      const key = `${unit.folder} ${unit.has('JoinConfiguration') ? unit.apiHosts[0] : ''}`;
      void (strays.get(key)?.push(unit) ?? strays.set(key, start(unit)));
    } else {
      start(unit);
    }
  }

  for (const [first] of groups.filter(([unit]) => !unit.has('ClusterConfiguration'))) {
    const why =
      withCluster.length > 0
        ? 'No one cluster in the input is clearly its own'
        : 'No ClusterConfiguration is in the input';
    unchecked.push({ file: first.path, message: `${why}, so it was not compared with one.` });
  }
  const sourceGroups = groups.map((group) => ({
    folder: group[0].folder,
    files: group.flatMap((unit) => unit.files),
  }));
  return { groups: sourceGroups, unchecked };
}

function countRivals(units: readonly Unit[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const unit of units.filter((each) => !each.has('JoinConfiguration'))) {
    for (const key of SINGLE_KINDS.filter((kind) => unit.has(kind)).map(
      (kind) => `${kind} ${unit.folder}`,
    )) {
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
  }
  return counts;
}

function clusterOf(unit: Unit, index: ClusterIndex): Group | undefined {
  const only = (groups: readonly Group[]): Group | undefined =>
    groups.length === 1 ? groups[0] : undefined;
  if (unit.has('JoinConfiguration')) {
    for (const name of [...unit.apiHosts, ...unit.tokens]) {
      const named = index.nearest(unit, name);
      if (named.length > 0) {
        return only(named);
      }
    }
  }
  const group = only(index.nearest(unit));
  if (!group) {
    return undefined;
  }
  const [anchor] = group;
  const isBelow = !posix.relative(anchor.folder, unit.folder).startsWith('..');
  const isClose = isBelow || unit.configs.length === 0 || (unit.isNamed && anchor.isNamed);
  const conflicts = unit.has('JoinConfiguration')
    ? unit.apiHosts.length > 0 && group.some(({ apiHosts }) => apiHosts.length > 0)
    : SINGLE_KINDS.some((kind) => unit.has(kind) && group.some((other) => other.has(kind)));
  return isClose && !conflicts ? group : undefined;
}

/** Finds the clusters in the nearest folder that has any, in time that does not grow with their number. */
class ClusterIndex {
  private readonly groups = new Map<string, Group[]>();

  public add(group: Group): void {
    this.put(group, '');
    this.addNames(group, group[0]);
  }

  /** Makes a cluster findable by the API hosts and tokens that one of its units states. */
  public addNames(group: Group, unit: Unit): void {
    if (unit === group[0] || unit.has('InitConfiguration')) {
      [...unit.apiHosts, ...unit.tokens].forEach((name) => this.put(group, name));
    }
  }

  /** Of all clusters, or of those with that API host or token. */
  public nearest(unit: Unit, name: string = ''): readonly Group[] {
    const keys = foldersAbove(unit).map((folder) => `${folder}\0${name}`);
    return this.groups.get(keys.find((key) => this.groups.has(key)) ?? '') ?? [];
  }

  private put(group: Group, name: string): void {
    for (const folder of foldersAbove(group[0])) {
      const groups = this.groups.get(`${folder}\0${name}`) ?? [];
      this.groups.set(`${folder}\0${name}`, groups);
      if (groups.at(-1) !== group) {
        groups.push(group);
      }
    }
  }
}

/** From the unit's own folder outwards, ending with one that stands for everywhere. */
function foldersAbove({ folder }: Unit): string[] {
  const parts = folder.split('/');
  return [...parts.map((_, index) => parts.slice(0, parts.length - index).join('/')), '*'];
}
