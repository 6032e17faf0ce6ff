// kubeadm and kube-proxy say what each file comes to: the original, and the one that its app writes.
import * as fs from 'node:fs';
import * as path from 'node:path';
import * as fc from 'fast-check';
import { load, loadAll } from 'js-yaml';
import { NEWEST_PACKAGED_VERSION, TESTED_VERSIONS } from '../../projenrc/programs/install';
import { runIsolated, runIsolatedAsync, scratchFolder } from '../../projenrc/programs/isolated';
import { mapStrings } from '../../src/core/data';
import { toYaml } from '../../src/core/yaml';
import { SECRET } from '../../src/model/placeholder';
import { imported, synthesized, TWINS } from '../operations/import/apps';
import {
  clusterDump,
  DAEMON_SET_EDITS,
  daemonSet,
  proxyDump,
} from '../operations/import/documents';
import { CERTIFICATE_KEY, KUBEADM_FILES, TOKEN } from '../operations/import/generated';
import { ApiServer } from '../support/api-server';
import { programOf } from '../support/oracles';
import { treeOf } from '../support/tree';

const FILLED: Record<string, string> = {
  [SECRET.bootstrapToken]: TOKEN,
  [SECRET.certificateKey]: CERTIFICATE_KEY,
  [SECRET.caCertHash]: `sha256:${'ab'.repeat(32)}`,
};

