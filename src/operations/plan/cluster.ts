import { Progress } from '../../core/progress';
import { StoredCluster } from '../../model/load/stored-cluster';
import { ClusterPlan, emptyPlan, groupedByHost, PlanSettings } from './cluster-plan';
import { folderChanges } from './compare/files';
import { compareObjects } from './compare/objects';
import { EncryptionChange } from './encryption';
import { hostChangesOf, unknownSettings } from './host-changes';
import { notesOf } from './notes';
import { refusalsOf } from './refusals';
import { stepsOf } from './steps';
import { Transition } from './transition';

export function planCluster(
  before: StoredCluster,
  after: StoredCluster,
  settings: PlanSettings,
  progress: Progress,
): ClusterPlan {
  const { name } = after.record;
  if (settings.replace.size === 0 && haveSameFiles(before, after)) {
    return emptyPlan(name, 'unchanged');
  }
  const transition = new Transition(before, after, settings);
  const objects = compareObjects(before.objects, after.objects);
  const { changes, unknown } = folderChanges(before, after, objects.changes, progress);
  const encryption = new EncryptionChange(transition);
  const needs = transition.retained.map((host) => hostChangesOf(transition, host));
  const refusals = [...refusalsOf(transition), ...objects.refusals, ...encryption.refusals];
  const isRefused = refusals.length > 0;
  return {
    name,
    status: changes.length + settings.replace.size > 0 ? 'changed' : 'unchanged',
    changes,
    argoCd: objects.syncs,
    steps: isRefused ? [] : stepsOf(transition, { needs, encryption, objects }),
    refusals,
    notUnderstood: groupedByHost([
      ...unknownSettings(transition),
      ...needs.flatMap((each) => each.unknown),
      ...unknown,
    ]),
    notes: isRefused ? [] : notesOf(transition, needs),
  };
}

function haveSameFiles(before: StoredCluster, after: StoredCluster): boolean {
  return (
    before.files.size === after.files.size &&
    [...after.files].every(([path, { text }]) => before.files.get(path)?.text === text)
  );
}
