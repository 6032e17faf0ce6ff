import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { Readable } from 'node:stream';
import { App, Chart } from 'cdk8s';
import { load } from 'js-yaml';
import { main } from '../../src/cli/main';
import { toYaml } from '../../src/core/yaml';
import { SECRET } from '../../src/model/placeholder';
import { CertificateRequest } from '../../src/model/record';
import { assemblyOf } from '../../src/synth/assemblies';
import { ClusterAssembly } from '../../src/synth/assembly';
import { synthesizeCluster } from '../../src/synth/files';
import { Content } from '../../src/synth/host/file';

export const FIXTURES = path.join(__dirname, '../fixtures/format-1');

export interface Ran {
  readonly code: number;
  readonly output: string;
}

/** Runs the CLI in this process. */
export async function cli(args: string[], input: string = ''): Promise<Ran> {
  let output = '';
  const capture = (text: unknown): boolean => Boolean((output += text));
  const spies = [
    jest.spyOn(process.stdout, 'write').mockImplementation(capture),
    jest.spyOn(process.stderr, 'write').mockImplementation(capture),
    jest.spyOn(process.stdout, 'on').mockReturnThis(),
    jest.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from([Buffer.from(input)]) as any),
  ];
  try {
    return { code: await main(args), output };
  } finally {
    spies.forEach((spy) => spy.mockRestore());
  }
}

export type AddFile = (host: string, path: string, content: Content, mode?: string) => void;
export type Customize = (add: AddFile, assembly: ClusterAssembly) => void;

/** A scratch folder with a dist in it, whose clusters use every kind of placeholder. */
export class Project {
  public readonly root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'secrets-')));

  public path(file: string): string {
    return path.join(this.root, file);
  }

  public read(file: string): string {
    return fs.readFileSync(this.path(file), 'utf8');
  }

  public yaml(file: string): any {
    return load(this.read(file));
  }

  public mode(file: string): string {
    return (fs.statSync(this.path(file)).mode & 0o777).toString(8);
  }

  public write(file: string, content: string | Buffer): void {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), content);
  }

  public link(file: string, target: string): void {
    fs.symlinkSync(this.path(target), this.path(file));
  }

  public remove(file: string = ''): void {
    fs.rmSync(this.path(file), { recursive: true, force: true });
  }

  /** Every file's text, and `undefined` for every folder. */
  public tree(folder: string = ''): Record<string, string | undefined> {
    const names = fs.readdirSync(this.path(folder), { recursive: true, encoding: 'utf8' }).sort();
    const textOf = (file: string) =>
      fs.lstatSync(this.path(file)).isFile() ? this.read(file) : undefined;
    return Object.fromEntries(names.map((name) => [name, textOf(path.join(folder, name))]));
  }

  public synth(customize?: Customize, name: string = 'prod'): void {
    const chart = new Chart(new App({ outdir: this.path('dist') }), name);
    const assembly = assemblyOf(chart);
    const add: AddFile = (host, file, content, mode) =>
      assembly.host(chart, host).addFile(chart, { path: file, content, mode });
    describeCluster(assembly, add);
    customize?.(add, assembly);
    this.remove(`dist/${name}`);
    synthesizeCluster(assembly).files.forEach((file) => this.write(`dist/${file.path}`, file.text));
  }

  /** Writes the fixture's secrets, which saves making RSA keys, with any changes. */
  public useSecrets(change?: (secrets: any) => void, file: string = 'secrets.yaml'): void {
    const secrets: any = load(fs.readFileSync(path.join(FIXTURES, 'secrets.yaml'), 'utf8'));
    secrets.cluster = 'prod';
    secrets.values = { cloudToken: 'the-cloud-token' };
    secrets.certificates.validDays = 365;
    secrets.certificates.issuedAt = new Date().toISOString();
    change?.(secrets);
    this.write(file, toYaml(secrets));
  }

  public secrets(...args: string[]): Promise<Ran> {
    return cli(['secrets', this.path('dist/prod'), '--out', this.path('secrets.yaml'), ...args]);
  }

  public render(...args: string[]): Promise<Ran> {
    const where = ['--secrets', this.path('secrets.yaml'), '--out', this.path('out')];
    return cli(['render', this.path('dist/prod'), ...where, ...args]);
  }
}

function describeCluster(assembly: ClusterAssembly, add: AddFile): void {
  const hosts = { cp: 'control-plane', pool: 'pool', etcd: 'etcd' } as const;
  for (const [name, role] of Object.entries(hosts)) {
    const host = assembly.declareHost(assembly.chart, name, role, []);
    host.addStep({ phase: 'kubeadm', name: 'start', body: 'true' });
  }
  assembly.values.cloudToken = 'The token of the cloud';
  const certificates: Record<string, CertificateRequest> = {};
  assembly
    .host(assembly.chart, 'etcd')
    .derive((draft) => Object.assign(draft.certificates, certificates));
  certificates['etcd.member'] = {
    authority: 'etcd',
    commonName: 'etcd',
    sans: ['etcd.example.com', '127.0.0.1', '::1', 'fd00::21'],
    usages: ['server', 'client'],
  };
  certificates.client = {
    authority: 'etcd',
    commonName: '#a, "b"+\\é',
    organizations: ['system:masters'],
    usages: ['client'],
  };
  const { bootstrapToken: token, certificateKey, caCertHash } = SECRET;
  add('cp', '/etc/init.yaml', [{ token, certificateKey }, { key: SECRET.encryptionKey('key1') }]);
  add('cp', '/etc/secret.yaml', [{ stringData: { token: SECRET.value('cloudToken') } }]);
  add('cp', '/etc/token', SECRET.value('cloudToken'));
  add('cp', '/pki/ca.crt', SECRET.authority('cluster', 'crt'), '0644');
  add('cp', '/pki/ca.key', SECRET.authority('cluster', 'key'));
  add('pool', '/etc/join.yaml', [{ token, hashes: [caCertHash], note: `not ${token}` }]);
  add('etcd', '/pki/ca.crt', SECRET.authority('etcd', 'crt'), '0644');
  for (const part of ['crt', 'key'] as const) {
    add('cp', `/pki/client.${part}`, SECRET.certificate('client', part));
    add('etcd', `/pki/member.${part}`, SECRET.certificate('etcd.member', part));
  }
}
