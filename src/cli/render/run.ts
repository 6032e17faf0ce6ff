import * as fs from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../core/errors';
import { Refusal } from '../command';
import { ClusterFolder, requireClusters } from '../files/dist';
import { filesOnDisk, unlessAbsent } from '../files/file-set';
import { outsideDist } from '../files/outside-dist';
import { Progress } from '../files/progress';
import { HostRenderer } from './hosts';
import { LEDGER_FILE, readLedger } from './ledger';
import { Output, RenderedFile, writeOutputs } from './output';
import { openSecrets } from './source';
import { Remarks, Supply } from './supply';

export interface RenderOptions {
  readonly secrets: string;
  readonly out: string;
  readonly host?: string[];
}

const NAMES_SHOWN = 20;

export async function runRender(dist: string, options: RenderOptions): Promise<void> {
  const clusters = requireClusters(filesOnDisk(dist));
  const inFleet = clusters[0].folder !== '';
  if (options.out === '' || options.out === '-') {
    throw new InputError('--out must name a folder: secrets are never printed.');
  }
  const requireOutside = outsideDist(clusters);
  const root = requireOutside(options.out);
  if (fs.statSync(root, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new Refusal(`${options.out} is not a folder. Give --out another path.`);
  }
  const chosen = chooseHosts(clusters, options.host);
  const secretsOf = await openSecrets(options.secrets);

  const remarks: Remarks = { problems: new Set(), warnings: new Set() };
  const total = [...chosen.values()].reduce((sum, hosts) => sum + hosts.size, 0);
  const progress = new Progress('Rendering hosts', total);
  const outputs: Output[] = [];
  try {
    for (const [cluster, hosts] of chosen) {
      const { name } = cluster.record;
      const folder = join(root, cluster.folder);
      ['', 'hosts', 'cloud-init'].forEach((part) => requireOutside(join(folder, part)));
      // In a fleet, a chart whose hosts need no secret needs no secrets file.
      const opened = inFleet ? undefined : secretsOf(name);
      const supply = new Supply(cluster, () => opened ?? secretsOf(name), remarks);
      const renderer = new HostRenderer(cluster, supply, remarks);
      const files: RenderedFile[] = [];
      for (const host of hosts) {
        files.push(...(await renderer.render(host)));
        progress.advance();
      }
      const untouched = new Set(hostsOf(cluster).filter((host) => !hosts.has(host)));
      outputs.push({ folder, cluster: name, inFleet, files, untouched });
    }
  } finally {
    progress.clear();
  }

  if (remarks.problems.size > 0) {
    throw new Refusal(`nothing was written.\n${[...remarks.problems].join('\n')}`);
  }
  const fleet = earlierFleet(root);
  if (inFleet ? readLedger(root) : fleet.length > 0) {
    const holds = inFleet ? 'one cluster, not a fleet' : 'a fleet, not one cluster';
    throw new Refusal(`${options.out} holds ${holds}. Give --out another folder.`);
  }
  const present = new Set(outputs.map(({ folder }) => folder));
  const departed = options.host ? [] : fleet.filter(({ folder }) => !present.has(folder));
  const changed = await writeOutputs(root, [...outputs, ...departed]);
  remarks.warnings.forEach((warning) => process.stderr.write(`warning: ${warning}\n`));
  const of = inFleet ? count(outputs.length, 'cluster') : `"${outputs[0].cluster}"`;
  process.stdout.write(
    `Rendered ${count(total, 'host')} of ${of} into ${options.out}: ${count(changed, 'file')} changed.\n`,
  );
}

/** The hosts to render. With `--host`, a cluster that has none of them is left out. */
function chooseHosts(
  clusters: readonly ClusterFolder[],
  wanted: readonly string[] | undefined,
): Map<ClusterFolder, Set<string>> {
  const known = new Set(clusters.flatMap(hostsOf));
  const unknown = wanted?.find((host) => !known.has(host));
  if (unknown !== undefined) {
    const names = [...known].slice(0, NAMES_SHOWN).join(', ');
    const more = known.size > NAMES_SHOWN ? ` and ${known.size - NAMES_SHOWN} more` : '';
    throw new InputError(`there is no host named "${unknown}". Use one of: ${names}${more}.`);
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
    const isRendered = entry.isDirectory() && fs.existsSync(join(folder, LEDGER_FILE));
    const ledger = isRendered ? readLedger(folder) : undefined;
    // Under another name, it is a copy that the user made.
    return ledger?.inFleet && ledger.cluster === entry.name
      ? [{ ...ledger, folder, files: [], untouched: new Set<string>() }]
      : [];
  });
}

function hostsOf(cluster: ClusterFolder): string[] {
  return Object.keys(cluster.record.hosts);
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
