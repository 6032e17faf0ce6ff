import { spawnSync } from 'node:child_process';
import { HOST_PATH } from '../../../src/model/host-paths';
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
