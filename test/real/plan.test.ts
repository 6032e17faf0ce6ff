import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { Cilium } from '../../src';
import { scriptOf } from '../../src/operations/plan/format/wording';
import { cp, Description, members, planOf, worker } from '../operations/plan/support';

let folder: string;
beforeEach(() => (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'plan-'))));
afterEach(() => fs.rmSync(folder, { recursive: true }));

/** Runs the steps with an `ssh` that has `sh` parse each remote command, or run it if `onHost` says so. */
function run(before: Description, change: Description, onHost: string = ''): string {
  const standIns = `
    npx() { :; }; tar() { :; }; helm() { :; }; sleep() { :; }; grep() { cat >/dev/null; }
    ssh() {
      while [[ $1 != root@* ]]; do shift; done
      printf '%s\\n' "\${*:2}" >>remote.log
      sh -n -c "\${*:2}" || echo "cannot parse: \${*:2}" >&3
      ${onHost}
      echo "an-answer-$RANDOM"
    }
    exec 3>&2`;
  const { steps } = planOf(before, change);
  // The shell itself opens the CA that a step compares.
  for (const action of steps[0].actions) {
    if (action.type === 'compare-authority') {
      const file = path.join(folder, 'rendered/prod/hosts', action.on.host, action.path);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, '');
    }
  }
  const script = [standIns, ...steps.map((step, index) => scriptOf(step, index + 1))].join('\n');
  const { status, stderr } = spawnSync('bash', ['--norc', '-c', script], {
    cwd: folder,
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([0, '']);
  return fs.readFileSync(path.join(folder, 'remote.log'), 'utf8');
}

const pool = (maxPods: number): Description => ({
  extend: (cluster) => cluster.addNodePool('general', { kubelet: { config: { maxPods } } }),
});
const ipv6 = [1, 2].map((n) => ({ name: `cp-${n}`, address: `fd00::${n}` }));

test.each<[string, Description, Description, string]>([
  [
    'an upgrade',
    { ...members(1, 2, 3), ...pool(9) },
    { kubernetesVersion: '1.33.5' },
    'upgrade apply',
  ],
  ['new members', members(1, 2, 3), members(2, 3, 4, 5), 'member promote'],
  [
    'new nodes',
    pool(9),
    { controlPlane: [cp(2), cp(3), cp(4)], extend: undefined },
    'kubeadm reset',
  ],
  [
    'a SAN, over IPv6',
    { controlPlane: ipv6 },
    { apiServer: { certSans: ['a.example.com'] } },
    '"https://[fd00::2]:6443"',
  ],
  ['the proxy mode', {}, { kubeProxy: { mode: 'ipvs' } }, '--cleanup'],
  ['no kube-proxy', {}, { cni: new Cilium({ kubeProxyReplacement: true }) }, 'delete'],
  [
    'encryption of a group',
    { controlPlane: [cp(1)] },
    { security: { encryption: { resources: ['*.example.com'] } } },
    '--api-group=example.com',
  ],
])(
  'Bash runs the steps of %s, and sh can parse what reaches the hosts',
  (_, before, change, expected) => {
    expect(run(before, change)).toContain(expected);
  },
);

test("the kubelet's flags are edited as text, and the others are kept", () => {
  const flagsFile = path.join(folder, 'flags.env');
  fs.writeFileSync(
    flagsFile,
    'KUBELET_KUBEADM_ARGS="--old=1 --own=* --system-reserved=cpu=1 --v=2"\n',
  );
  const withFlags = (extraArgs: Record<string, string>) => ({
    workers: [{ ...worker(1), kubelet: { extraArgs } }],
  });
  const value = 'memory.available<5%,a;b&c|d(e)*~#{f,g}!';
  const onHost = `[[ $* != *kubeadm-flags* ]] || sh -c "systemctl() { :; }; curl() { :; }
    $(sed 's|/var/lib/kubelet/kubeadm-flags.env|./flags.env|' <<<"\${*:2}")"`;
  run(withFlags({ old: '1', v: '2' }), withFlags({ v: '3', 'eviction-hard': value }), onHost);
  expect(fs.readFileSync(flagsFile, 'utf8')).toBe(
    `KUBELET_KUBEADM_ARGS="--own=* --system-reserved=cpu=1 --v=3 --eviction-hard=${value}"\n`,
  );
});
