// Real Argo CD, as processes beside a cluster, and the charts and the git repository that it reads.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { condaBin, installDebian } from '../../projenrc/programs/install';
import { shellWord, shellWords } from '../../src/core/shell';
import { until } from './lab/until';

const CHARTS = path.join(__dirname, '../fixtures/charts');
const REPO_SERVER = '127.0.0.1:8081';
const REDIS = '--redis 127.0.0.1:6379';

export const HELM_VERSION = '3.19.0';

export function helmProgram(): string {
  return path.join(condaBin(`kubernetes-helm=${HELM_VERSION}`), 'helm');
}

/** Makes a chart repository of the test charts, for a web server to serve at `url`. */
export function packCharts(folder: string, url: string): void {
  const charts = fs.readdirSync(CHARTS).map((name) => path.join(CHARTS, name));
  execFileSync(helmProgram(), ['package', ...charts, '--destination', folder]);
  execFileSync(helmProgram(), ['repo', 'index', folder, '--url', url]);
}

/** Bash that commits `dist` of the working folder. */
export const COMMIT = `git init --quiet --initial-branch main
git add --all dist
git -c user.name=Test -c user.email=test@example.com commit --quiet --allow-empty --message change`;

/** One Bash script for each of Argo CD's processes. Each logs to a file in `folder`. */
export function argoCdScripts(folder: string, kubeconfig: string): string[] {
  installDebian(['git']);
  fs.mkdirSync(folder, { recursive: true });
  const env = [
    `PATH=${path.dirname(helmProgram())}:/usr/bin:${condaBin('argocd-cli=3.4.3')}`,
    `KUBECONFIG=${kubeconfig}`,
    ...['HOME', 'TMPDIR', 'ARGOCD_PLUGINSOCKFILEPATH'].map((name) => `${name}=${folder}`),
    ...['TLS', 'SSH'].map((kind) => `ARGOCD_${kind}_DATA_PATH=${folder}`),
    `ARGOCD_ASK_PASS_SOCK=${folder}/ask-pass.sock`,
    'ARGOCD_FAKE_IN_CLUSTER=true',
    'ARGOCD_GPG_ENABLED=false',
  ];
  const logged = (name: string, command: string) =>
    `exec ${command} &>${shellWord(`${folder}/${name}.log`)}`;
  const argoCd = (name: string, flags: string) =>
    logged(name, `env -i ${shellWords(env)} ARGOCD_BINARY_NAME=argocd-${name} argocd ${flags}`);
  const client = '--namespace argocd --repo-server-plaintext';
  return [
    logged('redis', `${condaBin('redis-server')}/redis-server --bind 127.0.0.1 --save ''`),
    argoCd('repo-server', `--disable-tls ${REDIS}`),
    argoCd('application-controller', `${client} --repo-server ${REPO_SERVER} ${REDIS}`),
    argoCd(
      'applicationset-controller',
      `${client} --argocd-repo-server ${REPO_SERVER} --probe-addr 127.0.0.1:8091`,
    ),
  ];
}

/** The Applications of one Argo CD, through a kubectl that must succeed. */
export class Applications {
  constructor(private readonly kubectl: (args: string[]) => string | Promise<string>) {}

  public async get(name: string): Promise<any> {
    return JSON.parse(
      await this.kubectl(['-n', 'argocd', 'get', 'application', name, '-o', 'json']),
    );
  }

  /** Has Argo CD compare it with git now, as a webhook would, and gives the result. */
  public async refreshed(name: string): Promise<any> {
    const key = 'argocd.argoproj.io/refresh';
    await until(`${name} exists`, () =>
      this.kubectl([
        '-n',
        'argocd',
        'annotate',
        '--overwrite',
        'application',
        name,
        `${key}=normal`,
      ]),
    );
    return until(`${name} is refreshed`, async () => {
      const application = await this.get(name);
      return application.metadata.annotations?.[key] === undefined && application;
    });
  }

  public async untilSynced(name: string): Promise<void> {
    await until(`${name} is in sync`, async () => {
      const { status, operation } = await this.refreshed(name);
      const { sync, conditions, operationState, resources } = status;
      if (sync.status !== 'Synced' || operation) {
        const behind = resources?.filter((each: any) => each.status !== 'Synced');
        throw new Error(JSON.stringify([conditions, operationState?.message, behind]));
      }
    });
  }
}
