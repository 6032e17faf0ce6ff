import { Finding } from '../core/finding';
import { SourceGroup } from '../model/read/source';
import { RULES } from './catalog';
import { runRules } from './engine';

/** Runs every rule over each cluster, and leaves out what its `cluster.json` waives. */
export function checkClusters(groups: Iterable<SourceGroup>): Finding[] {
  return runRules(RULES, groups).findings;
}
