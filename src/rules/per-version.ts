// Judges a setting by each minor that the files may be for, since they need not state a version.
import { ClusterModel } from '../model/cluster';
import { Value } from '../model/read/value';
import { NEWEST_MINOR, OLDEST_MINOR } from '../upstream/minors';
import { Table } from '../upstream/tables';
import { Report } from './rule';

/** What is wrong with something in one minor. */
export interface Verdict {
  readonly message: string;
  readonly remedy?: string;
  /** Set when a partial table cannot prove it. */
  readonly unsure?: boolean;
}

/** The minors to judge by: the stated one, or all that the files could be for. */
export function minorsOf(cluster: ClusterModel): number[] {
  return cluster.minor === undefined ? cluster.minors : [cluster.minor];
}

/** Reports an error for what no possible minor takes, and a warning for what is in doubt. */
export function reportPerVersion(
  cluster: ClusterModel,
  report: Report,
  at: Value,
  verdictFor: (minor: number) => Verdict | undefined,
  minors: number[] = minorsOf(cluster),
): void {
  const newest = minors.length > 0 ? verdictFor(minors[minors.length - 1]) : undefined;
  if (!newest) {
    return;
  }
  const verdicts = [...minors.slice(0, -1).map(verdictFor), newest];
  const sure = verdicts.filter((verdict) => verdict && !verdict.unsure).at(-1);
  const { message, remedy } = sure ?? newest;
  if (sure && verdicts.every(Boolean)) {
    report(at, message, { remedy });
  } else if (sure) {
    const doubt = 'No version is stated, and an older one takes it.';
    report(at, `${message} ${doubt}`, { remedy, severity: 'warning' });
  } else if ((cluster.minor ?? 0) > NEWEST_MINOR) {
    cluster.unchecked.add(`${at.field} has a name that is newer than the tables, or wrong.`);
  } else {
    const doubt = 'The table for that version is partial, so it may be right.';
    report(at, `${message} ${doubt}`, { remedy, severity: 'warning' });
  }
}

/** Why a table lacks a name, as the end of a sentence, and whether that is proven. */
export function explainMissingName(
  table: Table<unknown>,
  name: string,
  options: { readonly major?: number; readonly longGone?: boolean } = {},
): { readonly why: string; readonly unsure: boolean } {
  const { major = 1, longGone = false } = options;
  const [removed, added] = [table.removedIn(name), table.addedIn(name)];
  if (added !== undefined) {
    return { why: `: it comes with ${major}.${added}`, unsure: !table.complete };
  }
  if (removed !== undefined) {
    return { why: `: it was removed in ${major}.${removed}`, unsure: false };
  }
  return longGone
    ? { why: `: it was removed before 1.${OLDEST_MINOR}`, unsure: false }
    : { why: '', unsure: !table.complete };
}
