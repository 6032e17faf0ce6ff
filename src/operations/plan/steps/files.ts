import { unique } from '../../../core/collections';
import { Host } from '../../../model/host';
import { HOST_PATH } from '../../../model/host-paths';
import { SingleAction, when } from '../actions/action';
import { filesToCopy, Leftovers, unitsAmong } from '../actions/files';
import { machineOf } from '../actions/ssh';
import { Revert } from '../actions/undo';
import { HostChanges } from '../host-changes';

export function copyFiles(host: Host, paths: readonly string[]): SingleAction[] {
  const files = filesToCopy(host, paths);
  return files.length > 0 ? [{ type: 'copy-files', on: machineOf(host), files }] : [];
}

/** Copies what changed for a host that runs. */
export function updateFiles({ before, after, copy }: HostChanges): SingleAction[] {
  const units = unitsAmong(copy.filter((path) => !before.files.has(path)));
  return [
    ...when(units.length > 0, { type: 'forget-units', on: machineOf(after), units }),
    ...copyFiles(after, copy),
  ];
}

/** Saves files before actions replace them, and accepts the new ones once all have ended well. */
export function undoable(
  { before, after, copy, remove }: HostChanges,
  others: string[],
  revert: Revert,
  actions: SingleAction[],
): SingleAction[] {
  const on = machineOf(after);
  // A new unit stays, for the plan of the revert to stop. The first boot's folder is deleted for its Secrets.
  const isNewUnit = (path: string): boolean =>
    !before.files.has(path) && unitsAmong([path]).length > 0;
  const paths = unique([...copy, ...remove, ...others]).filter(
    (path) => path !== HOST_PATH.bootstrapFolder && !isNewUnit(path),
  );
  return paths.length > 0 && actions.length > 0
    ? [{ type: 'save-files', on, paths, revert }, ...actions, { type: 'accept-files', on }]
    : actions;
}

export function removeFiles({
  before,
  after,
  remove,
  restartsAfterRemoval,
}: HostChanges): SingleAction[] {
  const on = machineOf(after);
  const paths = unique(remove);
  const undo = unique(paths.flatMap((path) => before.record.files[path]?.effects?.onRemove ?? []));
  return [
    ...when(paths.length > 0, { type: 'remove-files', on, paths, undo }),
    ...when(restartsAfterRemoval.length > 0, {
      type: 'restart-running-units',
      on,
      units: restartsAfterRemoval,
    }),
  ];
}

export function leftoversOf({ record }: Host): Leftovers {
  const paths = Object.keys(record.files);
  return {
    units: ['kubelet.service', ...unitsAmong(paths)],
    secrets: paths.filter((path) => record.files[path].fill),
  };
}
