import { posix } from 'node:path';
import { shellWord, shellWords } from '../../../core/shell';
import { Host } from '../../../model/host';
import { HOST_PATH } from '../../../model/host-paths';
import { hostFilePath, isInFolder } from '../../../model/layout';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { renderedFolder } from './operator';
import { BashTable, loginWord, Machine, remoteScript, remoteWord, ssh, Workspace } from './ssh';

export interface FileToCopy {
  readonly path: string;
  readonly owner?: string;
}

/** An encryption key in a rendered file. */
export interface RenderedKey {
  readonly name: string;
  /** By its path in the cluster's folder. */
  readonly file: string;
  readonly line: number;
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
    /** Has the bootstrap script start these, whatever it remembers of an earlier time that they were on. */
    | { readonly type: 'forget-units'; readonly units: string[] }
    /** Fails if one is missing, as after a change that was merged and not carried out. */
    | { readonly type: 'require-files'; readonly paths: string[] }
    /** Fails if the host has an encryption key of one of these names, with another value. */
    | { readonly type: 'compare-keys'; readonly path: string; readonly keys: RenderedKey[] }
    | { readonly type: 'run-bootstrap' }
    | { readonly type: 'restart-unit'; readonly unit: string }
    /** Those that run, so that they stop using a file that was removed. */
    | { readonly type: 'restart-running-units'; readonly units: string[] }
  );

export const FILE_BASH: BashTable<FileAction> = {
  'copy-files': ({ on, files }, workspace) =>
    sendFiles(workspace, on, files, [
      ...unpack(files),
      ...reloadUnits(files.map(({ path }) => path)),
    ]),
  'copy-all-files': ({ on }, workspace) => {
    const command = 'tar -C / -xf - --no-same-owner --no-overwrite-dir --keep-directory-symlink';
    return `${pack(workspace, on, ['.'])} | ssh ${loginWord(on)} ${shellWord(command)}`;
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
  'require-files': ({ on, paths }) => {
    const complaint = `${on.host} lacks $path, so an earlier change was not carried out. Plan from the last revision that was.`;
    return ssh(
      on,
      `for path in ${paths.map(remoteWord).join(' ')}; do [ -e "$path" ] || { echo "${complaint}" >&2; exit 1; }; done`,
    );
  },
  'compare-keys': ({ on, path, keys }, workspace) =>
    keys.map(({ name, file, line }) => {
      const rendered = shellWord(`${renderedFolder(workspace)}/${file}`);
      const complaint = `The encryption key ${name} of the secrets file is not the one that ${on.host} has. Copy its value from ${path} on that host into the secrets file. No host has changed.`;
      // The key travels on standard input, so that no list of processes shows it.
      const compare = remoteScript([
        'read -r key',
        `grep -qsE ${remoteWord(`name\\W+${name}([^-.[:alnum:]_]|$)`)} ${path} || exit 0`,
        `echo "$key" | grep -qFf - ${path} || { echo ${remoteWord(complaint)} >&2; exit 1; }`,
      ]);
      return `sed -n ${line}p ${rendered} | grep -oE '[A-Za-z0-9+/]{22,}=*' | tail -n 1 | ssh ${loginWord(on)} ${compare}`;
    }),
  'run-bootstrap': ({ on }) => ssh(on, HOST_PATH.bootstrapScript),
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
  return `${pack(workspace, on, members)} | ssh ${loginWord(on)} ${remoteScript(lines)}`;
}

export function unpack(files: readonly FileToCopy[]): string[] {
  const owners = files.flatMap(({ path, owner }) => (owner ? [`chown ${owner} ${path}`] : []));
  return ['tar -C / -xf - --no-same-owner', ...owners];
}

export function forgetUnits(units: readonly string[]): string {
  return `rm -f ${units.map((unit) => `${HOST_PATH.state}/${unit}.sha256`).join(' ')}`;
}

/** Without its state folder, the bootstrap script would start afresh. */
export function clearLeftovers({ units, secrets }: Leftovers): string[] {
  return [
    `for unit in ${units.join(' ')}; do systemctl disable --now $unit || true; done`,
    `rm -rf ${[HOST_PATH.state, ...secrets].join(' ')}`,
  ];
}

function pack(workspace: Workspace, { host }: Machine, members: string[]): string {
  const folder = `${renderedFolder(workspace)}/${hostFilePath(host, '')}`;
  return shellWords(['tar', '-C', folder, '-cf', '-', ...members]);
}

function reloadUnits(paths: readonly string[]): string[] {
  const hasUnits = paths.some((path) => isInFolder(path, DEFAULT_PATH.systemdUnits));
  return hasUnits ? ['systemctl daemon-reload'] : [];
}
