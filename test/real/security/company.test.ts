// One API server with the CIS profile, two OIDC providers, a KMS plugin, an audit webhook and the
// docs' recipe for structured authorization. The servers that it calls are stand-ins on its loopback.
import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, sign } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import ts from 'typescript';
import { etcdBin, kubectl, NEWEST_TESTED_VERSION } from '../../../projenrc/programs/install';
import { scratchFolder, Started } from '../../../projenrc/programs/isolated';
import * as library from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { ApiServer } from '../../support/api-server';
import { codeBlocks } from '../../support/docs';
import { until } from '../../support/lab/until';
import { flagMap } from '../../support/synth';
import { Workspace } from '../../support/workspace';
import { initDryRun, staticPodOf } from '../output/dry-run';
import { RenderedHost } from '../output/rendered';

const [STAFF, CI, AUDIT, POLICY] = ['id', 'ci', 'audit', 'policy'].map(
  (name) => `${name}.example.com`,
);
const SOCKET = '/run/kms/vault.sock';
const workspace = new Workspace(scratchFolder(), 'prod');
const file = (name: string) => path.join(workspace.root, name);
let api: ApiServer;
let servers: Started;
let flags: string[];
jest.setTimeout(600_000);

function selfSigned(name: string, hosts: string[]): void {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=test';
  const names = `subjectAltName=${hosts.map((host) => `DNS:${host}`).join()}`;
  const files = ['-keyout', file(`${name}.key`), '-out', file(`${name}.crt`)];
  execFileSync('openssl', [...request.split(' '), '-addext', names, ...files], { stdio: 'pipe' });
}

/** Runs the recipe as the docs print it, with the other options added to its cluster. */
async function render(keys: string[]): Promise<void> {
  const caCertificate = fs.readFileSync(file('private.crt'), 'utf8');
  const security: library.SecurityOptions = {
    profile: 'cis',
    oidc: {
      issuerUrl: `https://${STAFF}`,
      clientId: 'kubernetes',
      groupsClaim: 'groups',
      caCertificate,
    },
    extraOidc: [
      { issuerUrl: `https://${CI}`, clientId: 'deploy', usernamePrefix: 'ci:', caCertificate },
    ],
    encryption: { keys, kms: { vault: { socket: SOCKET } } },
    audit: {
      webhook: {
        url: `https://${AUDIT}/events`,
        caCertificate,
        token: '<secret:value.auditToken>',
      },
    },
  };
  class Cluster extends library.Cluster {
    constructor(scope: any, id: string, props: library.ClusterProps) {
      super(scope, id, { ...props, kubernetesVersion: NEWEST_TESTED_VERSION, security });
    }
  }
  const recipe = codeBlocks('docs/guides/security.md', 'ts').find((code) =>
    code.includes('authorizers'),
  )!;
  const script = ts.transpile(recipe, { module: ts.ModuleKind.CommonJS });
  workspace.synth((app) =>
    new Function('app', 'require', 'exports', script)(app, () => ({ ...library, Cluster }), {}),
  );
  await workspace.render({ auditToken: 'audit-token', policyToken: 'policy-token' });
}

beforeAll(async () => {
  selfSigned('private', [STAFF, CI, AUDIT]);
  selfSigned('public', [POLICY]);
  for (const issuer of [STAFF, CI]) {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    fs.writeFileSync(file(`${issuer}.pem`), privateKey.export({ type: 'pkcs8', format: 'pem' }));
  }
  await render(['key1', 'vault']);
  fs.cpSync(workspace.tree('cp-1'), file('host'), { recursive: true });
  const host = new RenderedHost('cp-1', file('host'), workspace.record.hosts['cp-1']);

  const documents = host.documents(HOST_PATH.kubeadmConfig);
  const { spec } = staticPodOf(
    await initDryRun(NEWEST_TESTED_VERSION, host, documents),
    'kube-apiserver',
  );
  const ours = Object.keys(flagMap(documents[1].apiServer.extraArgs));
  flags = Object.entries(flagMap(spec.containers[0].command))
    .filter(([name]) => ours.includes(name) || name.startsWith('authorization-'))
    .map(([name, value]) => `--${name}=${value}`);
  expect(spec.containers[0].volumeMounts).toContainEqual({ name: 'kms-1', mountPath: '/run/kms' });

  fs.writeFileSync(
    file('host/etc/hosts'),
    `127.0.0.1 localhost ${STAFF} ${CI} ${AUDIT} ${POLICY}\n`,
  );
  fs.cpSync(file('public.crt'), file('host/etc/ssl/certs/ca-certificates.crt'));
  const mounts = `${host.mounts}\nmount -t tmpfs tmpfs /run\nmkdir -p /run/kms /var/log/kubernetes/audit`;
  // By default a batch of events is sent after 30 seconds.
  flags.push('--audit-webhook-batch-max-wait=1s');
  api = await ApiServer.start(NEWEST_TESTED_VERSION, flags, mounts, async (network) => {
    servers = network.start(process.execPath, [
      `${__dirname}/company-servers.js`,
      workspace.root,
      SOCKET,
    ]);
    await until('the stand-ins have started', () => servers.output !== '');
    expect(servers.output).toBe('listening\n');
  });
});
afterAll(async () => {
  await api?.stop();
  fs.rmSync(workspace.root, { recursive: true });
});

