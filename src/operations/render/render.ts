import * as fs from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../core/collections';
import { InputError, Refusal, requireMatch } from '../../core/errors';
import { Io } from '../../core/io';
import { count, someOf } from '../../core/wording';
import { HOST_PATH } from '../../model/host-paths';
import { hostFilePath, RENDERED_FOLDERS } from '../../model/layout';
import { ClusterFolder, requireClusters } from '../../model/load/cluster-folder';
import { filesOnDisk, unlessAbsent } from '../../model/load/file-set';
import { folderId } from '../../model/load/folder-id';
import { SECRET } from '../../model/placeholder';
import { sharedTokenNote } from '../../model/pool-tokens';
import { outsideDist } from '../secrets/outside-dist';
import { HostRenderer } from './hosts';
import { MANIFEST_FILE, readManifest } from './manifest';
import { Output, RenderedFile, writeOutputs } from './output';
import { Diagnostics, SecretResolver } from './secret-resolver';
import { openSecrets } from './source';

export interface RenderOptions {
  readonly secrets: string;
  readonly out: string;
  readonly host?: string[];
  /** The `folderId` that the cluster's folder must have. */
  readonly expect?: string;
}

const NAMES_SHOWN = 20;

export async function render(
  dist: string,
  options: RenderOptions,
  io: Io,
): Promise<{ summary: string; warnings: string[]; notes: string[] }> {
  const clusters = requireClusters(filesOnDisk(dist));
  const inFleet = clusters[0].folder !== '';
  if (options.out === '' || options.out === '-') {
    throw new InputError('--out must name a folder: secrets are never printed.');
  }
  if (options.expect !== undefined) {
    requireExpected(clusters, options.expect);
  }
  const requireOutside = outsideDist(clusters);
  const root = requireOutside(options.out);
  if (fs.statSync(root, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new Refusal(`${options.out} is not a folder. Give --out another path.`);
  }
  const chosen = chooseHosts(clusters, options.host);
  const secretsOf = await openSecrets(options.secrets, io);

  const diagnostics: Diagnostics = { problems: new Set(), warnings: new Set() };
  const outputs: Output[] = [];
  const jobs: { host: string; renderer: HostRenderer; files: RenderedFile[] }[] = [];
  for (const [cluster, hosts] of chosen) {
    const { name } = cluster.record;
    const folder = join(root, cluster.folder);
    ['', ...RENDERED_FOLDERS].forEach((part) => requireOutside(join(folder, part)));
    // In a fleet, a chart whose hosts need no secret needs no secrets file.
    const opened = inFleet ? undefined : secretsOf(name);
    const resolver = new SecretResolver(cluster, () => opened ?? secretsOf(name), diagnostics);
    const renderer = new HostRenderer(cluster, resolver, diagnostics);
    const files: RenderedFile[] = [];
    hosts.forEach((host) => jobs.push({ host, renderer, files }));
    const untouched = new Set(hostsOf(cluster).filter((host) => !hosts.has(host)));
    outputs.push({ folder, cluster: name, inFleet, files, untouched });
  }
  for (const { host, renderer, files } of io.progress('Rendering hosts', jobs)) {
    files.push(...(await renderer.render(host)));
  }

  if (diagnostics.problems.size > 0) {
    throw new Refusal(`nothing was written.\n${[...diagnostics.problems].join('\n')}`);
  }
  const fleet = earlierFleet(root);
  if (inFleet ? readManifest(root) : fleet.length > 0) {
    const holds = inFleet ? 'one cluster, not a fleet' : 'a fleet, not one cluster';
    throw new Refusal(`${options.out} holds ${holds}. Give --out another folder.`);
  }
  const present = new Set(outputs.map(({ folder }) => folder));
  const departed = options.host ? [] : fleet.filter(({ folder }) => !present.has(folder));
  const changed = await writeOutputs(root, [...outputs, ...departed], io.progress);

  const sharing = [...chosen].flatMap(([cluster, hosts]) => poolsOnSharedToken(cluster, hosts));
  const of = inFleet ? count(outputs.length, 'cluster') : `"${outputs[0].cluster}"`;
  return {
    summary: `Rendered ${count(jobs.length, 'host')} of ${of} into ${options.out}: ${count(changed, 'file')} changed.`,
    warnings: [...diagnostics.warnings],
    notes: sharing.length > 0 ? [sharedTokenNote(someOf(unique(sharing), NAMES_SHOWN))] : [],
  };
}

/** It reads one file of each pool, since the model of a large cluster takes long to load. */
function poolsOnSharedToken(cluster: ClusterFolder, hosts: ReadonlySet<string>): string[] {
  const { initialized, hosts: records } = cluster.record;
  // Outside a Cluster, a pool can have no other.
  return [...hosts].filter(
    (host) =>
      initialized !== undefined &&
      records[host].role === 'pool' &&
      cluster
        .exactText(hostFilePath(host, HOST_PATH.kubeadmConfig))
        .includes(SECRET.bootstrapToken),
  );
}

function requireExpected([cluster, ...others]: readonly ClusterFolder[], id: string): void {
  requireMatch('--expect', 'the id', id, /^[\da-f]{16}$/, 'Copy its 16 digits from the plan.');
  if (others.length > 0) {
    throw new InputError(`--expect is for one cluster. Name one, such as ${cluster.show()}.`);
  }
  if (folderId(cluster) !== id) {
    throw new Refusal(
      `${cluster.show()} is no longer the folder that the plan was made from, so nothing was written. Plan again, and follow the new plan.`,
    );
  }
}

/** The hosts to render. With `--host`, a cluster that has none of them is left out. */
function chooseHosts(
  clusters: readonly ClusterFolder[],
  wanted: readonly string[] | undefined,
): Map<ClusterFolder, Set<string>> {
  const known = new Set(clusters.flatMap(hostsOf));
  const unknown = wanted?.find((host) => !known.has(host));
  if (unknown !== undefined) {
    throw new InputError(
      `there is no host named "${unknown}". Use one of: ${someOf([...known], NAMES_SHOWN)}.`,
    );
  }
  const chosen = clusters.map((cluster): [ClusterFolder, Set<string>] => [
    cluster,
    new Set(hostsOf(cluster).filter((host) => wanted?.includes(host) ?? true)),
  ]);
  return new Map(chosen.filter(([, hosts]) => !wanted || hosts.size > 0));
}

/** For each cluster that an earlier render of a fleet wrote, the output that removes it. */
function earlierFleet(root: string): Output[] {
  const entries = unlessAbsent(() => fs.readdirSync(root, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => {
    const folder = join(root, entry.name);
    const isRendered = entry.isDirectory() && fs.existsSync(join(folder, MANIFEST_FILE));
    const manifest = isRendered ? readManifest(folder) : undefined;
    // Under another name, it is a copy that the user made.
    return manifest?.inFleet && manifest.cluster === entry.name
      ? [{ ...manifest, folder, files: [], untouched: new Set<string>() }]
      : [];
  });
}

function hostsOf(cluster: ClusterFolder): string[] {
  return Object.keys(cluster.record.hosts);
}
