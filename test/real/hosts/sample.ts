import * as fs from 'node:fs';
import { scratchFolder } from '../../../projenrc/programs/isolated';
import { Cluster, ClusterProps, Flannel, HostFile } from '../../../src';
import { HOSTILE_TEXT } from '../../support/hostile-text';
import { Workspace } from '../../support/workspace';

/** Without root, the tests run in a user namespace that has no other group. */
export const OWNER = process.getuid?.() === 0 ? 'root:adm' : 'root:root';

export const SAMPLE_HOSTS = ['cp-1', 'cp-2', 'etcd-1', 'worker-1', 'general'];

/** Texts that a YAML writer or reader is likely to change. */
export const AWKWARD_FILES: Record<string, string> = {
  hostile: HOSTILE_TEXT,
  empty: '',
  'blank-lines': '\n\n  indented\n\n\n',
  'line-ends': 'dos\r\nmac\rnel\u0085separator\u2028end',
  controls: '\ufeffbom \u001b[0m \u007f\ttab \n',
  markers: '---\n...\n## template: jinja\n{{ v1.region }}\n',
  yaml11: 'on',
};

const EVERYTHING: ClusterProps = {
  kubernetesVersion: '1.33.4',
  kubeVip: { address: '10.0.0.10' },
  controlPlane: [1, 2].map((n) => ({
    name: `cp-${n}`,
    address: `10.0.0.1${n}`,
    secondaryAddress: `fd00::1${n}`,
  })),
  workers: [{ name: 'worker-1', address: '10.0.0.31', secondaryAddress: 'fd00::31' }],
  podCidrs: ['10.244.0.0/16', 'fd00:10:244::/56'],
  etcd: {
    members: [1, 2, 3].map((n) => ({ name: `etcd-${n}`, address: `10.0.0.2${n}` })),
    firewall: true,
    snapshots: { afterSnapshot: ['cp "$1" /mnt/backups/'] },
    defragmentation: {},
    clients: ['backup.example.com', '10.0.0.0/28', 'fd00:1::/64'],
  },
  kubeProxyService: { owner: OWNER },
  cni: new Flannel(),
  security: { profile: 'cis' },
  monitoring: { sources: ['10.0.0.0/24'] },
  waivers: [{ rule: 'cis-departure', reason: 'The sample needs the files of both options.' }],
  hosts: {
    registryMirrors: { 'registry.invalid': 'http://127.0.0.1:5000' },
    containerdConfig: {
      plugins: { 'io.containerd.grpc.v1.cri': { image_decryption: { key_model: HOSTILE_TEXT } } },
    },
    beforeKubeadm: [`cat >/etc/before <<'END'\n${HOSTILE_TEXT}\nEND`],
    afterKubeadm: ['echo joined'],
  },
};

/** Renders a cluster that has every kind of host, script, unit and placeholder. */
export async function renderSample(hosts: ClusterProps['hosts'] = {}): Promise<Workspace> {
  const workspace = new Workspace(scratchFolder(), 'sample');
  workspace.synth((app) => {
    const props = { ...EVERYTHING, hosts: { ...EVERYTHING.hosts, ...hosts } };
    const cluster = new Cluster(app, workspace.name, props);
    cluster.addNodePool('general');
    const secret = HostFile.placeholder(cluster, 'own', 'A secret of the user');
    const files = { ...AWKWARD_FILES, secret, compressible: HOSTILE_TEXT.repeat(20) };
    for (const [name, content] of Object.entries(files)) {
      new HostFile(cluster, name, { path: `/etc/own/${name}`, content });
    }
    new HostFile(cluster, 'documents', {
      path: '/etc/own/documents.yaml',
      documents: [{ ...AWKWARD_FILES, secret }],
      owner: OWNER,
    });
  });
  await workspace.render({ own: SECRET_TEXT });
  return workspace;
}

export const SECRET_TEXT = `secret ${HOSTILE_TEXT}`;

export function remove(workspace: Workspace | undefined): void {
  if (workspace) {
    fs.rmSync(workspace.root, { recursive: true, force: true });
  }
}
