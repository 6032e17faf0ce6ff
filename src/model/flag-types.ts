import { NEWEST_MINOR, OLDEST_MINOR } from '../upstream/minors';
import { FlagType } from '../upstream/table-data';
import { etcdFlagsOf, flagsOf } from '../upstream/tables';
import { ClusterModel, derived } from './cluster';
import { Program, ProgramName } from './program';

const ETCD_MINORS = [7, 6, 5, 4];

/** The releases whose tables to ask, newest first. A name keeps its type from one to the next. */
export function minorsToAsk({ minors }: ClusterModel): number[] {
  return minors.length > 0 ? [...minors].reverse() : [OLDEST_MINOR, NEWEST_MINOR];
}

const flagTables = derived((cluster, name: ProgramName) =>
  name === 'etcd'
    ? ETCD_MINORS.map((minor) => etcdFlagsOf({ minor }))
    : minorsToAsk(cluster).map((minor) => flagsOf(name, minor)),
);

export function flagTypeOf(
  { name }: Program,
  flag: string,
  cluster: ClusterModel,
): FlagType | undefined {
  return flagTables(cluster, name)
    .find((table) => table.get(flag))
    ?.get(flag);
}
