// Plans one cluster. A `Transition` pairs the hosts of the two trees. The differences are listed
// for people, the refusals are checked, and each host that stays gets its `HostChanges`. Unless
// something is refused, `stepsOf` puts those into the one safe order, as typed actions.
import { Progress } from '../../core/progress';
import { FOLDER, isInFolder } from '../../model/layout';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { Document } from '../../model/read/value';
import { machineOf } from './actions/ssh';
import { ClusterPlan, emptyPlan, groupedByHost, PlanSettings } from './cluster-plan';
import { folderChanges } from './compare/files';
import { compareObjects } from './compare/objects';
import { EncryptionChange } from './encryption';
import { hostChangesOf, unknownSettings } from './host-changes';
import { notesOf } from './notes';
import { refusalsOf } from './refusals';
import { manualSteps } from './steps/manual';
import { Transition } from './transition';

export function planCluster(
  before: ClusterFolder,
  after: ClusterFolder,
  settings: PlanSettings,
  progress: Progress,
): ClusterPlan {
  const { name } = after.record;
  if (settings.replace.size === 0 && haveSameFiles(before, after)) {
    return emptyPlan(name, 'unchanged');
  }
  const transition = new Transition(before, after, settings);
  const objects = compareObjects(manifestObjects(before), manifestObjects(after));
  const { changes, unknown } = folderChanges(before, after, objects.changes, progress);
  const encryption = new EncryptionChange(transition);
  const hostChanges = transition.retained.map((host) => hostChangesOf(transition, host));
  const refusals = [...refusalsOf(transition), ...objects.refusals, ...encryption.refusals];
  const isRefused = refusals.length > 0;
  return {
    name,
    status: changes.length + settings.replace.size > 0 ? 'changed' : 'unchanged',
    changes,
    argoCd: objects.syncs,
    applyFirst: settings.applyFirst,
    steps: isRefused ? [] : manualSteps(transition, hostChanges, objects),
    workspace: {
      cluster: name,
      dist: after.show(),
      secrets: settings.secrets,
      kubectlOn: transition.primaryControlPlane && machineOf(transition.primaryControlPlane),
    },
    refusals,
    notUnderstood: groupedByHost([
      ...unknownSettings(transition),
      ...hostChanges.flatMap((each) => each.unknown),
      ...unknown,
    ]),
    notes: isRefused ? [] : notesOf(transition, hostChanges),
  };
}

/** The API objects that Argo CD applies. */
export function manifestObjects({ model }: ClusterFolder): Document[] {
  return model.objects.filter(({ file }) => isInFolder(file, FOLDER.manifests));
}

function haveSameFiles(before: ClusterFolder, after: ClusterFolder): boolean {
  return (
    before.files.size === after.files.size &&
    [...after.files].every(([path, { text }]) => before.files.get(path)?.text === text)
  );
}
