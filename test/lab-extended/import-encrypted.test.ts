// The import guide's recipe for a cluster that encrypts Secrets, up to a restore on a blank machine.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { toYaml } from '../../src/core/yaml';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import {
  apply,
  APPLY,
  expectInSync,
  failing,
  fetchSnapshot,
  RESTORE,
  SECRETS,
  statusOf,
} from '../lab/commands';
import { synthesized } from '../operations/import/apps';
import { codeBlocks } from '../support/docs';
import {
  Deployment,
  LAB_VERSION,
  labSuite,
  prepareForPlainKubeadm,
  until,
  withLabSettings,
} from '../support/lab';

const NODE = { name: 'cp-1', address: '10.77.0.11', role: 'control-plane' } as const;
const FOLDER = '/etc/kubernetes/enc';
const KEY = randomBytes(32).toString('base64');
const RECIPE = codeBlocks('docs/guides/import.md', 'ts').find((code) => code.includes('aescbc'))!;

const ENCRYPTION = `apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
  - resources: [secrets]
    providers: [{ aescbc: { keys: [{ name: key1, secret: "${KEY}" }] } }, { identity: {} }]
`;
const PLAIN_KUBEADM = `apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: { advertiseAddress: ${NODE.address} }
skipPhases: [addon/coredns, addon/kube-proxy]
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v${LAB_VERSION}
apiServer:
  extraArgs: [{ name: encryption-provider-config, value: ${FOLDER}/config.yaml }]
  extraVolumes: [{ name: enc, hostPath: ${FOLDER}, mountPath: ${FOLDER} }]
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
failSwapOn: false
`;

let deployment: Deployment;
let app: string;

function synth(source: string): void {
  for (const [file, text] of Object.entries(synthesized(source).files)) {
    const target = path.join(deployment.root, 'dist', file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, text);
  }
}

const step = labSuite('import-encrypted', async (lab) => {
  const [host] = await lab.addHosts([NODE]);
  await prepareForPlainKubeadm(host);
  await host.write(`${FOLDER}/config.yaml`, ENCRYPTION, '0600');
  await host.write('/root/plain.yaml', withLabSettings(PLAIN_KUBEADM));
  await host.sh('kubeadm init --config /root/plain.yaml');
  await lab.fetchKubeconfig(NODE.name);
  await lab.kubectl(['create', 'secret', 'generic', 'kept', '--from-literal', 'word=swordfish']);

  deployment = new Deployment(lab);
  app = await lab.operator.sh(`
    kubectl -n kube-system get -o yaml cm/kubeadm-config cm/kubelet-config >dump.yaml
    kubectl get nodes -o yaml >nodes.yaml
    cdk8s-kubeadm import dump.yaml nodes.yaml --name lab`);
  synth(app);
  await lab.operator.sh(`
    for file in ca.crt ca.key; do ssh cp-1 cat ${DEFAULT_PATH.pki}/$file >$file; done
    cdk8s-kubeadm secrets dist/lab --out lab.secrets.yaml --ca-cert ca.crt --ca-key ca.key`);
});

step(
  'until the description has the keys, status says that a restore would lack them',
  async (lab) => {
    const { problems } = await statusOf(lab, SECRETS);
    expect(problems.map(({ message }) => message).join()).toContain('has an encryption key key1');
  },
);

step('with the recipe, a random key is refused, and the real one is adopted', async (lab) => {
  const named = app.replace('new Cluster(', 'const cluster = new Cluster(');
  synth(named.replace('app.synth();', `${RECIPE}app.synth();`));
  expect(await failing(lab, `${APPLY} --adopt`)).toContain('key1 is not the one that cp-1 has');

  const secrets = { ...deployment.secrets(), encryptionKeys: { key1: KEY } };
  fs.writeFileSync(deployment.secretsFile, toYaml(secrets));
  expect(await apply(lab, '--adopt')).toContain('restart kube-apiserver');
  await lab.operator.sh('cdk8s-kubeadm secrets dist/lab --out lab.secrets.yaml --fetch-keys');
  await expectInSync(lab, SECRETS);
});

step('a restore onto a blank machine can read the Secret', async (lab) => {
  await fetchSnapshot(lab, NODE.name);
  expect(await lab.operator.sh('grep -c swordfish snapshot.db || true')).toBe('0');
  await lab.killHost(NODE.name);
  await prepareForPlainKubeadm((await lab.addHosts([NODE]))[0]);
  await lab.operator.sh(`${RESTORE} --snapshot snapshot.db`);
  const { data } = await until('the Secret can be read', () => lab.get('secret', 'kept'));
  expect(data.word).toBe(Buffer.from('swordfish').toString('base64'));
});
