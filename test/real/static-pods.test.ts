import * as fs from 'node:fs';
import * as path from 'node:path';
import { NEWEST_TESTED_VERSION, TESTED_VERSIONS } from '../../projenrc/programs/install';
import { runIsolated, scratchFolder } from '../../projenrc/programs/isolated';
import { toYaml } from '../../src/core/yaml';
import { parseRelease } from '../../src/model/release';
import { factsOf } from '../../src/upstream/minors';
import { BROKEN_PATCHES, PatchCase, SOUND_PATCHES } from '../rules/patch-cases';
import { cluster, findingsOf, init, summary } from '../rules/support';
import { programOf } from '../support/oracles';
import { treeOf } from '../support/tree';

/** The configuration, and the pods that a dry run of one phase writes from it. */
function written(version: string, phase: string[], patch?: PatchCase) {
  const folder = scratchFolder();
  try {
    const [file, directory, out] = ['kubeadm.yaml', 'patches', 'out'].map((name) =>
      path.join(folder, name),
    );
    [directory, out].forEach((each) => fs.mkdirSync(each));
    if (patch) {
      fs.writeFileSync(path.join(directory, patch.name), toYaml(patch.patch));
    }
    const apiVersion = `kubeadm.k8s.io/${factsOf(parseRelease(version)!).kubeadmApi}`;
    const config = cluster({ apiVersion, kubernetesVersion: version });
    const nodeRegistration = { criSocket: 'unix:///run/absent.sock' };
    fs.writeFileSync(
      file,
      toYaml(init({ apiVersion, nodeRegistration, patches: { directory } }), config),
    );
    const { status } = runIsolated(
      programOf(version, 'kubeadm'),
      ['init', 'phase', ...phase, '--dry-run', '--config', file],
      { env: { KUBEADM_INIT_DRYRUN_DIR: out } },
    );
    const pods = Object.entries(treeOf(out)).filter(([name]) => name.endsWith('.yaml'));
    return { status, config, pods: Object.fromEntries(pods) };
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

test.each(TESTED_VERSIONS)('the pods of kubeadm %s agree with their configuration', (version) => {
  const { config, pods } = written(version, ['control-plane', 'all']);
  const all = { ...pods, ...written(version, ['etcd', 'local']).pods };
  expect(Object.keys(all)).toHaveLength(4);
  expect(findingsOf({ 'kubeadm.yaml': [config], ...all }).map(summary)).toEqual([]);
});

test.each<PatchCase & { rule?: string }>([...SOUND_PATCHES, ...BROKEN_PATCHES])(
  'kubeadm stops exactly at the patches of invalid-patch: $name $patch',
  (patch) => {
    const { status } = written(NEWEST_TESTED_VERSION, ['etcd', 'local'], patch);
    expect(status).toBe(patch.rule === 'invalid-patch' ? 1 : 0);
  },
);
