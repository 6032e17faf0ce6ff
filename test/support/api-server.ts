import { generateKeyPairSync } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  etcdBin,
  kubectl,
  kubernetesBin,
  NEWEST_TESTED_VERSION,
} from '../../projenrc/programs/install';
import { Network, RunResult, scratchFolder, Started } from '../../projenrc/programs/isolated';

export interface ApplyOptions {
  readonly fieldManager?: string;
  /** Takes over fields that another manager owns, as Argo CD does. */
  readonly force?: boolean;
  readonly dryRun?: boolean;
}

export interface AccessOptions {
  /** Without one, the question is about the whole cluster. */
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
}

const TOKEN = 'test-administrator';
const ETCD_URL = 'http://127.0.0.1:2379';

/** A real kube-apiserver with RBAC, on real etcd, in a network of its own. No controller runs. */
export class ApiServer {
  /** `args` are further flags for kube-apiserver. `mounts` is as in `Network.create`. `first` starts what the server needs. */
  public static async start(
    version = NEWEST_TESTED_VERSION,
    args: string[] = [],
    mounts = '',
    first?: (network: Network) => Promise<void>,
  ): Promise<ApiServer> {
    const binary = path.join(kubernetesBin(version), 'kube-apiserver');
    const etcd = path.join(etcdBin(version), 'etcd');
    const api = new ApiServer(await Network.create([], mounts), scratchFolder(), binary);
    try {
      await first?.(api.network);
      api.programs.push(
        api.network.start(etcd, [`--data-dir=${api.folder}/etcd`, '--unsafe-no-fsync']),
      );
      await api.restart(args);
    } catch (error) {
      await api.stop();
      throw error;
    }
    return api;
  }

  /** An administrator's, for programs that run in `network`. */
  public readonly kubeconfig: string;
  /** etcd, and then kube-apiserver. */
  private readonly programs: Started[] = [];

  private constructor(
    public readonly network: Network,
    private readonly folder: string,
    private readonly binary: string,
  ) {
    this.kubeconfig = path.join(folder, 'kubeconfig');
  }

  /** Starts kube-apiserver anew on the same data. Tokens of service accounts do not outlast that. */
  public async restart(args: string[]): Promise<void> {
    await this.programs[1]?.stop();
    const hasChain = args.some((arg) => arg.startsWith('--authorization-config='));
    const modes = hasChain ? [] : ['--authorization-mode=Node,RBAC'];
    this.programs[1] = this.network.start(this.binary, [...this.prepare(), ...modes, ...args]);
    await this.untilReady(this.programs);
  }

  public kubectl(args: string[], input?: string): RunResult {
    const env = { KUBECONFIG: this.kubeconfig, HOME: this.folder };
    return this.network.run(kubectl(), args, { env, input });
  }

  /** Strict server-side apply of objects, or of the file or folder at a path. */
  public apply(what: string | object[], options: ApplyOptions = {}): RunResult {
    const args = [
      ...['apply', '--server-side', '--validate=strict'],
      ...(options.fieldManager ? [`--field-manager=${options.fieldManager}`] : []),
      ...(options.force ? ['--force-conflicts'] : []),
      ...(options.dryRun ? ['--dry-run=server'] : []),
    ];
    if (typeof what === 'string') {
      return this.kubectl([...args, '--filename', what]);
    }
    // Not as a List, which kubectl would validate by itself in place of the server.
    const stream = what.map((object) => JSON.stringify(object)).join('\n');
    return this.kubectl([...args, '--filename', '-'], stream);
  }

  /** Whether RBAC lets a service account do it. `resource` is as in `leases.coordination.k8s.io`. */
  public canI(
    account: { namespace: string; name: string },
    verb: string,
    resource: string,
    { namespace, name, subresource }: AccessOptions = {},
  ): boolean {
    const { stdout, output } = this.kubectl([
      ...['auth', 'can-i', verb, name ? `${resource}/${name}` : resource],
      `--as=system:serviceaccount:${account.namespace}:${account.name}`,
      namespace ? `--namespace=${namespace}` : '--all-namespaces',
      ...(subresource ? [`--subresource=${subresource}`] : []),
    ]);
    // A misspelt resource also gets a "no", which would prove nothing.
    if (!/^(yes|no)\b/.test(stdout) || output.includes("doesn't have a resource type")) {
      throw new Error(`kubectl auth can-i ${verb} ${resource} failed:\n${output}`);
    }
    return stdout.startsWith('yes');
  }

  /** One object, or the list if there is no name. */
  public get(resource: string, name?: string, namespace = 'kube-system'): any {
    const names = name ? [name] : [];
    const result = this.kubectl(['get', resource, ...names, '-n', namespace, '-o', 'json']);
    if (result.status !== 0) {
      throw new Error(result.output);
    }
    return JSON.parse(result.stdout);
  }

  public async stop(): Promise<void> {
    await this.network.close();
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  /** Writes the credentials, and returns the server's flags. */
  private prepare(): string[] {
    const write = (name: string, content: string | Buffer) => {
      fs.writeFileSync(path.join(this.folder, name), content);
      return path.join(this.folder, name);
    };
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const key = write('sa.key', privateKey.export({ type: 'sec1', format: 'pem' }));
    const cluster = { server: 'https://127.0.0.1:6443', 'insecure-skip-tls-verify': true };
    const kubeconfig = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user: { token: TOKEN } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    };
    write('kubeconfig', JSON.stringify(kubeconfig));
    return [
      `--etcd-servers=${ETCD_URL}`,
      `--cert-dir=${this.folder}`,
      `--token-auth-file=${write('tokens.csv', `${TOKEN},admin,admin,system:masters\n`)}`,
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      '--service-cluster-ip-range=10.96.0.0/12',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      '--allow-privileged',
    ];
  }

  private async untilReady(programs: Started[]): Promise<void> {
    const deadline = Date.now() + 180_000;
    const listens = () => programs[1].output.includes('Serving securely');
    const answers = (url: string) => this.kubectl(['get', '--raw', url]).status === 0;
    while (!(listens() && answers('/readyz') && answers('/api/v1/namespaces/kube-system'))) {
      if (Date.now() > deadline || programs.some((program) => !program.running)) {
        const logs = programs.map((program) => program.output.slice(-2000)).join('\n');
        throw new Error(`The API server did not become ready:\n${logs}`);
      }
      await sleep(300);
    }
  }
}