async function inScratch<T>(
  files: Record<string, string>,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  const folder = scratchFolder();
  try {
    Object.entries(files).forEach(([name, text]) =>
      fs.writeFileSync(path.join(folder, name), text),
    );
    return await work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

async function run(program: string, args: string[], cwd: string): Promise<string> {
  const env = { KUBEADM_INIT_DRYRUN_DIR: path.join(cwd, 'generated') };
  const { status, stdout, output } = await runIsolatedAsync(program, args, {
    cwd,
    env,
    unprivileged: true,
  });
  if (status !== 0) {
    throw new Error(`${args.join(' ')}: ${output}`);
  }
  return stdout;
}

/** The documents with kubeadm's defaults, and the static pods and kubelet files that it makes of them. */
function generatedBy(version: string, documents: any[]): Promise<{ settings: any[]; files: any }> {
  const init = documents.filter(({ kind }) => kind !== 'JoinConfiguration');
  const own = documents.filter(({ apiVersion }) => apiVersion.startsWith('kubeadm'));
  return inScratch({ 'own.yaml': toYaml(...own), 'init.yaml': toYaml(...init) }, async (folder) => {
    const kubeadm = (...args: string[]) => run(programOf(version, 'kubeadm'), args, folder);
    const [migrated] = await Promise.all([
      kubeadm('config', 'migrate', '--old-config', 'own.yaml'),
      ...['control-plane all', 'etcd local', 'kubelet-start'].map((phase) =>
        kubeadm('init', 'phase', ...phase.split(' '), '--dry-run', '--config', 'init.yaml'),
      ),
    ]);
    const files = Object.entries(treeOf(path.join(folder, 'generated'))).map(([name, text]) => [
      path.basename(name),
      text,
    ]);
    return { settings: loadAll(migrated).map(comparable), files: Object.fromEntries(files) };
  });
}

/** Without secrets, the order of flags, and the marks that kube-proxy is the app's. */
function comparable(document: any): any {
  const text = JSON.stringify(document, (key, value) => {
    // `config migrate` overwrites this timeout of a v1beta4 InitConfiguration with 0s.
    if (key === 'controlPlaneComponentHealthCheck' && document.kind === 'InitConfiguration') {
      return undefined;
    }
    if (/^(token|tlsBootstrapToken|certificateKey|proxy)$/.test(key)) {
      return undefined;
    }
    if (key === 'skipPhases' || key === 'caCertHashes') {
      const rest = value.filter((item: string) => !/^addon\/kube-proxy$|^sha256:/.test(item));
      return key === 'caCertHashes' ? value.length : rest.length > 0 ? rest : undefined;
    }
    return /Args$/.test(key) && Array.isArray(value)
      ? [...value].sort((a, b) => a.name.localeCompare(b.name))
      : value;
  });
  const copy = JSON.parse(text);
  if (copy.kind === 'ClusterConfiguration') {
    copy.kubernetesVersion = copy.kubernetesVersion.replace(/^v/, '');
    const isUpstream = copy.imageRepository === 'registry.k8s.io';
    copy.dns.imageRepository ??= isUpstream ? undefined : copy.imageRepository;
  }
  return copy;
}

/** The DaemonSet and the config of the kube-proxy that kubeadm would install. */
function addonOf(version: string, documents: any[]): Promise<any[]> {
  // Older ones refuse --print-manifest beside --config, so the newest stands in for them.
  const init = toYaml(...documents.filter(({ kind }) => kind !== 'JoinConfiguration')).replace(
    version,
    NEWEST_PACKAGED_VERSION,
  );
  return inScratch({ 'init.yaml': init }, async (folder) => {
    const args = [
      'init',
      'phase',
      'addon',
      'kube-proxy',
      '--print-manifest',
      '--config',
      'init.yaml',
    ];
    const printed = await run(programOf(NEWEST_PACKAGED_VERSION, 'kubeadm'), args, folder);
    return loadAll(printed.replace(NEWEST_PACKAGED_VERSION, version)).filter(Boolean);
  });
}

const proxyConfigs = new Map<string, Promise<any>>();

/** What kube-proxy runs with, by its own account. */
async function proxyOf(version: string, objects: any[]): Promise<object> {
  const [{ data }, { spec }] = ['ConfigMap', 'DaemonSet'].map((kind) =>
    objects.find((each) => each.kind === kind),
  );
  const read = async (folder: string) => {
    const args = ['--config=in.yaml', '--write-config-to=out.yaml'];
    await run(programOf(version, 'kube-proxy'), args, folder);
    return load(fs.readFileSync(path.join(folder, 'out.yaml'), 'utf8'));
  };
  // Most of the files share one config.
  const key = version + data['config.conf'];
  proxyConfigs.set(
    key,
    proxyConfigs.get(key) ?? inScratch({ 'in.yaml': data['config.conf'] }, read),
  );
  const config = await proxyConfigs.get(key);
  return {
    config: { ...config, mode: config.mode || 'iptables' },
    kubeconfig: load(data['kubeconfig.conf']),
    spec: JSON.parse(JSON.stringify(spec, (_, value) => (value === false ? undefined : value))),
  };
}

async function expectSameEffect(text: string): Promise<void> {
  const original: any[] = loadAll(text);
  const version = original[1].kubernetesVersion.replace(/^v/, '');
  const output = synthesized(imported(text).source);
  const written = mapStrings(output.kubeadm, (value) => FILLED[value] ?? value);

  const [wanted, got] = await Promise.all(
    [original, written].map((each) => generatedBy(version, each)),
  );
  expect(Object.keys(wanted.files)).toEqual(
    expect.arrayContaining(['kube-apiserver.yaml', 'config.yaml', 'kubeadm-flags.env']),
  );
  expect(got).toEqual(wanted);
  if (!original[0].skipPhases?.includes('addon/kube-proxy')) {
    const [theirs, ours] = await Promise.all([
      proxyOf(version, await addonOf(version, original)),
      proxyOf(version, output.objects),
    ]);
    expect(ours).toEqual(theirs);
  }
}

const DISTINCT_TWINS = [...new Map(TWINS.map(([name, text]) => [text, [name, text]])).values()];

test.each(DISTINCT_TWINS)('%s has the same effect', (_, text) => expectSameEffect(text), 120_000);

test('so have generated files', async () => {
  await fc.assert(fc.asyncProperty(KUBEADM_FILES, expectSameEffect), {
    seed: 66,
    numRuns: 12,
    endOnFailure: true,
  });
}, 600_000);

test.each(TESTED_VERSIONS)(
  'none of the defaults of kubeadm %s is in the app',
  (version) => {
    const components = '--component-configs=KubeletConfiguration,KubeProxyConfiguration';
    const { stdout } = runIsolated(programOf(version, 'kubeadm'), [
      'config',
      'print',
      'init-defaults',
      components,
    ]);
    const { source, notes } = imported(stdout);

    expect(notes.replace(/.*unsupported-version.*/, '')).not.toContain('in.yaml');
    expect(source.replace(/'1\.\d+\.0'/, 'VERSION')).toContain(`{
  kubernetesVersion: VERSION,
  clusterName: 'kubernetes',
  podCidrs: [],
  controlPlane: [{ name: 'node', advertiseAddress: '1.2.3.4' }],
  kubeadm: { criSocket: 'unix:///var/run/containerd/containerd.sock' },
  kubeProxy: { configMapName: 'kube-proxy', rollOnConfigChange: false },
  security: { profile: 'none' },
  hosts: { installPackages: false, configureKernel: false, configureContainerd: false },
}`);
  },
  600_000,
);

test('applying the app of an edited DaemonSet leaves its generation, on a real API server', async () => {
  const api = await ApiServer.start();
  try {
    for (const [name, edit] of DAEMON_SET_EDITS) {
      expect(api.kubectl(['create', '-f', '-'], toYaml(daemonSet(edit))).stderr).toBe('');
      const before = api.get('daemonset', 'kube-proxy');
      const { source } = imported([clusterDump(), proxyDump(), before]);
      const applied = api.apply(synthesized(source).objects, {
        fieldManager: 'argocd',
        force: true,
      });
      const { metadata, spec } = api.get('daemonset', 'kube-proxy');

      expect([name, applied.stderr, metadata.generation, spec]).toEqual([name, '', 1, before.spec]);
      // What the API server fills in must not come back as patches.
      expect(source.includes('daemonSet?.addJsonPatch')).toBe(
        name === 'settings without an option',
      );
      api.kubectl(['delete', 'daemonset', 'kube-proxy', '--namespace=kube-system']);
    }
  } finally {
    await api.stop();
  }
}, 600_000);
