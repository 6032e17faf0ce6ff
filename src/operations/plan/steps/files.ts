import { unique } from '../../../core/collections';
import { Host } from '../../../model/host';
import { SingleAction, when } from '../actions/action';
import { filesToCopy, Leftovers, unitsAmong } from '../actions/files';
import { machineOf } from '../actions/ssh';
import { HostChanges } from '../host-changes';

export function copyFiles(host: Host, paths: readonly string[]): SingleAction[] {
  const files = filesToCopy(host, paths);
  return files.length > 0 ? [{ type: 'copy-files', on: machineOf(host), files }] : [];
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
