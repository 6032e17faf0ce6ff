// What systemd makes of the logind setting and of the snapshots' schedule.
import { installDebian } from '../../../projenrc/programs/install';
import { ClusterProps } from '../../../src';
import { LOGIND_DROP_IN } from '../../../src/constructs/host/logind';
import { HOST_PATH, stampPath } from '../../../src/model/host-paths';
import { SNAPSHOT_UNIT } from '../../../src/model/snapshots';
import { ASK_SNAPSHOT_DELAY } from '../../../src/operations/status/snapshots';
import { unitPath } from '../../../src/synth/host/systemd';
import { PrivateRoot } from '../../support/private-root';
import { clusterWith, outputOf } from '../../support/synth';

jest.setTimeout(120_000);

let root: PrivateRoot;
beforeAll(() => installDebian(['systemd']));
beforeEach(() => (root = new PrivateRoot()));
afterEach(() => root.remove());

function install(props: Partial<ClusterProps>, ...paths: string[]): void {
  const { hostText } = outputOf(clusterWith(props));
  paths.forEach((path) => root.write(path, hostText('cp-1', path)));
}

test("logind reads our delay after the kubelet's and unattended-upgrades'", async () => {
  install({ kubelet: { config: { shutdownGracePeriod: '2m' } } }, LOGIND_DROP_IN);
  const others = [
    '/etc/systemd/logind.conf.d/99-kubelet.conf',
    '/usr/lib/systemd/logind.conf.d/unattended-upgrades-logind-maxdelay.conf',
  ];
  others.forEach((path, index) => root.write(path, `[Login]\nInhibitDelayMaxSec=${index}\n`));
  const config = await root.sh('systemd-analyze cat-config systemd/logind.conf');
  expect(config.match(/(?<=^InhibitDelayMaxSec=).*/gm)).toEqual(['0', '1', '120']);
});

describe.each(['UTC', 'Asia/Kolkata'])('on a host in %s', (zone) => {
  /** The hours by which the next daily snapshot is late. */
  async function delayAfter(timerSetUp: string, snapshot?: string): Promise<number> {
    const files = [HOST_PATH.etcdCare, unitPath(SNAPSHOT_UNIT.timer)];
    install({ etcd: { snapshots: { schedule: 'daily' } } }, ...files);
    const seconds = await root.sh(`mkdir -p ${HOST_PATH.state} /var/backups/etcd
      touch -d '${timerSetUp}' ${stampPath(SNAPSHOT_UNIT.timer)}
      ${snapshot ? `touch -d '${snapshot}' /var/backups/etcd/etcd-20260101T000000Z.db` : ''}
      TZ=${zone} sh <<'END'\n${ASK_SNAPSHOT_DELAY}\nEND`);
    return Number.parseInt(seconds, 10) / 3600;
  }

  test('a snapshot is not due before the schedule says so', async () => {
    expect(await delayAfter('now')).toBeLessThanOrEqual(0.1);
    expect(await delayAfter('9 days ago', 'now')).toBeLessThanOrEqual(0.1);
  });

  test.each([[undefined], ['3 days ago']])('it is overdue after a last one of %s', async (last) => {
    const hours = await delayAfter(last ? '9 days ago' : '3 days ago', last);
    expect(hours).toBeGreaterThanOrEqual(48);
    expect(hours).toBeLessThan(72.1);
  });
});
