// The hosts are the lab's: one control plane and 19 workers, each with a real sshd, systemd,
// containerd and kubelet, in a cluster that `apply` has created. To fit into memory, the workers
// have no images and run no pod. All share this machine's cores, and the network has no latency.
import { match, strictEqual } from 'node:assert';
import * as fs from 'node:fs';
import { mapConcurrently } from '../../src/core/concurrency';
import { HOSTS_AT_ONCE } from '../../src/operations/remote/survey';
import { TAINT_KEY } from '../../src/upstream/defaults';
import { Deployment, Lab } from '../support/lab';
import { Command, medians, ROOT, run } from './measure';

const CONTROL_PLANE = { name: 'cp-1', address: '10.77.0.11' };
const WORKERS = Array.from({ length: 19 }, (_, index) => ({
  name: `w-${index + 1}`,
  address: `10.77.0.${31 + index}`,
}));
const CLI = [process.execPath, `${ROOT}/lib/src/cli/bin.js`];
const APPLY = [...CLI, 'apply', 'dist/lab', '--secrets', 'lab.secrets.yaml', '--yes'];
const STATUS = [...CLI, 'status', 'dist/lab'];
const SETUP_AT_ONCE = 5;

/** The median milliseconds of `status`, of `apply` with nothing to do, and of `ssh true` on each host. */
export async function measureHosts(): Promise<{ status: number; apply: number; ssh: number }> {
  const lab = await Lab.start('bench');
  try {
    await createCluster(lab);
    // The lab's own config names a cheaper key exchange than OpenSSH's default.
    const { sshConfig } = lab.operator;
    fs.writeFileSync(sshConfig, fs.readFileSync(sshConfig, 'utf8').replace(/^KexAlgo.*\n/m, ''));

    const addresses = lab.hosts.map(({ address }) => address).join(' ');
    const sshTrue = `printf '%s\\n' ${addresses} | xargs -P ${HOSTS_AT_ONCE} -I HOST ssh HOST true`;
    const commands = [STATUS, APPLY, ['sh', '-c', sshTrue]].map((each) => asOperator(lab, each));
    const report = run(commands[0]).stdout;
    match(report, /^"lab" is in sync and healthy\.$/m);
    strictEqual(report.match(/: (control-plane|worker), Kubernetes/g)?.length, 20);
    match(run(commands[1]).stdout, /^No changes\.$/m);
    const [status, apply, ssh] = medians(7, commands);
    return { status, apply, ssh };
  } finally {
    await lab.stop();
  }
}

async function createCluster(lab: Lab): Promise<void> {
  const deployment = new Deployment(lab);
  deployment.describe({
    controlPlane: [CONTROL_PLANE],
    workers: WORKERS,
    kubeProxy: { nodeSelector: { [TAINT_KEY.controlPlane]: '' } },
  });
  run([...CLI, 'secrets', deployment.dist, '--out', deployment.secretsFile]);
  await lab.addHosts([{ ...CONTROL_PLANE, role: 'control-plane' }]);
  await mapConcurrently(WORKERS, SETUP_AT_ONCE, async (worker) => {
    const [host] = await lab.addHosts([{ ...worker, role: 'worker' }]);
    await host.sh('ctr -n k8s.io images rm --sync $(ctr -n k8s.io images ls -q)');
  });
  run(asOperator(lab, [...APPLY, '--parallel', `${SETUP_AT_ONCE}`]));
}

function asOperator({ operator }: Lab, command: Command): Command {
  return [...operator.enter(), ...command];
}
