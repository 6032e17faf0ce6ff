import { Host } from '../../model/host';
import { HOST_PATH, stampPath } from '../../model/host-paths';
import { hasSnapshotTimer, SNAPSHOT_UNIT } from '../../model/snapshots';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { problem, Problem } from './report';

/** A snapshot may take this long before systemd gives it up. */
const GRACE_SECONDS = 3600;
const FOLDER = `folder=$(sed -n 's/^SNAPSHOTS=//p' ${HOST_PATH.etcdCare})`;

/** Prints the age of the newest snapshot in seconds, and its path. */
export const ASK_NEWEST_SNAPSHOT = `${FOLDER} && newest=$(ls -t "$folder"/*Z.db | head -n 1) && [ -n "$newest" ] && echo "$(($(date +%s) - $(stat -c %Y "$newest"))) $newest"`;

/**
 * Prints how many seconds ago the next snapshot fell due, counting from the newest one or from
 * when the timer was set up. The host's systemd reads the schedule, in the host's time zone.
 */
export const ASK_SNAPSHOT_DELAY = [
  FOLDER,
  `schedule=$(sed -n 's/^OnCalendar=//p' ${DEFAULT_PATH.systemdUnits}/${SNAPSHOT_UNIT.timer})`,
  `since=$(stat -c %Y "$folder"/*Z.db ${stampPath(SNAPSHOT_UNIT.timer)} | sort -n | tail -n 1)`,
  `due=$(systemd-analyze calendar --base-time "@$since" "$schedule" | sed -n 's/.*: \\(.* UTC\\)$/\\1/p' | tail -n 1)`,
  '[ -n "$due" ]',
  'due=$(date -d "$due" +%s)',
  'echo $(($(date +%s) - due))',
].join(' && ');

export function* snapshotProblems(host: Host, delay: string): Iterable<Problem> {
  if (hasSnapshotTimer(host) && Number(delay) > GRACE_SECONDS) {
    yield problem(
      'snapshot',
      host,
      `A snapshot of etcd is overdue by ${(Number(delay) / 3600).toFixed(1)} h.`,
      `Run "systemctl restart ${SNAPSHOT_UNIT.service}" there. If that fails, see "journalctl -u ${SNAPSHOT_UNIT.service}".`,
    );
  }
}
