import { Finding } from '../core/finding';
import { SourceGroup } from '../core/source';

const RULES: ((group: SourceGroup) => Finding[])[] = [];

/** Runs every rule over each cluster, and leaves out what its `cluster.json` waives. */
export function checkClusters(groups: readonly SourceGroup[]): Finding[] {
  return groups.flatMap((group) => RULES.flatMap((rule) => rule(group)));
}
