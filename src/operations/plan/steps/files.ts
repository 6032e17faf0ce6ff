import { posix } from 'node:path';
import { unique } from '../../../core/collections';
import { FIREWALL_TABLE, HOST_PATH } from '../../../model/host-paths';
import { HostChanges, UNITS } from '../host-changes';
import { Target } from './target';

/** Puts those of a host's changed files in place whose arrival restarts nothing. */
export function copyFiles(target: Target, { copy }: HostChanges): string[] {
  const reload = (unpack: string[]): string[] => [...unpack, ...reloadUnits(copy)];
  return copy.length > 0 ? [target.copy(copy, reload)] : [];
}

/** Takes away the files that left, and first stops what they started. */
export function removeFiles(target: Target, needs: HostChanges): string[] {
  const paths = unique(needs.remove);
  const lines = [
    ...unitsAmong(paths).map(
      (unit) => `[ ! -e ${UNITS}${unit} ] || systemctl disable --now ${unit}`,
    ),
    // Adding the table first keeps this from failing when it is gone already.
    ...(paths.includes(HOST_PATH.firewallRules)
      ? ['add', 'delete'].map((verb) => `nft ${verb} table ${FIREWALL_TABLE}`)
      : []),
    `rm -rf ${paths.join(' ')}`,
    ...reloadUnits(paths),
  ];
  return paths.length > 0 ? [target.run(...lines)] : [];
}

/** The names of the systemd units among these files, without drop-ins. */
export function unitsAmong(paths: readonly string[]): string[] {
  return paths.filter((path) => `${posix.dirname(path)}/` === UNITS).map((p) => posix.basename(p));
}

function reloadUnits(paths: readonly string[]): string[] {
  return paths.some((path) => path.startsWith(UNITS)) ? ['systemctl daemon-reload'] : [];
}
