import { ClusterModel, derived } from '../../model/cluster';
import { Program, ProgramName } from '../../model/program';
import { Value } from '../../model/read/value';
import { NEWEST_MINOR, OLDEST_MINOR } from '../../upstream/minors';
import { FlagType } from '../../upstream/table-data';
import { etcdFlagsOf, flagsOf, schemaOf } from '../../upstream/tables';
import { CheckContext } from './check';
import { parsedFields } from './formats';

const ETCD_MINORS = [7, 6, 5, 4];

/** The releases whose tables to ask, newest first. A name keeps its type from one to the next. */
function minorsToAsk({ minors }: ClusterModel): number[] {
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

/** Checks the durations, quantities and times of a document whose fields the tables know. */
export function checkParsedFields(document: Value, scope: CheckContext): void {
  const [apiVersion, kind] = ['apiVersion', 'kind'].map((key) => document.get(key).string ?? '');
  const minor = minorsToAsk(scope.cluster).find((one) => schemaOf(apiVersion, kind, one));
  parsedFields(minor ? schemaOf(apiVersion, kind, minor) : undefined)(document, scope);
}
