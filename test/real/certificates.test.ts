import * as path from 'node:path';
import {
  etcdBin,
  installDebian,
  kubernetesBin,
  NEWEST_TESTED_VERSION,
} from '../../projenrc/programs/install';
import { Network, runIsolated } from '../../projenrc/programs/isolated';
import { toYaml } from '../../src/core/yaml';
import { Project } from '../support/project';

jest.setTimeout(600_000);

let project: Project;
let kubeadm: string;
beforeAll(() => {
  installDebian(['openssl']);
  kubeadm = path.join(kubernetesBin(NEWEST_TESTED_VERSION), 'kubeadm');
});

/** Runs a program in the project's folder, and expects it to succeed. */
function run(program: string, args: string): string {
  const result = runIsolated(program, args.split(' '), { cwd: project.root });
  expect(result).toMatchObject({ status: 0 });
  return result.output;
}

function writeKubeadmConfig(certificatesDir: string, more: object = {}): void {
  const apiVersion = 'kubeadm.k8s.io/v1beta4';
  const init = { kind: 'InitConfiguration', localAPIEndpoint: { advertiseAddress: '192.0.2.1' } };
  const cluster = {
    kind: 'ClusterConfiguration',
    kubernetesVersion: NEWEST_TESTED_VERSION,
    certificatesDir: project.path(certificatesDir),
    ...more,
  };
  project.write('kubeadm.yaml', toYaml({ apiVersion, ...init }, { apiVersion, ...cluster }));
}

/** Has kubeadm make both CAs, and gives the flags that take them. */
function kubeadmCas(encryptionAlgorithm: string): string[] {
  writeKubeadmConfig('old', { encryptionAlgorithm });
  run(kubeadm, 'init phase certs ca --config kubeadm.yaml');
  run(kubeadm, 'init phase certs etcd-ca --config kubeadm.yaml');
  return Object.entries({ '--ca': 'old/ca', '--etcd-ca': 'old/etcd/ca' }).flatMap(
    ([flag, stem]) => [
      ...[`${flag}-cert`, project.path(`${stem}.crt`)],
      ...[`${flag}-key`, project.path(`${stem}.key`)],
    ],
  );
}

describe.each(['new', 'RSA-2048', 'ECDSA-P256'])('with %s CAs', (kind) => {
  const TRUST = 'out/hosts/etcd/pki/ca.crt';
  const MEMBER = 'out/hosts/etcd/pki/member';
  const CLIENT = 'out/hosts/cp/pki/client';

  beforeAll(async () => {
    project = new Project();
    project.synth();
    expect((await project.secrets(...(kind === 'new' ? [] : kubeadmCas(kind)))).code).toBe(0);
    project.write('secrets.yaml', project.read('secrets.yaml').replace('Token: ""', 'Token: x'));
    expect((await project.render()).code).toBe(0);
  });
  afterAll(() => project.remove());

  test('openssl accepts each certificate for its purposes and names, and no others', () => {
    const verify = `verify -x509_strict -CAfile ${TRUST}`;
    run('openssl', `${verify} -purpose sslserver -verify_hostname etcd.example.com ${MEMBER}.crt`);
    run('openssl', `${verify} -purpose sslclient -verify_ip fd00::21 ${MEMBER}.crt`);
    run('openssl', `${verify} -purpose sslclient ${CLIENT}.crt`);
    const asServer = `${verify} -purpose sslserver ${CLIENT}.crt`.split(' ');
    expect(runIsolated('openssl', asServer, { cwd: project.root }).output).toMatch(/purpose/);
    expect(run('openssl', `x509 -noout -subject -nameopt utf8 -in ${CLIENT}.crt`)).toBe(
      'subject=O=system:masters, CN=#a, "b"+\\é\n',
    );
  });

  test('kubeadm signs with the CA, and prints the same hash for it', () => {
    for (const file of ['ca.crt', 'ca.key']) {
      project.write(`pki/${file}`, project.read(`out/hosts/cp/pki/${file}`));
    }
    writeKubeadmConfig('pki');
    expect(run(kubeadm, 'init phase certs ca --config kubeadm.yaml')).toContain(
      'Using existing ca',
    );
    project.write(
      'admin.conf',
      run(kubeadm, 'kubeconfig user --client-name a --config kubeadm.yaml').replace(
        /^[WI]\d{4} .*\n/gm,
        '',
      ),
    );
    const [hash] = project.yaml('out/hosts/pool/etc/join.yaml').hashes;
    expect(
      run(kubeadm, 'token create --dry-run --print-join-command --kubeconfig admin.conf'),
    ).toContain(`--discovery-token-ca-cert-hash ${hash}`);
  });

  test('rendering again changes nothing, until a request changes or all are renewed', async () => {
    expect((await project.render()).output).toContain(': 0 files changed');
    project.synth((_, assembly) =>
      assembly
        .host(assembly.chart, 'etcd')
        .derive(({ certificates }) => certificates['etcd.member'].sans?.push('10.0.0.9')),
    );
    const withoutIssuing = await project.render();
    expect(withoutIssuing.output).toMatch(
      kind === 'ECDSA-P256' ? /--issue-cert/ : /3 files changed/,
    );
    const client = project.read(`${CLIENT}.crt`);
    await project.secrets('--issue-certificates');
    await project.render();
    run('openssl', `verify -CAfile ${TRUST} -verify_ip 10.0.0.9 ${MEMBER}.crt`);
    expect(project.read(`${CLIENT}.crt`)).toBe(client);

    await project.secrets('--renew-certificates');
    expect((await project.render()).output).toContain(': 6 files changed');
  });

  test('etcd serves with its certificate and admits only the client that has one', async () => {
    const network = await Network.create();
    const options = { cwd: project.root };
    const url = 'https://127.0.0.1:2379';
    const etcdctl = (args: string) =>
      network.run(
        path.join(etcdBin(), 'etcdctl'),
        `--endpoints ${url} --cacert ${TRUST} ${args}`.split(' '),
        options,
      );
    try {
      const tls = `--cert-file ${MEMBER}.crt --key-file ${MEMBER}.key --trusted-ca-file ${TRUST} --client-cert-auth`;
      const urls = `--listen-client-urls ${url} --advertise-client-urls ${url}`;
      const quick = '--heartbeat-interval 10 --election-timeout 100';
      network.start(path.join(etcdBin(), 'etcd'), `${tls} ${urls} ${quick}`.split(' '), options);
      const put = etcdctl(`--cert ${CLIENT}.crt --key ${CLIENT}.key --command-timeout 60s put a b`);
      expect(put.stdout).toBe('OK\n');
      expect(etcdctl('--command-timeout 500ms get a').status).toBe(1);
    } finally {
      await network.close();
    }
  });
});
