import * as fs from 'node:fs';
import * as path from 'node:path';
import { App, Chart } from 'cdk8s';
import { installDebian } from '../../../projenrc/programs/install';
import { runIsolated, scratchFolder } from '../../../projenrc/programs/isolated';
import { ClusterOutput, KubeletCloudDropIn } from '../../../src';
import { withKubeVip } from '../../constructs/network/support';

const SCRIPT = '/usr/local/sbin/bootstrap-node.sh';

let root: string;
beforeAll(() => installDebian(['shellcheck']), 300_000);
beforeEach(() => {
  root = scratchFolder();
  write('/bin/systemctl', `#!/bin/sh\n[ "$1" = enable ] || echo "$@"\n`);
  fs.mkdirSync(`${root}/etc/systemd/system`, { recursive: true });
});
afterEach(() => fs.rmSync(root, { recursive: true }));

function write(file: string, text: string): void {
  fs.mkdirSync(path.dirname(root + file), { recursive: true });
  fs.writeFileSync(root + file, text, { mode: 0o755 });
}

/** Copies a host's tree under `root` and runs its script there. Returns the calls to systemctl. */
function bootstrap(files: Record<string, string>, host: string, kubeadm = ''): string {
  const prefix = `hosts/${host}`;
  for (const [file, text] of Object.entries(files).filter(([f]) => f.startsWith(`${prefix}/`))) {
    write(file.slice(prefix.length), text);
  }
  expect(runIsolated('shellcheck', [root + SCRIPT]).output).toBe('');
  const script = files[prefix + SCRIPT]
    .replace(/^link_kube_vip_kubeconfig$/m, (call) => `${call}\n${kubeadm}`)
    .replace(/(?<=[ =])\/(etc|var)\//g, `${root}$&`);
  const result = runIsolated('bash', ['-c', script], {
    env: { PATH: `${root}/bin:/usr/sbin:/usr/bin:/bin` },
  });
  expect(result).toMatchObject({ status: 0 });
  return result.stdout;
}

describe('the kubelet drop-in', () => {
  const RESTART = 'daemon-reload\ntry-restart kubelet\n';
  const FLAGS = '/var/lib/kubelet/kubeadm-flags.env';
  const run = (present: boolean) => {
    const chart = new Chart(new App(), 'prod');
    new KubeletCloudDropIn(chart, 'cloud', { hosts: ['a'], present });
    return bootstrap(ClusterOutput.of(chart).files(), 'a');
  };

  test('restarts the kubelet once for each change', () => {
    expect([true, true, false, false, true].map(run)).toEqual([RESTART, '', RESTART, '', RESTART]);
  });

  test('removal also takes out the flag that kubeadm wrote, and nothing else', () => {
    run(true);
    write(FLAGS, 'KUBELET_KUBEADM_ARGS="--cloud-provider=external --node-ip=10.0.0.11"\n');
    expect([false, false].map(run)).toEqual([RESTART, '']);
    expect(fs.readFileSync(root + FLAGS, 'utf8')).toBe(
      'KUBELET_KUBEADM_ARGS="--node-ip=10.0.0.11"\n',
    );
    expect(fs.readdirSync(`${root}/etc/systemd/system/kubelet.service.d`)).toEqual([]);
  });
});

describe('kube-vip’s kubeconfig', () => {
  const LINK = '/etc/kubernetes/kube-vip.conf';
  const files = withKubeVip({ address: '10.0.0.10' }).files();
  /** Stands where kubeadm runs: writes the kubeconfigs, and prints the one that kube-vip gets. */
  const KUBEADM = `for c in admin super-admin; do echo $c > /etc/kubernetes/$c.conf; done; cat ${LINK}`;

  test('is super-admin.conf during init, and admin.conf from then on', () => {
    expect(bootstrap(files, 'cp-1', KUBEADM)).toBe('super-admin\n');
    expect(fs.readlinkSync(root + LINK)).toBe('admin.conf');
    const { ctimeMs } = fs.lstatSync(root + LINK);

    expect(bootstrap(files, 'cp-1', KUBEADM)).toBe('admin\n');
    expect(fs.lstatSync(root + LINK).ctimeMs).toBe(ctimeMs);
  });

  test('is super-admin.conf again after an init that stopped halfway, or a reset', () => {
    bootstrap(files, 'cp-1', `${KUBEADM}; exit 0`);
    expect(bootstrap(files, 'cp-1', KUBEADM)).toBe('super-admin\n');
    fs.rmSync(`${root}/etc/kubernetes/admin.conf`);
    expect(bootstrap(files, 'cp-1', KUBEADM)).toBe('super-admin\n');
  });

  test('is admin.conf on a control plane that joins', () => {
    expect(bootstrap(files, 'cp-2', KUBEADM)).toBe('admin\n');
  });
});
