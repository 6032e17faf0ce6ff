// Compares a machine's files with its record and with a folder's description of it.
import { groupBy } from '../../core/collections';
import { Data } from '../../core/data';
import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import { ETCD_MANIFEST, HOST_PATH, KUBEADM_FILES } from '../../model/host-paths';
import { isInFolder } from '../../model/layout';
import { hasPlaceholder, secretRefAt } from '../../model/placeholder';
import { parseText } from '../../model/read/parse';
import { RENEWAL_UNITS } from '../../model/renewal';
import { Facts, filesByKubeadm } from './facts';
import { checksumOf } from './machine-record';

/** A host that kubeadm alone has set up lacks these. */
const ADDED_ON_ADOPTION = [...KUBEADM_FILES, ...RENEWAL_UNITS];

/** The files that a running host is meant to have. */
export function lastingFiles({ files, record }: Host): string[] {
  return [...files.keys()].filter(
    (path) =>
      !record.files[path].effects?.firstBootOnly && !isInFolder(path, HOST_PATH.bootstrapFolder),
  );
}

/** Those that the machine lacks, or has with other content than the description. */
export function differingFiles(host: Host, facts: Facts): string[] {
  return lastingFiles(host).filter((path) => !hasFile(host, facts, path));
}

/** It needs no secrets file: a placeholder matches any value. */
export function hasFile(
  { files, record }: Host,
  { checksums, texts }: Facts,
  path: string,
): boolean {
  const [wanted, found] = [files.get(path), texts.get(path) ?? ''];
  if (!wanted || !checksums.has(path)) {
    return false;
  }
  const { fill } = record.files[path];
  if (fill === 'yaml') {
    const [template, actual] = [wanted.text, found].map((text) =>
      parseText(text).documents.map(({ raw }) => raw),
    );
    return fits(template, actual);
  }
  if (path === ETCD_MANIFEST) {
    // A member keeps the list of members that it started with.
    const [template, actual] = [wanted.text, found].map((text) =>
      text.replace(/.*--initial-cluster.*/g, ''),
    );
    return template === actual;
  }
  return fill !== undefined || checksums.get(path) === checksumOf(wanted.text);
}

/** Deep equality, in which a string with a placeholder matches anything. */
function fits(template: unknown, actual: unknown): boolean {
  if (
    typeof template !== 'object' ||
    template === null ||
    typeof actual !== 'object' ||
    actual === null
  ) {
    return template === actual || (typeof template === 'string' && hasPlaceholder(template));
  }
  const entries = Object.entries(template);
  return (
    entries.length === Object.keys(actual).length &&
    entries.every(([key, value]) => fits(value, (actual as Data)[key]))
  );
}

/** The files whose checksums a machine's record has. */
export function recordedFiles(cluster: ClusterModel, host: Host): string[] {
  return [...lastingFiles(host), ...filesByKubeadm(cluster, host)];
}

export interface FileState {
  /** Changed by something other than this library. */
  readonly drifted: string[];
  /** Ours, and in need of writing whatever the folders say. */
  readonly stale: string[];
}

/**
 * `before` is the host in the folder that it is at, and `after` in the wanted one.
 * `rendered` has the checksums of the wanted files, where there is a secrets file.
 */
export function fileStateOf(
  before: Host,
  after: Host,
  facts: Facts,
  rendered?: ReadonlyMap<string, string>,
): FileState {
  const { record, checksums } = facts;
  const state = (path: string): keyof FileState | undefined => {
    const [recorded, actual] = [record?.files.get(path), checksums.get(path)];
    const { fill, generatedScript } = before.record.files[path];
    const ref = secretRefAt(before.files.get(path)?.text);
    if (record?.writing.includes(path)) {
      return 'stale';
    }
    if (recorded !== undefined && recorded !== actual) {
      const isWanted =
        fill && rendered
          ? rendered.get(path) === actual
          : (fill === undefined || fill === 'yaml') && hasFile(after, facts, path);
      return isWanted ? undefined : 'drifted';
    }
    // A record of apply's vouches for the file. The script's says only that nobody has edited it.
    if ((recorded === undefined || !record?.folder) && !hasFile(before, facts, path)) {
      const isHarmless =
        generatedScript || (actual === undefined && ADDED_ON_ADOPTION.includes(path));
      const isFromOlderTemplate =
        record && !record.folder && (recorded !== undefined || actual === undefined);
      if (isHarmless || isFromOlderTemplate) {
        return 'stale';
      }
      return hasFile(after, facts, path) ? undefined : 'drifted';
    }
    // A CA is compared as a certificate, and never replaced.
    const isSameTemplate = before.files.get(path)?.text === after.files.get(path)?.text;
    const hasOtherSecrets =
      fill &&
      isSameTemplate &&
      ref?.kind !== 'ca' &&
      rendered?.has(path) &&
      rendered.get(path) !== actual;
    return hasOtherSecrets ? 'stale' : undefined;
  };
  const paths = groupBy(lastingFiles(before), state);
  return { drifted: paths.get('drifted') ?? [], stale: paths.get('stale') ?? [] };
}
