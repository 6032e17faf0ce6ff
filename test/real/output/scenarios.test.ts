import * as fs from 'node:fs';
import * as path from 'node:path';
import { TESTED_VERSIONS } from '../../../projenrc/programs/install';
import { toYaml } from '../../../src/core/yaml';
import { HOST_PATH } from '../../../src/model/host-paths';
import { featureGatesOf } from '../../../src/upstream/tables';
import { ApiServer } from '../../support/api-server';
import {
  kubeadmObjection,
  kubeletObjection,
  kubeProxyObjection,
  programOf,
} from '../../support/oracles';
import {
  AS_ARGO_CD,
  expectAcceptedManifests,
  expectLoadableProxyConfig,
  expectValidKubeadmFiles,
  expectWorkingDryRuns,
  flagObjection,
  founderOf,
  kubeProxyOf,
  manifestsOf,
  objectsOf,
} from './checks';
import { DryRun, initDryRun, kubeletOf, staticPodOf } from './dry-run';
import { documentsIn, RenderedCluster, Workspace } from './rendered';
import { addScenarios } from './scenarios';

jest.setTimeout(600_000);

const SCENARIOS = ['hardened', 'dual-stack', 'ipv6'];

describe.each(TESTED_VERSIONS)('Kubernetes %s', (version) => {
  const clusters: Record<string, RenderedCluster> = {};
  const runs: Record<string, Map<string, DryRun>> = {};
  const founder = () => founderOf(clusters.hardened)!;
  const kubelet = (scenario: string, node: string) => kubeletOf(runs[scenario].get(node)!);
  const commandOf = (scenario: string, pod: string): string[] =>
    staticPodOf(runs[scenario].get('cp-1')!, pod).spec.containers[0].command;
  let workspace: Workspace;

  beforeAll(async () => {
    workspace = new Workspace();
    workspace.synth((app) => addScenarios(app, version));
    for (const name of SCENARIOS) {
      clusters[name] = await workspace.render(name);
    }
  });
  afterAll(() => workspace.remove());

  describe.each(SCENARIOS)('%s', (name) => {
    test('kubeadm validates every file', () => expectValidKubeadmFiles(clusters[name]));
    test('kube-proxy loads its config', () => expectLoadableProxyConfig(clusters[name]));
    test('the programs accept what a dry run of kubeadm writes', async () => {
      runs[name] = await expectWorkingDryRuns(clusters[name]);
    });
  });

  test("a node's own settings and the patches take effect", () => {
    const shared = { maxOpenFiles: 12345, systemReserved: { memory: '500Mi' } };
    for (const [node, maxPods] of Object.entries({ 'cp-1': 100, 'db-1': 30, gpu: 20 })) {
      const { config, flags } = kubelet('hardened', node);
      expect(documentsIn(config)).toMatchObject([{ ...shared, maxPods }]);
      expect(flags).toContain('--cloud-provider=external');
    }
    expect(kubelet('hardened', 'gpu').flags).toContain('--node-labels=example.com/pool=gpu');
    const scheduler = staticPodOf(runs.hardened.get('cp-1')!, 'kube-scheduler');
    expect(scheduler.metadata.labels.patched).toBe('yes');
  });

  test('the address families reach the programs', () => {
    expect(kubelet('dual-stack', 'web-1').flags).toContain('--node-ip=10.0.0.31,fd00::31');
    expect(commandOf('dual-stack', 'kube-controller-manager')).toContain(
      '--cluster-cidr=10.244.0.0/16,fd00:10:244::/56',
    );
    expect(commandOf('ipv6', 'kube-apiserver')).toContain('--advertise-address=fd00::11');
    expect(documentsIn(kubelet('ipv6', 'web-1').config)[0].clusterDNS).toEqual(['fd00:10:96::a']);
  });

  describe('a planted fault is refused by', () => {
    test('kubeadm config validate', () => {
      const text = founder().text(HOST_PATH.kubeadmConfig).replace('certSANs:', 'certSans:');
      expect(kubeadmObjection(version, text)).toContain('unknown field');
    });

    test('the dry run', async () => {
      const [init, ...rest] = founder().documents(HOST_PATH.kubeadmConfig);
      const planted = { ...init, patches: { directory: '/planted' } };
      const { status, stderr } = await initDryRun(version, founder(), [planted, ...rest]);
      expect([status === 0, stderr]).toEqual([false, expect.stringContaining('/planted')]);
    });

    test('the kubelet', () => {
      const { config, flags } = kubelet('hardened', 'db-1');
      expect(kubeletObjection(version, `${config}planted: 1\n`, flags)).toContain('planted');
      expect(kubeletObjection(version, config, [...flags, '--planted'])).toContain('planted');
      expect(kubeletObjection(version, `${config}port: 70000\n`, flags)).toContain('70000');
    });

    test('kube-proxy', () => {
      const { config, flags } = kubeProxyOf(clusters.hardened);
      expect(kubeProxyObjection(version, `${config}planted: 1\n`, flags)).toContain('planted');
      const badMode = config.replace('mode: nftables', 'mode: planted');
      expect(kubeProxyObjection(version, badMode, flags)).toContain('planted');
    });

    test('the parser of flags', () => {
      const command = [...commandOf('hardened', 'kube-apiserver'), '--planted'];
      expect(flagObjection(version, command)).toContain('planted');
    });
  });

  describe('an API server with the flags and files of the hardened cluster', () => {
    const applied = { status: 0, stderr: '' };
    let api: ApiServer;

    beforeAll(async () => {
      const { extraArgs } = founder().documents(HOST_PATH.kubeadmConfig)[1].apiServer;
      const pairs = Array.isArray(extraArgs)
        ? extraArgs.map(Object.values)
        : Object.entries(extraArgs);
      const flags = pairs.map(([name, value]) => `--${name}=${value}`);
      api = await ApiServer.start(version, flags, founder().mounts);
    });
    afterAll(() => api?.stop());

    test("accepts the manifests over kubeadm's own kube-proxy, which they take over", () => {
      const [init, shared] = founder().documents(HOST_PATH.kubeadmConfig);
      const config = path.join(workspace.root, 'with-proxy.yaml');
      fs.writeFileSync(
        config,
        toYaml({ ...init, skipPhases: [] }, { ...shared, proxy: undefined }),
      );
      const addon = api.network.run(programOf(version, 'kubeadm'), [
        ...['init', 'phase', 'addon', 'kube-proxy'],
        ...['--config', config, '--kubeconfig', api.kubeconfig],
      ]);
      expect(addon.output).toContain('Applied essential addon: kube-proxy');
      const { uid } = api.get('daemonset', 'kube-proxy').metadata;

      expect(api.apply(manifestsOf(clusters.hardened), AS_ARGO_CD)).toMatchObject(applied);
      expect(api.get('daemonset', 'kube-proxy')).toMatchObject({
        metadata: { uid },
        spec: proxyDaemonSet().spec,
      });
      expect(api.kubectl(['delete', '-n', 'kube-system', 'daemonset/kube-proxy']).status).toBe(0);
    });

    test.each(SCENARIOS)('accepts the manifests of %s', (name) =>
      expectAcceptedManifests(api, clusters[name]),
    );

    test('refuses a planted field, and a planted selector', () => {
      const daemonSet = proxyDaemonSet();
      const withSpec = (spec: object) => [{ ...daemonSet, spec: { ...daemonSet.spec, ...spec } }];
      expect(api.apply(withSpec({ planted: 1 }), AS_ARGO_CD).stderr).toContain('planted');
      const selector = { matchLabels: { planted: 'yes' } };
      expect(api.apply(withSpec({ selector }), AS_ARGO_CD).stderr).toContain('immutable');
    });

    test('audits, and enforces Pod Security', () => {
      const pod = ['run', 'planted', '--image=none', '--privileged', '--dry-run=server'];
      api.kubectl(['create', 'serviceaccount', 'default']);
      expect(api.kubectl(pod).stderr).toContain('violates PodSecurity');
      const log = fs.readFileSync(api.network.path('/var/log/kubernetes/audit/audit.log'), 'utf8');
      expect(log).toContain('"resource":"daemonsets"');
    });

    test('has no feature gate that the tables lack, hidden ones included', () => {
      const metrics = api.kubectl(['get', '--raw', '/metrics']).stdout;
      const gates = [...metrics.matchAll(/^kubernetes_feature_enabled\{name="(\w+)".* (\d)$/gm)];
      const table = featureGatesOf('kube-apiserver', Number(version.split('.')[1]));
      expect(gates.length).toBeGreaterThan(100);
      expect(gates.map(([, name]) => [name, table.get(name)?.default])).toEqual(
        gates.map(([, name, value]) => [name, value === '1']),
      );
    });

    function proxyDaemonSet() {
      const isIt = (o: any) => o.kind === 'DaemonSet' && o.metadata.name === 'kube-proxy';
      return objectsOf(clusters.hardened).find(isIt);
    }
  });
});
