import { spawnSync } from 'node:child_process';
import { HOST_PATH } from '../../../src/model/host-paths';
import { Cluster, HostFile } from '../../../src';
import { members, outline, planOf } from '../../operations/plan/support';
import { Project } from '../../support/project';
import { clusterWith, outputOf } from '../../support/synth';

const FOLDER = '/var/backups/etcd';
const output = outputOf(clusterWith({ etcd: { snapshots: { keep: 2 }, defragmentation: {} } }));

let project: Project;
beforeEach(() => (project = new Project()));
afterEach(() => project.remove());

function bash(script: string, ...args: string[]): number | null {
  const inScratch = script.replaceAll(FOLDER, project.path('backups'));
  return spawnSync('bash', ['-c', inScratch, 'script', ...args], { cwd: project.root }).status;
}

/** Takes a snapshot on that day of January, with a stand-in for etcd. */
function snapshot(day: number, ...name: string[]): number | null {
  const stubs = `
run() { mkdir -p "$SNAPSHOTS" && echo ${day} >"$4"; }
verify() { :; }
date() { echo 2026010${day}T000000Z; }`;
  const care = output.hostText('cp-1', HOST_PATH.etcdCare);
  return bash(
    care.replace(/^case /m, (start) => `${stubs}\n${start}`),
    'snapshot',
    ...name,
  );
}

test('each name is rotated on its own', () => {
  for (const name of [['before-change'], ['before'], ['etcd-old'], []]) {
    expect([1, 2, 3].map((day) => snapshot(day, ...name))).toEqual([0, 0, 0]);
  }
  expect(Object.keys(project.tree('backups'))).toEqual(
    ['before', 'before-change', 'etcd', 'etcd-old'].flatMap((name) => [
      `${name}-20260102T000000Z.db`,
      `${name}-20260103T000000Z.db`,
    ]),
  );
});

test.each(['a/b', 'a b'])('a snapshot cannot be named "%s"', (name) => {
  expect([snapshot(1, name), project.tree()]).toEqual([2, {}]);
});

test('the README fetches the newest snapshot of any name', () => {
  const [, fetch] = /## Restoring etcd.*?```sh\n(.*?)```/s.exec(output.files['README.md'])!;
  const fetchHere = () => bash(`ssh() { sh -c "$2"; }\n${fetch}`);
  expect([fetchHere(), project.tree()]).toEqual([1, {}]);
  snapshot(3, 'before-change');
  snapshot(2);
  expect([fetchHere(), project.read('snapshot.db')]).toEqual([0, '3\n']);
});

test('only the snapshot timer catches up after downtime', () => {
  const isPersistent = (timer: string) =>
    output.hostText('cp-1', `/etc/systemd/system/etcd-${timer}.timer`).includes('Persistent=true');
  expect(['snapshot', 'defragment'].map(isPersistent)).toEqual([true, false]);
});

describe('afterSnapshot', () => {
  const HOOK = `${HOST_PATH.scripts}/after-snapshot.sh`;
  const withCommands = (afterSnapshot: any) =>
    clusterWith({ etcd: { snapshots: { afterSnapshot } } });

  test('each snapshot is shipped once, and one that failed is kept and tried again', () => {
    const commands = ['[[ ! -e "$1.refused" ]]', 'basename "$1" >>shipped'];
    const { hostText } = outputOf(withCommands(commands));
    project.write('hook', hostText('cp-1', HOOK));
    const shipper = hostText('cp-1', `${HOST_PATH.scripts}/etcd-ship`)
      .replace(HOOK, 'bash hook')
      .replace(HOST_PATH.state, project.path('state'));
    const shipped = () => project.read('shipped').match(/\d(?=T)/g);

    expect(bash(shipper)).toBe(0);
    [1, 2].forEach((day) => snapshot(day));
    project.write('backups/etcd-20260101T000000Z.db.refused', '');
    expect([bash(shipper), shipped()]).toEqual([1, ['2']]);
    bash(`rm ${FOLDER}/*.refused`);
    expect([bash(shipper), shipped()]).toEqual([0, ['2', '1']]);
    snapshot(3);
    expect([bash(shipper), shipped()]).toEqual([0, ['2', '1', '3']]);
    expect(Object.keys(project.tree('state/shipped-v1'))).toEqual(
      Object.keys(project.tree('backups')),
    );
  });

  test('a secret in a command is filled in for the shell, in a file that only root reads', () => {
    const commands: string[] = ['true'];
    const cluster: Cluster = withCommands(commands);
    commands.push(`upload --token ${HostFile.placeholder(cluster, 'backup', 'For backups')} "$1"`);
    const { files } = outputOf(cluster).record.hosts['cp-1'];
    expect(files[HOOK]).toMatchObject({ fill: 'shell', mode: '0700' });
  });

  test('commands from a file with Windows line ends still run', () => {
    const { hostText } = outputOf(withCommands(['cd /mnt\r\ncp "$1" .']));
    expect(hostText('cp-1', HOOK)).toContain('cd /mnt\ncp "$1" .');
  });

  test('the commands get the proxy of the host', () => {
    const hosts = { proxy: { url: 'http://proxy.example.com:3128' } };
    const cluster = clusterWith({ hosts, etcd: { snapshots: { afterSnapshot: ['true'] } } });
    expect(outputOf(cluster).hostText('cp-1', '/etc/systemd/system/etcd-ship.service')).toContain(
      `ExecStart=${HOST_PATH.withProxy} `,
    );
  });

  test.each([['cp "$1" /mnt'], [['']], [[1]]])('%j is refused', (commands) => {
    expect(() => withCommands(commands)).toThrow(/snapshots\.afterSnapshot.*Use a (list|string)/s);
  });

  test.each([[{}], [members(1, 2, 3).etcd]])('changing snapshots restarts no etcd', (etcd) => {
    const shipping = { schedule: 'hourly', keep: 3, afterSnapshot: ['cp "$1" /mnt'] };
    for (const [before, after] of [
      [{}, shipping],
      [shipping, {}],
    ]) {
      const plan = planOf(
        { etcd: { ...etcd, snapshots: before } },
        { etcd: { ...etcd, snapshots: after } },
      );
      expect(plan.notUnderstood).toEqual([]);
      expect(outline(plan)).toHaveLength(3);
      expect(plan.steps.flatMap(({ restarts }) => restarts)).toEqual(
        Array(3).fill('etcd-snapshot.timer'),
      );
    }
  });
});
