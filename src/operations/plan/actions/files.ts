import { posix } from 'node:path';
import { shellWords } from '../../../core/shell';
import { Host } from '../../../model/host';
import { HOST_PATH, stampPath } from '../../../model/host-paths';
import { hostFilePath, isInFolder } from '../../../model/layout';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { renderedFolder } from './operator';
import { asRootOn, BashTable, Machine, ssh, Workspace } from './ssh';

export interface FileToCopy {
  readonly path: string;
  readonly owner?: string;
}

/** What a host that leaves must not keep: running services, and files with secrets. */
export interface Leftovers {
  readonly units: string[];
  readonly secrets: string[];
}

/** A host's files, and the units and scripts among them. */
export type FileAction = { readonly on: Machine } &
  /** These and no others: rewriting a static pod's manifest restarts it. */
  (
    | { readonly type: 'copy-files'; readonly files: FileToCopy[] }
    /** To a machine that has none yet. */
    | { readonly type: 'copy-all-files' }
    /** It first stops the units among them, and runs `undo`. */
    | { readonly type: 'remove-files'; readonly paths: string[]; readonly undo: string[] }
    /** Has the bootstrap script start these, even if it has stamps from an earlier time. */
    | { readonly type: 'forget-units'; readonly units: string[] }
    /** With `onlyPrepares`, it stops before anything of the cluster starts. */
    | { readonly type: 'run-bootstrap'; readonly onlyPrepares?: boolean }
    | { readonly type: 'restart-unit'; readonly unit: string }
    /** Those that run, so that they stop using a file that was removed. */
    | { readonly type: 'restart-running-units'; readonly units: string[] }
  );

export const FILE_BASH: BashTable<FileAction> = {
  'copy-files': ({ on, files }, workspace) =>
    sendFiles(workspace, on, files, [
      ...unpack(files, workspace),
      ...reloadUnits(files.map(({ path }) => path)),
    ]),
  'copy-all-files': ({ on }, workspace) => {
    const keepingFolders = workspace.inMemory ? '' : ' --no-overwrite-dir --keep-directory-symlink';
    const [command] = unpack([], workspace);
    return `${pack(workspace, on, ['.'])} | ssh ${asRootOn(on, [command + keepingFolders])}`;
  },
  'remove-files': ({ on, paths, undo }) =>
    ssh(
      on,
      ...unitsAmong(paths).map(
        (unit) =>
          `[ ! -e ${DEFAULT_PATH.systemdUnits}/${unit} ] || systemctl disable --now ${unit}`,
      ),
      ...undo,
      `rm -rf ${paths.join(' ')}`,
      ...reloadUnits(paths),
    ),
  'forget-units': ({ on, units }) => ssh(on, forgetUnits(units)),
  'run-bootstrap': ({ on, onlyPrepares }) =>
    ssh(on, HOST_PATH.bootstrapScript + (onlyPrepares ? ' --prepare' : '')),
  'restart-unit': ({ on, unit }) => ssh(on, `systemctl restart ${unit}`),
  'restart-running-units': ({ on, units }) =>
    ssh(on, 'systemctl daemon-reload', `systemctl try-restart ${units.join(' ')}`),
};

export function filesToCopy({ record }: Host, paths: readonly string[]): FileToCopy[] {
  return paths.map((path) => ({ path, owner: record.files[path]?.owner }));
}

/** The names of the systemd units among these files, without drop-ins. */
export function unitsAmong(paths: readonly string[]): string[] {
  return paths
    .filter((path) => posix.dirname(path) === DEFAULT_PATH.systemdUnits)
    .map((path) => posix.basename(path));
}

/** Pipes an archive of rendered files into lines on the host, among which is `unpack`. */
export function sendFiles(
  workspace: Workspace,
  on: Machine,
  files: FileToCopy[],
  lines: string[],
): string {
  const members = files.map(({ path }) => `.${path}`);
  return `${pack(workspace, on, members)} | ssh ${asRootOn(on, lines)}`;
}

export function unpack(files: readonly FileToCopy[], { inMemory }: Workspace): string[] {
  const owners = files.flatMap(({ path, owner }) => (owner ? [`chown ${owner} ${path}`] : []));
  return [inMemory ? 'sh' : 'tar -C / -xf - --no-same-owner', ...owners];
}

export function forgetUnits(units: readonly string[]): string {
  return `rm -f ${units.map(stampPath).join(' ')}`;
}

/** Without its state folder, the bootstrap script would start afresh. */
export function clearLeftovers({ units, secrets }: Leftovers): string[] {
  return [
    `for unit in ${units.join(' ')}; do systemctl disable --now $unit || true; done`,
    `rm -rf ${[HOST_PATH.unfinished, HOST_PATH.state, ...secrets].join(' ')}`,
  ];
}

function pack(workspace: Workspace, { host }: Machine, members: string[]): string {
  const folder = `${renderedFolder(workspace)}/${hostFilePath(host, '')}`;
  return workspace.inMemory ? 'cat' : shellWords(['tar', '-C', folder, '-cf', '-', ...members]);
}

function reloadUnits(paths: readonly string[]): string[] {
  const hasUnits = paths.some((path) => isInFolder(path, DEFAULT_PATH.systemdUnits));
  return hasUnits ? ['systemctl daemon-reload'] : [];
}
