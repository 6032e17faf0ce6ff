// Real Argo CD syncs a private git repository of `dist` to a real API server. No kubelet runs, so a
// pod that would restart shows as a change to its template.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { ApiObject, App, Chart } from 'cdk8s';
import { load } from 'js-yaml';
import {
  kubectl as kubectlProgram,
  kubernetesBin,
  NEWEST_TESTED_VERSION,
} from '../../projenrc/programs/install';
import { scratchFolder, succeeded } from '../../projenrc/programs/isolated';
import { ArgoCdApplicationSet, Cluster, ClusterProps, HelmAddon, HetznerCloud } from '../../src';
import { parseVersion } from '../../src/core/version';
import { helmCommands } from '../../src/model/helm';
import { HOST_PATH } from '../../src/model/host-paths';
import { APPLY_AS_ARGO_CD } from '../../src/operations/remote/api';
import { ApiServer } from '../support/api-server';
import { Applications, argoCdScripts, COMMIT, helmProgram, packCharts } from '../support/argocd';
import { codeBlocks } from '../support/docs';
import { labPackages } from '../support/lab/machine';
import { until } from '../support/lab/until';
import { Workspace } from '../support/workspace';

jest.setTimeout(600_000);

const SERVER = 'http://127.0.0.1:8880';
const REPOSITORY = `${SERVER}/cgi-bin/git/clusters`;
const TOKEN = 'a-token-for-git';
const [BOOTSTRAP, NETWORK] = ['prod-bootstrap', 'prod-network'];
const OLDER = `1.${parseVersion(NEWEST_TESTED_VERSION)!.minor - 1}.3`;

const workspace = new Workspace(path.join(scratchFolder(), 'clusters'), 'prod');
const scratch = path.dirname(workspace.root);
const applications = new Applications(kubectl);
let api: ApiServer;
let wanted: { props: Partial<ClusterProps>; values: object; site?: string; more?(app: App): void };

function bash(script: string): string {
  const programs = [kubectlProgram(), helmProgram()].map((file) => path.dirname(file));
  const env = { PATH: `${programs.join(':')}:/usr/bin`, HOME: scratch, KUBECONFIG: api.kubeconfig };
  const options = { cwd: workspace.root, env };
  return succeeded(api.network.run('bash', ['--norc', '-euc', script], options));
}

function kubectl(args: string[]): string {
  return succeeded(api.kubectl(args));
}

function merge(change: Partial<typeof wanted>): void {
  wanted = { ...wanted, ...change };
  workspace.synth((app) => {
    const cluster = new Cluster(app, 'prod', {
      kubernetesVersion: OLDER,
      controlPlane: [{ name: 'cp-1', address: '10.0.0.11', taints: [] }],
      cloud: new HetznerCloud(),
      dns: {},
      argoCd: {
        repoUrl: REPOSITORY,
        chartRepository: SERVER,
        chartVersion: '1.0.0',
        values: { hook: false },
      },
      ...wanted.props,
    });
    const chart = { repo: SERVER, chart: 'lab-cni', version: '1.0.0', namespace: 'network' };
    const values = { hook: false, ...wanted.values };
    new HelmAddon(cluster, 'network', { ...chart, podNetwork: true, values });
    if (wanted.site) {
      const content = { metadata: { name: 'site' }, data: { name: wanted.site } };
      new ApiObject(cluster, 'site', { apiVersion: 'v1', kind: 'ConfigMap', ...content });
    }
    wanted.more?.(app);
  });
  bash(COMMIT);
}

/** Each workload's identity and pod template. */
function workloads(): Record<string, string> {
  const { items } = JSON.parse(kubectl(['get', 'daemonsets,deployments', '-A', '-o', 'json']));
  return Object.fromEntries(
    items.map(({ metadata, spec }: any) => [
      metadata.name,
      { uid: metadata.uid, pod: spec.template },
    ]),
  );
}

const exists = (...words: string[]) => api.kubectl(['get', ...words]).status === 0;

