import { once } from 'node:events';
import * as fs from 'node:fs';
import { TESTED_VERSIONS } from '../../projenrc/programs/install';
import { Network, runIsolated, scratchFolder } from '../../projenrc/programs/isolated';
import { parseVersion } from '../../src/core/version';
import { toYaml } from '../../src/core/yaml';
import { defaultEtcdTag } from '../../src/upstream/images';
import { entryFrom, factsOf, KNOWN_MINORS, PATCH_TARGETS } from '../../src/upstream/minors';
import { PhasedKind, phaseNames } from '../../src/upstream/phases';
import { featureGatesOf } from '../../src/upstream/tables';
import { kubeadmObjection, kubeProxyObjection, programOf } from '../support/oracles';

jest.setTimeout(300_000);

let folder: string;
beforeEach(() => (folder = scratchFolder()));
afterEach(() => fs.rmSync(folder, { recursive: true }));

function written(name: string, text: string): string {
  fs.writeFileSync(`${folder}/${name}`, text);
  return `${folder}/${name}`;
}

describe.each(TESTED_VERSIONS)('the facts of %s', (text) => {
  const version = parseVersion(text)!;
  const facts = factsOf(version);
  const kubeadm = (...args: string[]) => runIsolated(programOf(text, 'kubeadm'), args).stdout;
  const clusterConfig = (api: string, fields: object = {}) =>
    toYaml(
      {
        apiVersion: `kubeadm.k8s.io/${api}`,
        kind: 'InitConfiguration',
        localAPIEndpoint: { advertiseAddress: '10.0.0.11' },
        nodeRegistration: { name: 'cp-1', criSocket: 'unix:///nonexistent' },
      },
      {
        apiVersion: `kubeadm.k8s.io/${api}`,
        kind: 'ClusterConfiguration',
        kubernetesVersion: text,
        ...fields,
      },
    );

  test('name the images that kubeadm lists', () => {
    const images = kubeadm('config', 'images', 'list', `--kubernetes-version=${text}`);
    expect(images.split('\n')).toEqual(
      expect.arrayContaining([
        `registry.k8s.io/etcd:${defaultEtcdTag(version)}`,
        `registry.k8s.io/coredns/coredns:${entryFrom(facts.coreDnsTags, version.patch)}`,
        `registry.k8s.io/pause:${facts.pauseTag}`,
      ]),
    );
  });

  test('name the config APIs that kubeadm writes and reads', () => {
    expect(kubeadm('config', 'print', 'init-defaults')).toContain(`k8s.io/${facts.kubeadmApi}\n`);
    const read = ['v1beta2', 'v1beta3', 'v1beta4'].filter(
      (api) => kubeadmObjection(text, clusterConfig(api)) === '',
    );
    expect(read).toEqual(facts.readableKubeadmApis);
  });

  test.each<[PhasedKind, string[]]>([
    ['InitConfiguration', ['init']],
    [
      'JoinConfiguration',
      [
        'join',
        '127.0.0.1:1',
        '--token=abcdef.0123456789abcdef',
        '--discovery-token-unsafe-skip-ca-verification',
        '--cri-socket=unix:///nonexistent',
      ],
    ],
  ])('name the phases that %s can skip', (kind, command) => {
    const config =
      kind === 'InitConfiguration'
        ? [`--config=${written('kubeadm.yaml', clusterConfig(facts.kubeadmApi))}`]
        : [];
    // kubeadm names the first phase that it lacks. With one planted at the end, none ever runs.
    const firstUnknown = (names: string[]) => {
      const args = [...command, ...config, `--skip-phases=${[...names, 'planted']}`];
      const { stderr } = runIsolated(programOf(text, 'kubeadm'), args, { unprivileged: true });
      return /invalid phase name: (\S+)/.exec(stderr)?.[1] ?? stderr;
    };
    const known = phaseNames(kind, version.minor);
    const ofOtherMinors = new Set(KNOWN_MINORS.flatMap((minor) => phaseNames(kind, minor)));
    known.forEach((name) => ofOtherMinors.delete(name));
    expect(firstUnknown(known)).toBe('planted');
    expect([...ofOtherMinors].map((name) => firstUnknown([name]))).toEqual([...ofOtherMinors]);
  });

  test('name the patch targets that kubeadm knows', () => {
    fs.mkdirSync(`${folder}/patches`);
    const targets = [...PATCH_TARGETS, 'planted'];
    targets.forEach((target) => written(`patches/${target}.yaml`, '{}'));
    const config = clusterConfig(facts.kubeadmApi).replace(
      'nodeRegistration:',
      `patches: { directory: ${folder}/patches }\n$&`,
    );
    const args = [
      'init',
      'phase',
      'etcd',
      'local',
      '--dry-run',
      `--config=${written('kubeadm.yaml', config)}`,
    ];
    const { output } = runIsolated(programOf(text, 'kubeadm'), args, {
      env: { KUBEADM_INIT_DRYRUN_DIR: folder },
    });
    const ignored = /Ignored the following files: .*/.exec(output)?.[0] ?? output;
    expect(targets.filter((target) => !ignored.includes(`${target}.yaml`))).toEqual(
      facts.patchTargets,
    );
  });

  test('name the oldest external etcd that kubeadm accepts', async () => {
    const network = await Network.create();
    try {
      const answer = JSON.stringify({ etcdserver: '3.0.0' });
      const serve = `http.createServer((_, to) => to.end('${answer}')).listen(2379, '127.0.0.1', console.log)`;
      await once(network.start(process.execPath, ['-e', serve]).child.stdout!, 'data');
      const etcd = { external: { endpoints: ['http://127.0.0.1:2379'] } };
      const config = written('kubeadm.yaml', clusterConfig(facts.kubeadmApi, { etcd }));
      const args = [
        'init',
        'phase',
        'preflight',
        '--dry-run',
        '--ignore-preflight-errors=IsPrivilegedUser',
        `--config=${config}`,
      ];
      const { output } = network.run(programOf(text, 'kubeadm'), args, {
        unprivileged: true,
        env: { KUBEADM_INIT_DRYRUN_DIR: folder },
      });
      const floor = /external etcd version >= ([\d.]*\d)/.exec(output)?.[1] ?? output;
      expect(floor).toBe(entryFrom(facts.externalEtcdFloors, version.patch));
    } finally {
      await network.close();
    }
  });

  test('say whether nftables needs its gate', () => {
    const gate = featureGatesOf('kube-proxy', version.minor).get('NFTablesProxyMode');
    const config = toYaml({
      apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
      kind: 'KubeProxyConfiguration',
      mode: 'nftables',
    });
    expect(kubeProxyObjection(text, config) ? 'gated' : 'available').toBe(facts.nftablesProxy);
    expect(gate?.default).toBe(facts.nftablesProxy === 'available');
  });

  test("leave kubeadm's own gates unlocked", () => {
    const gates = featureGatesOf('kubeadm', version.minor);
    const flipped = Object.fromEntries(
      gates.names.map((name) => [name, !gates.get(name)!.default]),
    );
    const reportPerVersion = (featureGates: object) =>
      kubeadmObjection(text, clusterConfig(facts.kubeadmApi, { featureGates }));
    expect(reportPerVersion(flipped)).toBe('');
    expect(reportPerVersion({ Planted: true })).toContain('Planted');
  });
});
