import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import { HOST_PATH } from '../../src/model/host-paths';
import { Project } from '../support/project';
import { clusterWith, machines, outputOf } from '../support/synth';

const output = outputOf(
  clusterWith({
    controlPlane: machines('cp', 2, 11),
    etcd: { members: machines('etcd', 1, 21), firewall: true },
    hosts: { beforeKubeadm: ['true'] },
  }),
);
const stepsOf = (host: string) => Object.keys(output.record.hosts[host].steps);

let project: Project;
let failing: string;
beforeEach(() => ([project, failing] = [new Project(), '']));
afterEach(() => project.remove());

/** Runs a host's script on files in the scratch folder. Each step only prints its name. */
function run(host: string, ...args: string[]): string[] {
  const stubs = stepsOf(host).map(
    (name) => `${name}() { echo ${name}; [[ ${name} != "${failing}" ]]; }\n`,
  );
  stubs.push('systemctl() { :; }\nsync() { :; }\n');
  fs.mkdirSync(project.path(DEFAULT_PATH.systemdUnits), { recursive: true });
  const script = output
    .script(host)
    .replace(/^\(\(EUID.*/m, stubs.join(''))
    .replace(/(?<=[ =])\/(etc|usr|var)\//g, `${project.root}$&`);
  const printed = execFileSync('bash', ['-c', script, 'script', ...args], { stdio: 'pipe' });
  return `${printed}`.trim().split('\n');
}

function copyFiles(host: string): string[] {
  const paths = Object.keys(output.record.hosts[host].files);
  paths.forEach((path) => project.write(path, output.hostText(host, path)));
  return paths;
}

test.each(['cp-1', 'worker-1', 'etcd-1'])(
  '%s records the files that it was given, once',
  (host) => {
    const paths = copyFiles(host);
    run(host);
    project.write(HOST_PATH.bootstrapScript, 'changed');
    const record = project.read(HOST_PATH.record);
    run(host);
    expect([project.read(HOST_PATH.record), project.mode(HOST_PATH.record)]).toEqual([
      record,
      '600',
    ]);

    copyFiles(host);
    const checked = `${execFileSync('sha256sum', ['--check', project.path(HOST_PATH.record)])}`;
    expect(checked.trim().split('\n').sort()).toEqual(
      paths.map((path) => `${project.path(path)}: OK`).sort(),
    );
  },
);

test('the record follows a linked folder, and does without missing ones', () => {
  project.write(HOST_PATH.bootstrapScript, '');
  project.write('data/kubeadm.yaml', '');
  project.write('etc/hostname', '');
  project.link('etc/kubernetes', 'data');
  run('worker-1');
  expect(project.read(HOST_PATH.record)).toContain(HOST_PATH.kubeadmConfig);
});

test.each([
  ['cp-1', 'run_before_kubeadm'],
  ['cp-2', 'run_before_kubeadm'],
  ['etcd-1', 'start_containerd'],
  ['worker-1', 'join_cluster'],
])('with --prepare, %s stops after %s', (host, last) => {
  copyFiles(host);
  const steps = stepsOf(host);
  expect(run(host, '--prepare')).toEqual(steps.slice(0, steps.indexOf(last) + 1));
  expect(run(host)).toEqual(steps);
});

describe('the next boot', () => {
  const resumes = () => fs.existsSync(project.path(HOST_PATH.unfinished));

  test.each(['cp-1', 'cp-2', 'worker-1', 'etcd-1'])('resumes %s until it has finished', (host) => {
    copyFiles(host);
    failing = 'install_packages';
    expect(() => run(host)).toThrow();
    expect(resumes()).toBe(true);
    failing = '';
    run(host);
    expect(resumes()).toBe(false);
  });

  test('does not go on from --prepare, which would create an empty cluster during a restore', () => {
    copyFiles('cp-1');
    run('cp-1', '--prepare');
    expect(resumes()).toBe(false);
  });

  test('does not repeat a failed change of a node that is in its cluster', () => {
    copyFiles('worker-1');
    project.write(DEFAULT_PATH.kubeletKubeconfig, 'kind: Config');
    failing = 'run_before_kubeadm';
    expect(() => run('worker-1')).toThrow();
    expect(resumes()).toBe(false);
  });
});

test('a retry ends when nobody reads its output, in place of failing until the deadline', () => {
  const [preamble] = output.script('worker-1').split('install_packages()');
  const script = `${preamble}retry "print" yes`;
  const { stdout } = spawnSync('bash', [
    '-c',
    'timeout 20 bash -c "$0" | true; echo ${PIPESTATUS[0]}',
    script,
  ]);
  expect(`${stdout}`).toBe('141\n');
});
