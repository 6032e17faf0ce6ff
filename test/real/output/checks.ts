// What every rendered cluster must pass, whichever scenario or example it comes from.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { runIsolated } from '../../../projenrc/programs/isolated';
import { HOST_PATH } from '../../../src/model/host-paths';
import { DEFAULT_PATH } from '../../../src/upstream/defaults';
import { ApiServer } from '../../support/api-server';
import {
  kubeadmObjection,
  kubeletObjection,
  kubeProxyObjection,
  programOf,
} from '../../support/oracles';
import { treeOf } from '../../support/tree';
import { DryRun, initDryRun, joinDryRun, kubeletOf, staticPodOf } from './dry-run';
import { documentsIn, RenderedCluster, RenderedHost } from './rendered';

/** As the bootstrap script and Argo CD apply. */
export const AS_ARGO_CD = { fieldManager: 'argocd-controller', force: true };

export function nodesOf({ hosts }: RenderedCluster): RenderedHost[] {
  return hosts.filter((host) => host.has(HOST_PATH.kubeadmConfig));
}

export function founderOf(cluster: RenderedCluster): RenderedHost | undefined {
  const kindOf = (host: RenderedHost) => host.documents(HOST_PATH.kubeadmConfig)[0].kind;
  return nodesOf(cluster).find((host) => kindOf(host) === 'InitConfiguration');
}

export function expectValidKubeadmFiles(cluster: RenderedCluster): void {
  expect(nodesOf(cluster)).not.toEqual([]);
  for (const node of nodesOf(cluster)) {
    const objection = kubeadmObjection(cluster.version, node.text(HOST_PATH.kubeadmConfig));
    expect([node.name, objection]).toEqual([node.name, '']);
  }
}

/** Dry-runs every node, gives the result to the programs that it is for, and returns it by node. */
export async function expectWorkingDryRuns(cluster: RenderedCluster): Promise<Map<string, DryRun>> {
  const { version } = cluster;
  const founder = founderOf(cluster)!;
  const runs = new Map<string, DryRun>();
  for (const node of nodesOf(cluster)) {
    const run = await (node === founder
      ? initDryRun(version, founder, founder.documents(HOST_PATH.kubeadmConfig))
      : joinDryRun(version, founder, node));
    expect([node.name, run.status === 0 ? '' : run.stderr]).toEqual([node.name, '']);
    const { config, flags } = kubeletOf(run);
    expect([node.name, kubeletObjection(version, config, flags)]).toEqual([node.name, '']);
    runs.set(node.name, run);
  }

  const init = runs.get(founder.name)!;
  expect(init.stdout).not.toContain('Applied essential addon: kube-proxy');
  for (const name of ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler']) {
    expect(flagObjection(version, staticPodOf(init, name).spec.containers[0].command)).toBe('');
  }
  for (const host of cluster.hosts.filter((h) => h.has(HOST_PATH.standaloneKubeletConfig))) {
    expect(kubeletObjection(version, host.text(HOST_PATH.standaloneKubeletConfig))).toBe('');
  }
  return runs;
}

export function flagObjection(version: string, [program, ...flags]: string[]): string {
  const { status, stderr } = runIsolated(programOf(version, program), [...flags, '--version']);
  return status === 0 ? '' : `${status}: ${stderr}`;
}

/** The manifests folder or, for constructs in someone else's chart, that chart's file. */
export function manifestsOf({ folder }: RenderedCluster): string {
  const own = path.join(folder, 'manifests');
  return fs.existsSync(own) ? own : `${folder}.k8s.yaml`;
}

export function objectsOf(cluster: RenderedCluster): any[] {
  const at = manifestsOf(cluster);
  const texts = at.endsWith('.yaml') ? [fs.readFileSync(at, 'utf8')] : Object.values(treeOf(at));
  return texts.flatMap(documentsIn);
}

export function kubeProxyOf(cluster: RenderedCluster): { config: string; flags: string[] } {
  const objects = objectsOf(cluster);
  const find = (kind: string, name: string) =>
    objects.find((object) => object.kind === kind && object.metadata.name === name);
  const { command, args = [] } = find('DaemonSet', 'kube-proxy').spec.template.spec.containers[0];
  return {
    config: find('ConfigMap', 'kube-proxy-config').data['config.conf'],
    flags: [...command, ...args].slice(1).map((flag) => flag.replace('$(NODE_NAME)', 'node-1')),
  };
}

export function expectLoadableProxyConfig(cluster: RenderedCluster): void {
  const { config, flags } = kubeProxyOf(cluster);
  expect(kubeProxyObjection(cluster.version, config, flags)).toBe('');
}

/** The server must have no warning either, and take the static pods as Pods. */
export function expectAcceptedManifests(api: ApiServer, cluster: RenderedCluster): void {
  const accepted = { status: 0, stderr: '' };
  expect(api.apply(manifestsOf(cluster), AS_ARGO_CD)).toMatchObject(accepted);
  const others = cluster.hosts.flatMap((host) =>
    Object.keys(host.record.files)
      .filter((file) =>
        [DEFAULT_PATH.staticPods, HOST_PATH.bootstrapSecrets].includes(path.dirname(file)),
      )
      .flatMap((file) => host.documents(file)),
  );
  if (others.length > 0) {
    // Pods are admitted only with a service account, and no controller makes one here.
    const metadata = { name: 'default', namespace: 'kube-system' };
    api.apply([{ apiVersion: 'v1', kind: 'ServiceAccount', metadata }]);
    expect(api.apply(others, { dryRun: true })).toMatchObject(accepted);
  }
}
