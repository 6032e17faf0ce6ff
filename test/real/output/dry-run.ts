import * as fs from 'node:fs';
import * as path from 'node:path';
import { Network, RunResult, scratchFolder } from '../../../projenrc/programs/isolated';
import { toYaml } from '../../../src/core/yaml';
import { HOST_PATH } from '../../../src/model/host-paths';
import { DEFAULT_PATH } from '../../../src/upstream/defaults';
import { programOf } from '../../support/oracles';
import { treeOf } from '../../support/tree';
import { documentsIn, RenderedHost } from './rendered';

export interface DryRun extends RunResult {
  /** What kubeadm would have written, by file name. */
  readonly files: Record<string, string>;
}

/** Dry-runs `kubeadm init` with the given arguments, on a view of the host's files. */
async function dryRun(
  version: string,
  host: RenderedHost,
  config: string,
  args: string[],
): Promise<DryRun> {
  // A dry run copies only the cluster's CA to its folder, and then fails on any other that it finds.
  const etcdPki = `${DEFAULT_PATH.pki}/etcd`;
  const hideEtcdCa = host.has(`${etcdPki}/ca.key`) ? `mount -t tmpfs tmpfs ${etcdPki}` : '';
  const network = await Network.create(host.record.addresses, `${host.mounts}\n${hideEtcdCa}`);
  const folder = scratchFolder();
  try {
    const file = path.join(folder, 'kubeadm-config');
    fs.writeFileSync(file, config);
    const result = await network.start(
      programOf(version, 'kubeadm'),
      ['init', ...args, '--dry-run', '--config', file],
      { env: { KUBEADM_INIT_DRYRUN_DIR: folder }, timeout: 120_000 },
    ).ended;
    const files = Object.entries(treeOf(folder)).map(([at, text]) => [path.basename(at), text]);
    return { ...result, files: Object.fromEntries(files) };
  } finally {
    await network.close();
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** A flag overrides the config's `skipPhases`, so preflight is added to that list instead. */
export function initDryRun(version: string, founder: RenderedHost, documents: any[]) {
  const [init, ...rest] = documents;
  const skipPhases = ['preflight', ...(init.skipPhases ?? [])];
  return dryRun(version, founder, toYaml({ ...init, skipPhases }, ...rest), []);
}

/**
 * What kubeadm would give the kubelet of a node that joins. `join --dry-run` needs a cluster, so
 * init's phase of the same name is run with that node's registration and patches.
 */
export function joinDryRun(version: string, founder: RenderedHost, node: RenderedHost) {
  const [init, ...shared] = founder.documents(HOST_PATH.kubeadmConfig);
  const [{ nodeRegistration, patches }] = node.documents(HOST_PATH.kubeadmConfig);
  const config = toYaml({ ...init, nodeRegistration, patches }, ...shared);
  return dryRun(version, node, config, ['phase', 'kubelet-start']);
}

export function kubeletOf({ files }: DryRun): { config: string; flags: string[] } {
  const flags = /"(.*)"/.exec(files['kubeadm-flags.env'])![1];
  return { config: files['config.yaml'], flags: flags.split(' ').filter(Boolean) };
}

export function staticPodOf({ files }: DryRun, name: string): any {
  return documentsIn(files[`${name}.yaml`])[0];
}
