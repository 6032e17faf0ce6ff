import { ErrorContext, invalid } from '../../core/errors';
import { HOST_PATH } from '../../model/host-paths';
import { SNAPSHOT_UNIT } from '../../model/snapshots';
import { HostDraft } from '../../synth/host/draft';
import { hookFile } from '../../synth/host/hook';
import { scriptFile } from '../../synth/host/script';
import { addUnit } from '../../synth/host/systemd';

const HOOK = `${HOST_PATH.scripts}/after-snapshot.sh`;
const SHIPPER = `${HOST_PATH.scripts}/etcd-ship`;
const FIELD = 'snapshots.afterSnapshot';

/** For `etcd-care`. The snapshot is good whatever becomes of this, and a plan may copy `etcd-care` ahead of the unit. */
export const START_SHIPPING = `systemctl start --no-block ${SNAPSHOT_UNIT.shipping} || true`;

export function requireShippingCommands(place: ErrorContext, commands: string[] = []): string[] {
  if (commands.some((line) => line.trim() === '')) {
    const remedy = `Use a list of commands, such as ['rclone copy "$1" backups:etcd'].`;
    throw invalid(place, FIELD, commands, remedy);
  }
  return commands;
}

/** Runs the user's commands in a unit of their own, so that they can neither fail nor hold up a snapshot. */
export function addShipping(host: HostDraft, folder: string, commands: readonly string[]): void {
  host.addFile({ ...hookFile(HOOK, FIELD, commands), effects: {} });
  host.addFile(
    scriptFile(SHIPPER, 'Ships the snapshots that are not shipped yet.', shipper(folder)),
  );
  const proxy = host.files.has(HOST_PATH.withProxy) ? `${HOST_PATH.withProxy} ` : '';
  addUnit(host, {
    name: SNAPSHOT_UNIT.shipping,
    sections: {
      Unit: { Description: 'etcd ship' },
      // With a user, the commands have a home in which to find their settings.
      Service: { Type: 'oneshot', User: 'root', TimeoutSec: '1h', ExecStart: `${proxy}${SHIPPER}` },
    },
  });
}

/**
 * An empty file of the same name marks a snapshot as shipped, so one that failed is tried again
 * with the next. The folder is listed again after each, since a unit that runs ignores a start.
 */
function shipper(folder: string): string {
  return `
SHIPPED=${HOST_PATH.state}/shipped-v1
mkdir -p $SHIPPED
for file in "$SHIPPED"/*; do
  [[ -e ${folder}/\${file##*/} ]] || rm -f "$file"
done
failed=
next() {
  for file in ${folder}/*Z.db; do
    [[ ! -e $file || -e $SHIPPED/\${file##*/} || $failed == *"$file"* ]] || return 0
  done
  return 1
}
while next; do
  if ${HOOK} "$file"; then touch "$SHIPPED/\${file##*/}"; else failed+=" $file"; fi
done
[[ ! $failed ]] || { echo "could not ship$failed" >&2; exit 1; }`;
}