/** What an Application that someone wrote by hand would apply. */
async function objectsFoundWith(source: object): Promise<string[]> {
  const metadata = { name: 'by-hand', namespace: 'argocd' };
  const destination = { server: 'https://kubernetes.default.svc', namespace: 'default' };
  const spec = { project: 'default', destination, source: { repoURL: REPOSITORY, ...source } };
  api.apply([{ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata, spec }]);
  const { status } = await applications.refreshed(metadata.name);
  kubectl(['-n', 'argocd', 'delete', 'application', metadata.name]);
  const types = (status.conditions ?? []).map(({ type }: any) => type);
  expect(types.filter((type: string) => type !== 'SharedResourceWarning')).toEqual([]);
  return titlesIn(status);
}

const titlesIn = ({ resources }: any): string[] =>
  resources.map(({ kind, name }: any) => `${kind} ${name}`).sort();

beforeAll(async () => {
  api = await ApiServer.start();
  // Argo CD deletes in the foreground, which only the garbage collector finishes.
  const manager = `${kubernetesBin(NEWEST_TESTED_VERSION)}/kube-controller-manager`;
  const flags = '--controllers garbagecollector --leader-elect=false --secure-port 0';
  api.network.start('sh', [
    '-c',
    `exec ${manager} --kubeconfig ${api.kubeconfig} ${flags} 2>/dev/null`,
  ]);
  const web = path.join(scratch, 'web');
  fs.mkdirSync(`${web}/cgi-bin`, { recursive: true });
  fs.mkdirSync(workspace.root);
  packCharts(web, SERVER);
  const backend = `#!/bin/sh\nGIT_PROJECT_ROOT=${scratch} GIT_HTTP_EXPORT_ALL=1 exec git http-backend\n`;
  fs.writeFileSync(`${web}/cgi-bin/git`, backend, { mode: 0o755 });
  fs.writeFileSync(`${scratch}/httpd.conf`, `/cgi-bin:git:${TOKEN}\n`);
  const serve = ['httpd', '-f', '-p', new URL(SERVER).host, '-h', web];
  api.network.start(`${labPackages()}/bin/busybox`, [...serve, '-c', `${scratch}/httpd.conf`]);

  merge({ props: {}, values: { extra: 'from-helm' } });
  await workspace.render({ argoCdToken: TOKEN, hcloudToken: 'x', hcloudNetwork: 'x' });
  // What the init node does. The lab runs its scripts.
  const releases = workspace.record.helmReleases!;
  bash(`kubectl ${APPLY_AS_ARGO_CD} -f dist/prod/manifests
    ${releases.flatMap((release) => helmCommands(release, 'dist/prod')).join('\n')}
    kubectl apply --server-side -f ${workspace.tree('cp-1')}${HOST_PATH.bootstrapFolder}/argocd.yaml`);
});

afterAll(async () => {
  await api?.stop();
  fs.rmSync(scratch, { recursive: true, force: true });
});

test('it opens the repository with its credential, and adopts all with no change to a pod', async () => {
  const anonymous = api.network.run('git', ['ls-remote', REPOSITORY], {
    env: { GIT_TERMINAL_PROMPT: '0' },
  });
  expect(anonymous.output).toContain('could not read Username');
  const [before, certificate] = [workloads(), api.get('secret', 'lab-cni', 'network').data];
  expect(Object.keys(before)).toHaveLength(4);

  for (const script of argoCdScripts(`${scratch}/argocd`, api.kubeconfig)) {
    api.network.start('bash', ['-c', script]);
  }
  for (const name of [BOOTSTRAP, NETWORK, 'prod-argocd']) {
    await applications.untilSynced(name);
  }
  expect(workloads()).toEqual(before);
  expect(api.get('secret', 'lab-cni', 'network').data).toEqual(certificate);
  for (const [name, namespace] of [
    ['kube-proxy', 'kube-system'],
    ['lab-cni', 'network'],
  ]) {
    const { annotations } = api.get('daemonset', name, namespace).metadata;
    expect(annotations).toHaveProperty(['argocd.argoproj.io/tracking-id']);
  }
});

