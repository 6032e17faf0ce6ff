import { NEWEST_MINOR, OLDEST_MINOR } from '../../core/minors';
import { etcdFlagsOf, flagsOf, FlagType, schemaOf } from '../../core/tables';
import { ClusterModel, Program } from '../model';
import { Value } from '../read';
import { Scope } from './check';
import { parsedFields } from './formats';

const ETCD_MINORS = [7, 6, 5, 4];

/** The releases whose tables to ask, newest first. A name keeps its type from one to the next. */
function minorsToAsk({ minors }: ClusterModel): number[] {
  return minors.length > 0 ? [...minors].reverse() : [OLDEST_MINOR, NEWEST_MINOR];
}

export function flagTypeOf(
  { name }: Program,
  flag: string,
  cluster: ClusterModel,
): FlagType | undefined {
  const tables = cluster.once(`flag tables of ${name}`, () =>
    name === 'etcd'
      ? ETCD_MINORS.map((minor) => etcdFlagsOf({ minor }))
      : minorsToAsk(cluster).map((minor) => flagsOf(name, minor)),
  );
  return tables.find((table) => table.get(flag))?.get(flag);
}

/** Checks the durations, quantities and times of a document whose fields the tables know. */
export function checkParsedFields(document: Value, scope: Scope): void {
  const [apiVersion, kind] = ['apiVersion', 'kind'].map((key) => document.get(key).string ?? '');
  const minor = minorsToAsk(scope.cluster).find((one) => schemaOf(apiVersion, kind, one));
  parsedFields(minor ? schemaOf(apiVersion, kind, minor) : undefined)(document, scope);
}
