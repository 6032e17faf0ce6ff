// Before a step replaces or deletes a host's files, it saves them there beside a script that puts
// them back. That script needs no API. The copies are of the last state in which a step ended
// well: a step that runs again, or the step of a later attempt, saves no file a second time.
import { HOST_PATH } from '../../../model/host-paths';
import { forgetUnits } from './files';
import { dropCheckpoints } from './kubeadm';
import { findProcess, Pod } from './pods';
import { BashTable, loginWords, Machine, remoteWord, ssh } from './ssh';

export type UndoAction = { readonly on: Machine } & (
  | { readonly type: 'save-files'; readonly paths: string[]; readonly revert: Revert }
  /** The host is healthy with its new files, so the next step saves them afresh. */
  | { readonly type: 'accept-files' }
  | { readonly type: 'restore-files' }
);

/** What makes the old files take effect, once they are back. */
export interface Revert {
  readonly pods: Pod[];
  readonly checkpoints: string[];
  readonly units: string[];
}

export const UNDO_SCRIPT = `${HOST_PATH.undo}/undo.sh`;

export const UNDO_BASH: BashTable<UndoAction> = {
  'save-files': ({ on, paths, revert }) => {
    const save = `cp -a --parents "$path" .; echo "cp -a '${HOST_PATH.undo}$path' '$path'"`;
    return ssh(
      on,
      `mkdir -p ${HOST_PATH.state}; install -d -m 0700 ${HOST_PATH.undo}; cd ${HOST_PATH.undo}`,
      `[ -e undo.sh ] || echo "set -e" >undo.sh`,
      `for path in ${paths.map(remoteWord).join(' ')}; do`,
      ...[
        `! grep -qF " '$path'" undo.sh || continue`,
        `if [ -e "$path" ]; then ${save}; else echo "rm -f '$path'"; fi >>undo.sh`,
      ].map((line) => `  ${line.replaceAll("'", '\\"')}`),
      'done',
      `echo ${remoteWord(revertLines(revert).join('; '))} >>undo.sh`,
    );
  },
  'restore-files': ({ on }) => ssh(on, `sh ${UNDO_SCRIPT}`),
  'accept-files': ({ on }) =>
    ssh(
      on,
      `rm -rf ${UNDO_SCRIPT} ${HOST_PATH.replaced}; mv ${HOST_PATH.undo} ${HOST_PATH.replaced}`,
    ),
};

/** The command that gives a host its files back. A pool's machine is named by the operator. */
export function undoCommand(on: Machine): string {
  return `ssh ${loginWords(on, 'ADDRESS')} ${on.login.sudo ? 'sudo ' : ''}sh ${UNDO_SCRIPT}`;
}

function revertLines({ pods, checkpoints, units }: Revert): string[] {
  return [
    ...pods.map((pod) => `kill $(${findProcess(pod)}) 2>/dev/null || true`),
    ...dropCheckpoints(checkpoints),
    'systemctl daemon-reload',
    // Otherwise a second try would take the new files for those that the units run with.
    ...(units.length > 0 ? [forgetUnits(units.flatMap(stampsOf))] : []),
    ...units.map((unit) => `systemctl restart ${unit}`),
  ];
}

/** A unit's own stamp, and that of its `restartStep` in `constructs/host/reactions.ts`. */
function stampsOf(unit: string): string[] {
  return [unit, `restart_${unit}_service_*`];
}
