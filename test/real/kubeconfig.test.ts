import * as path from 'node:path';
import { App } from 'cdk8s';
import { kubectl, kubernetesBin, NEWEST_TESTED_VERSION } from '../../projenrc/programs/install';
import { runIsolated } from '../../projenrc/programs/isolated';
import { terminalIo } from '../../src/cli/command';
import { toYaml } from '../../src/core/yaml';
import { kubeconfig } from '../../src/operations/kubeconfig/kubeconfig';
import { withFetchedKeys } from '../../src/operations/secrets/fetched-keys';
import { parseSecrets } from '../../src/operations/secrets/secrets-file';
import { SHARED_KEY_FILES, sharedKeysOf } from '../../src/operations/secrets/shared-keys';
import { ApiServer } from '../support/api-server';
import { Project } from '../support/project';
import { clusterWith } from '../support/synth';

jest.setTimeout(600_000);

const ADDRESS = '10.0.0.11';
let project: Project;
let api: ApiServer | undefined;

const secretsIn = (text: string) => parseSecrets('secrets.yaml', text)[0];

/** Gives kubeadm these shared keys of the secrets file, and has it make all other certificates. */
function kubeadmCertificates(folder: string, files: string[]): string {
  const keys = sharedKeysOf(secretsIn(project.read('secrets.yaml')));
  files.forEach((file) => project.write(`${folder}/${file}`, keys[file]!));
  const apiVersion = 'kubeadm.k8s.io/v1beta4';
  const config = toYaml(
    { apiVersion, kind: 'InitConfiguration', localAPIEndpoint: { advertiseAddress: ADDRESS } },
    {
      apiVersion,
      kind: 'ClusterConfiguration',
      kubernetesVersion: NEWEST_TESTED_VERSION,
      certificatesDir: project.path(folder),
    },
  );
  project.write('kubeadm.yaml', config);
  const kubeadm = path.join(kubernetesBin(NEWEST_TESTED_VERSION), 'kubeadm');
  const args = ['init', 'phase', 'certs', 'all', '--config', project.path('kubeadm.yaml')];
  const result = runIsolated(kubeadm, args);
  expect(result).toMatchObject({ status: 0 });
  return result.output;
}

beforeAll(async () => {
  project = new Project();
  const app = new App({ outdir: project.path('dist') });
  clusterWith({ controlPlaneEndpoint: undefined }, app);
  app.synth();
  expect((await project.secrets()).code).toBe(0);
});
afterAll(async () => {
  await api?.stop();
  project.remove();
});

test('kubeadm takes the shared keys of a new secrets file', () => {
  const output = kubeadmCertificates('given', SHARED_KEY_FILES);
  expect(output).toContain('Using existing front-proxy-ca');
  expect(output).toContain('Using the existing "sa" key');
});

test('the secrets file takes the keys that kubeadm made, and gives the same sa.pub', () => {
  kubeadmCertificates('made', ['ca.crt', 'ca.key']);
  const keys = Object.fromEntries(
    SHARED_KEY_FILES.map((file) => [file, project.read(`made/${file}`)]),
  );
  const original = project.read('secrets.yaml');
  const { text } = withFetchedKeys(original, secretsIn(original), { host: 'cp-1', keys });
  const stored = sharedKeysOf(secretsIn(text));
  for (const file of ['sa.pub', 'front-proxy-ca.crt', 'etcd/ca.crt']) {
    expect(stored[file]).toBe(keys[file]);
  }
});

test('kubectl trusts the API server, which knows the user and groups until they expire', async () => {
  kubeadmCertificates('pki', SHARED_KEY_FILES);
  const server = await ApiServer.start(NEWEST_TESTED_VERSION, [
    `--client-ca-file=${project.path('pki/ca.crt')}`,
    `--tls-cert-file=${project.path('pki/apiserver.crt')}`,
    `--tls-private-key-file=${project.path('pki/apiserver.key')}`,
  ]);
  api = server;
  expect(server.network.run('ip', ['address', 'add', ADDRESS, 'dev', 'lo']).status).toBe(0);
  const [user, group] = ['007: #a, "é"', ['no', 'dev,ops']];
  const whoami = async () => {
    const options = { secrets: project.path('secrets.yaml'), user, group, ttl: '1h' };
    const { text } = await kubeconfig(project.path('dist/prod'), options, terminalIo());
    project.write('kubeconfig', text);
    const env = { KUBECONFIG: project.path('kubeconfig'), HOME: project.root };
    return server.network.run(kubectl(), ['auth', 'whoami', '-o', 'json'], { env });
  };

  expect(JSON.parse((await whoami()).stdout).status.userInfo).toMatchObject({
    username: user,
    groups: [...group, 'system:authenticated'],
  });
  const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() - 2 * 60 * 60 * 1000);
  const expired = await whoami().finally(() => clock.mockRestore());
  expect(expired.stderr).toContain('Unauthorized');
});
