import { join } from 'node:path';
import { getOrAdd, unique } from '../../core/collections';
import { InputError } from '../../core/errors';
import { NO_PROGRESS, Progress } from '../../core/progress';
import { listed } from '../../core/wording';
import { chartFile, README_FILE } from '../../model/layout';
import { ClusterFolder, requireClusters } from '../../model/load/cluster-folder';
import { FileSet, sourceOf } from '../../model/load/file-set';
import { documentsOf } from '../../model/read/file';
import { planCluster } from './cluster';
import { ClusterPlan, emptyPlan } from './cluster-plan';
import { fileChanges } from './compare/files';
import { masked } from './compare/mask';
import { compareObjects } from './compare/objects';

export interface FleetOptions {
  readonly secrets?: string;
  readonly replace?: string[];
  readonly settle: number;
  readonly applyFirst?: boolean;
}

/** A dist tree or one cluster's folder. */
interface Tree {
  readonly files: FileSet;
  readonly clusters: Map<string, ClusterFolder>;
  readonly isFleet: boolean;
}

function treeOf(files: FileSet, found: ClusterFolder[]): Tree {
  const clusters = new Map(found.map((each) => [each.folder || each.record.name, each]));
  return { files, clusters, isFleet: found[0]?.folder !== '' };
}

/** A plan for each cluster of either tree, and one for the files beside them if any differ. */
export function planFleet(
  oldFiles: FileSet,
  newFiles: FileSet,
  options: FleetOptions,
  progress: Progress = NO_PROGRESS,
): ClusterPlan[] {
  // Before its first commit, dist holds nothing.
  const isEmpty = oldFiles.entries('').length === 0;
  const before = treeOf(oldFiles, isEmpty ? [] : requireClusters(oldFiles));
  const after = treeOf(newFiles, requireClusters(newFiles));
  const pairs = pairNames(before, after);
  const isFleet = pairs.length > 1;
  const replaced = replacedHosts(options.replace ?? [], before, after, pairs);

  const plans = Array.from(progress('Planning clusters', pairs), ([oldName, name]) => {
    const [old, wanted] = [before.clusters.get(oldName), after.clusters.get(name)];
    if (!old || !wanted) {
      return wanted ? addedCluster(name, wanted) : removedCluster(name);
    }
    const { secrets, settle, applyFirst = false } = options;
    return planCluster(
      old,
      wanted,
      {
        secrets:
          secrets && isFleet ? join(secrets, `${name}.yaml`) : (secrets ?? `${name}.secrets.yaml`),
        replace: replaced.get(name) ?? new Set(),
        settleSeconds: settle,
        applyFirst,
      },
      isFleet ? NO_PROGRESS : progress,
    );
  });
  const outside = before.isFleet && after.isFleet ? outsideClusters(before, after) : [];
  return [...plans, ...outside].map((plan) => ({ ...plan, changes: plan.changes.map(masked) }));
}

/** A folder that is named on its own is the only cluster of the plan. */
function pairNames(before: Tree, after: Tree): [string, string][] {
  const [oldNames, newNames] = [before, after].map(({ clusters }) => [...clusters.keys()]);
  if (!before.isFleet && !after.isFleet) {
    return [[oldNames[0], newNames[0]]];
  }
  const alone = before.isFleet ? newNames : oldNames;
  const names = before.isFleet && after.isFleet ? unique([...newNames, ...oldNames]).sort() : alone;
  return names.map((name) => [name, name]);
}

function replacedHosts(
  hosts: readonly string[],
  before: Tree,
  after: Tree,
  pairs: [string, string][],
): Map<string, Set<string>> {
  const replaced = new Map<string, Set<string>>();
  const has = (tree: Tree, cluster: string, host: string): boolean =>
    ['control-plane', 'worker', 'etcd'].includes(
      tree.clusters.get(cluster)?.record.hosts[host]?.role ?? '',
    );
  for (const host of hosts) {
    const names = pairs
      .filter(([oldName, name]) => has(before, oldName, host) && has(after, name, host))
      .map(([, name]) => name);
    if (names.length !== 1) {
      const problem =
        names.length === 0
          ? 'no cluster has it before and after. Name a control plane, a worker or an etcd member'
          : `${listed(names)} each have one. Plan one cluster's folder`;
      throw new InputError(`--replace cannot be ${JSON.stringify(host)}: ${problem}.`);
    }
    getOrAdd(replaced, names[0], () => new Set()).add(host);
  }
  return replaced;
}

function addedCluster(name: string, folder: ClusterFolder): ClusterPlan {
  const { record } = folder;
  const how = record.initialized
    ? 'It is marked as initialized, so it is taken to run already, as its files say.'
    : `To bring it up, follow ${folder.show(README_FILE)}.`;
  const hosts = Object.keys(record.hosts);
  const changes = hosts.length > 0 ? [{ subject: 'host', kind: 'added' as const, hosts }] : [];
  return { ...emptyPlan(name, 'added'), changes, notes: [`This cluster is new. ${how}`] };
}

function removedCluster(name: string): ClusterPlan {
  const note =
    'This cluster is no longer described. It keeps running until you delete its Argo CD Application and its machines. If you only renamed it, compare the two folders directly.';
  return { ...emptyPlan(name, 'removed'), notes: [note] };
}

function outsideClusters(before: Tree, after: Tree): ClusterPlan[] {
  const filesOf = ({ files, clusters }: Tree): string[] => {
    const charts = new Set([...clusters.keys()].map(chartFile));
    return files
      .entries('')
      .filter((entry) => !clusters.has(entry) && !charts.has(entry))
      .flatMap((entry) => (files.entries(entry).length > 0 ? files.walk(entry) : [entry]));
  };
  const plan = emptyPlan('Other files', 'outside');
  for (const file of unique([...filesOf(before), ...filesOf(after)]).sort()) {
    const [old, wanted] = [before, after].map(({ files }) => sourceOf(files, file));
    const changes = fileChanges(file, old, wanted);
    if (changes.length > 0) {
      const reason = 'It belongs to no cluster, so the plan does not know who applies it.';
      changes.forEach((change) => plan.changes.push(change));
      plan.notUnderstood.push({ subject: file, reason });
      plan.refusals.push(...compareObjects(documentsOf(old), documentsOf(wanted)).refusals);
    }
  }
  return plan.changes.length > 0 ? [plan] : [];
}
