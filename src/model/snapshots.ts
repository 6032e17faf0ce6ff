import { DEFAULT_PATH } from '../upstream/defaults';
import { Host } from './host';

export const SNAPSHOT_UNIT = {
  service: 'etcd-snapshot.service',
  timer: 'etcd-snapshot.timer',
  shipping: 'etcd-ship.service',
};

export function hasSnapshotTimer({ files }: Host): boolean {
  return files.has(`${DEFAULT_PATH.systemdUnits}/${SNAPSHOT_UNIT.timer}`);
}
