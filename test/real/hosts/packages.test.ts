import * as fs from 'node:fs';
import * as path from 'node:path';
import { installDebian } from '../../../projenrc/programs/install';
import { scratchFolder } from '../../../projenrc/programs/isolated';
import { Cluster, HostFile, HostOptions } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { DEFAULT_PATH } from '../../../src/upstream/defaults';
import { PrivateRoot } from '../../support/private-root';
import { Workspace } from '../../support/workspace';
import { remove } from './sample';

jest.setTimeout(300_000);

const REPOSITORY = 'http://127.0.0.1:8080/kubernetes';
const root = new PrivateRoot();
const workspace = new Workspace(scratchFolder(), 'apt');

beforeAll(async () => {
  installDebian(['dpkg-dev', 'gpg', 'gpg-agent', 'gpgv', 'python3', 'systemd']);
  await root.sh(fs.readFileSync(path.join(__dirname, 'apt-repository.sh'), 'utf8'));
});

afterAll(() => {
  root.remove();
  remove(workspace);
});

async function copyWorkerFiles(kubernetesVersion: string, hosts: HostOptions = {}): Promise<void> {
  workspace.synth((app) => {
    const cluster = new Cluster(app, workspace.name, {
      kubernetesVersion,
      controlPlane: [{ name: 'cp-1', address: '10.0.0.11' }],
      workers: [{ name: 'worker-1' }],
      // The steps that need a kernel and a systemd of their own run in the cluster tests.
      hosts: {
        configureKernel: false,
        configureContainerd: false,
        aptRepository: REPOSITORY,
        extraPackages: ['socat=1'],
        ...hosts,
      },
    });
    new HostFile(cluster, 'config', { path: DEFAULT_PATH.containerdConfig, content: '# ours\n' });
  });
  await workspace.render();
  root.copyTree(workspace.tree('worker-1'));
}

function withRepository(command: string) {
  return root.run(`
    python3 -m http.server --bind 127.0.0.1 --directory /srv 8080 &>/dev/null &
    until (: </dev/tcp/127.0.0.1/8080) 2>/dev/null; do sleep 0.05; done
    BOOTSTRAP_TIMEOUT=0 ${command}`);
}

async function installed(): Promise<string[]> {
  const format = '${Package} ${Version} ${db:Status-Want}\\n';
  return (await root.sh(`dpkg-query --show --showformat '${format}'`)).trim().split('\n');
}

const kubernetesOf = (packages: string[]) => packages.filter((line) => line.startsWith('kube'));

// Each test takes the host as the one before has left it.

test('a repository that the key did not sign installs nothing, and the wait is bounded', async () => {
  await copyWorkerFiles('1.33.4', { aptKeyUrl: `${REPOSITORY}/Other.key` });
  const { status, output } = await withRepository(HOST_PATH.bootstrapScript);
  expect(output).toMatch(/is not signed[^]*could not install the packages within 0 s/);
  expect(status).toBe(1);
  expect(kubernetesOf(await installed())).toEqual([]);
});

test('the script installs and holds the pinned version, and keeps our config', async () => {
  await copyWorkerFiles('1.33.4');
  expect(await withRepository(HOST_PATH.bootstrapScript)).toMatchObject({ status: 0 });
  const packages = await installed();
  expect(kubernetesOf(packages)).toEqual(
    ['kubeadm', 'kubectl', 'kubelet'].map((name) => `${name} 1.33.4-1.1 hold`),
  );
  expect(packages).toEqual(expect.arrayContaining(['containerd 1 install', 'socat 1 install']));
  expect(await root.sh(`cat ${DEFAULT_PATH.containerdConfig}`)).toBe('# ours\n');
});

test('another run leaves the packages alone, even for a newer version', async () => {
  await copyWorkerFiles('1.33.40');
  const result = await withRepository(HOST_PATH.bootstrapScript);
  expect(result).toMatchObject({ status: 0, output: 'bootstrap: done\n' });
  expect(await installed()).toContain('kubelet 1.33.4-1.1 hold');
});

test('an upgrade moves only the package that it names, and holds it again', async () => {
  expect(await withRepository(`${HOST_PATH.installPackages} kubeadm`)).toMatchObject({ status: 0 });
  expect(kubernetesOf(await installed())).toEqual([
    'kubeadm 1.33.40-1.1 hold',
    'kubectl 1.33.4-1.1 hold',
    'kubelet 1.33.4-1.1 hold',
  ]);
});