test("a merge changes an add-on's values, and what only Helm had set goes", async () => {
  const certificate = api.get('secret', 'lab-cni', 'network').data;
  merge({ values: { word: 'second' } });
  await applications.untilSynced(BOOTSTRAP);
  await applications.untilSynced(NETWORK);

  expect(api.get('bridge', 'cni0', 'network').spec).toEqual({ word: 'second' });
  expect(api.get('secret', 'lab-cni', 'network').data).toEqual(certificate);
});

test('one merge syncs a new minor and an object without a namespace', async () => {
  merge({ props: { kubernetesVersion: NEWEST_TESTED_VERSION }, site: 'north' });
  await applications.untilSynced(BOOTSTRAP);

  expect(api.get('configmap', 'site', 'default').data).toEqual({ name: 'north' });
  const [{ image }] = api.get('daemonset', 'kube-proxy').spec.template.spec.containers;
  expect(image).toBe(`registry.k8s.io/kube-proxy:v${NEWEST_TESTED_VERSION}`);
});

test.each([
  { path: 'dist/prod' },
  { path: 'dist/prod', directory: { recurse: true } },
  { path: 'dist', directory: { recurse: true } },
])(
  'an Application with the source %j finds each object once, and no file of a host',
  async (source) => {
    const { status } = await applications.get(BOOTSTRAP);
    expect(await objectsFoundWith(source)).toEqual(titlesIn(status));
  },
);

test("with several clusters in dist, the guide's settings find the objects of one", async () => {
  const { status } = await applications.get(BOOTSTRAP);
  const controlPlane = [{ name: 'cp-1', address: '10.0.1.11' }];
  merge({ more: (app) => new Cluster(app, 'other', { kubernetesVersion: OLDER, controlPlane }) });
  const settings = codeBlocks('docs/guides/gitops.md', 'yaml').find((text) =>
    text.startsWith('source:'),
  )!;

  expect(await objectsFoundWith((load(settings) as any).source)).toEqual(titlesIn(status));
});

test("guarded objects stay when they leave git, and the user's own are pruned", async () => {
  const before = workloads();
  merge({ props: { ...wanted.props, cloud: undefined }, site: undefined, more: undefined });
  await applications.refreshed(BOOTSTRAP);
  await until('the ConfigMap is pruned', () => !exists('configmap', 'site'));

  expect(workloads()).toEqual(before);
  expect((await applications.refreshed(BOOTSTRAP)).status.sync.status).toBe('OutOfSync');
});

test('guarded objects and add-ons stay when the Application is deleted with all it has', async () => {
  merge({ props: { ...wanted.props, cloud: new HetznerCloud() }, site: 'north' });
  await applications.untilSynced(BOOTSTRAP);
  const before = workloads();
  const cascade = {
    metadata: { finalizers: ['resources-finalizer.argocd.argoproj.io/background'] },
  };
  const application = ['-n', 'argocd', 'application', BOOTSTRAP];
  kubectl(['patch', ...application, '--type=merge', '-p', JSON.stringify(cascade)]);
  kubectl(['delete', ...application]);

  expect(exists('configmap', 'site')).toBe(false);
  expect(workloads()).toEqual(before);
});

test('the ApplicationSet gives each cluster an Application, which syncs', async () => {
  const { users, clusters } = JSON.parse(fs.readFileSync(api.kubeconfig, 'utf8'));
  const config = { bearerToken: users[0].user.token, tlsClientConfig: { insecure: true } };
  const labels = { 'argocd.argoproj.io/secret-type': 'cluster' };
  api.apply([
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'prod', namespace: 'argocd', labels },
      stringData: {
        name: 'prod',
        server: clusters[0].cluster.server,
        config: JSON.stringify(config),
      },
    },
  ]);
  merge({
    more: (app) => new ArgoCdApplicationSet(new Chart(app, 'hub'), 'all', { repoUrl: REPOSITORY }),
  });
  // The whole folder, to show that kubectl passes over .argocd-source.yaml.
  bash('kubectl apply -f dist');
  await applications.untilSynced(BOOTSTRAP);

  expect((await applications.get(BOOTSTRAP)).spec).toMatchObject({
    source: { path: 'dist/prod/manifests' },
    destination: { name: 'prod' },
  });
  expect(api.get('configmap', 'site', 'default').data).toEqual({ name: 'north' });
});