function tokenOf(issuer: string, claims: object, signer = issuer): string {
  const payload = {
    iss: `https://${issuer}`,
    exp: Math.round(Date.now() / 1000) + 3600,
    ...claims,
  };
  const signed = [{ alg: 'RS256' }, payload]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${signed}.${sign('sha256', Buffer.from(signed), fs.readFileSync(file(`${signer}.pem`))).toString('base64url')}`;
}
const ADA = { sub: 'ada', aud: 'kubernetes', groups: ['admins'] };
const asAda = (command: string) =>
  api.kubectl([...command.split(' '), '--token', tokenOf(STAFF, ADA)]);

test('each provider signs its own users in, and anonymous requests stay limited', async () => {
  const whoIs = (token: string) =>
    api.kubectl([
      'auth',
      'whoami',
      '--token',
      token,
      '-o',
      'jsonpath={.status.userInfo.username} {.status.userInfo.groups[0]}',
    ]).output;
  const pipeline = { sub: 'ada', aud: 'deploy', groups: ['admins'] };
  // The server fetches the providers' keys some seconds after it has started.
  await until('both providers work', () => {
    expect(whoIs(tokenOf(STAFF, ADA))).toBe('oidc:ada oidc:admins');
    expect(whoIs(tokenOf(CI, pipeline))).toBe('ci:ada system:authenticated');
  });
  expect(whoIs(tokenOf(STAFF, ADA, CI))).toContain('Unauthorized');

  const statuses = `Promise.all(['livez', 'version'].map((at) => fetch('https://127.0.0.1:6443/' + at)))
    .then((all) => console.log(all.map(({ status }) => status).join()))`;
  const env = { NODE_TLS_REJECT_UNAUTHORIZED: '0' };
  expect(api.network.run(process.execPath, ['-e', statuses], { env }).stdout).toBe('200,401\n');
});

test("the recipe's webhook denies what RBAC allows, in its namespace only", () => {
  api.kubectl(
    'create clusterrolebinding admins --clusterrole cluster-admin --group oidc:admins'.split(' '),
  );
  api.kubectl(['create', 'namespace', 'payments']);
  for (const namespace of ['default', 'payments']) {
    expect(asAda(`create configmap ledger -n ${namespace}`)).toMatchObject({ status: 0 });
  }
  expect(asAda('delete configmap ledger -n default')).toMatchObject({ status: 0 });
  expect(asAda('delete configmap ledger -n payments').output).toContain(
    'the policy forbids that, says Bearer policy-token',
  );
});

test('the collector gets the events, with its token', async () => {
  await until('the event arrives', () =>
    expect(servers.output).toContain('Bearer audit-token oidc:ada delete ledger'),
  );
});

test('a Secret moves to the KMS plugin in the stages of the docs', async () => {
  const stored = () =>
    api.network.run(`${etcdBin()}/etcdctl`, ['get', '/registry/secrets/default/kept']).stdout;
  const moveTo = async (keys: string[]) => {
    await render(keys);
    const config = `${workspace.tree('cp-1')}/etc/kubernetes/encryption/config.yaml`;
    await api.restart([...flags, `--encryption-provider-config=${config}`]);
  };
  api.kubectl(['create', 'secret', 'generic', 'kept', '--from-literal', 'word=swordfish']);
  expect(stored()).toContain('k8s:enc:secretbox:v1:key1:');

  await moveTo(['vault', 'key1']);
  workspace.output = '';
  await workspace.cli('plan', file('previous'), file('dist'));
  const [reencrypt] = /kubectl annotate secrets .*/.exec(workspace.output)!;
  const env = {
    KUBECONFIG: api.kubeconfig,
    HOME: workspace.root,
    PATH: `${path.dirname(kubectl())}:${process.env.PATH}:/usr/sbin`,
  };
  expect(api.network.run('sh', ['-c', reencrypt], { env })).toMatchObject({ status: 0 });
  expect(stored()).toContain('k8s:enc:kms:v2:vault:');
  expect(stored()).not.toContain('swordfish');

  await moveTo(['vault']);
  expect(atob(api.get('secret', 'kept', 'default').data.word)).toBe('swordfish');
});
