import { unique } from '../../core/collections';
import { errorAt } from '../../core/errors';
import { normalizeLines } from '../../core/text';
import { filled, requireFillable } from '../../model/fill/fill';
import { hostFilePath, RECORD_FILE } from '../../model/layout';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { placeholder, placeholdersIn, SecretRef } from '../../model/placeholder';
import { FileRecord } from '../../model/record';

/** A host file as synthesis wrote it. */
export interface Template {
  /** By the name in the placeholder. */
  readonly refs: ReadonlyMap<string, SecretRef>;
  /** Throws if the file's format cannot hold a value. */
  fill(valueOf: (name: string) => string): string;
}

const AGAIN = 'Synthesize again: files in dist are not for editing.';

export function readTemplate(
  cluster: ClusterFolder,
  host: string,
  path: string,
  { fill, verbatim }: FileRecord,
): Template {
  const file = hostFilePath(host, path);
  const place = cluster.show(file);
  const text = cluster.exactText(file);
  if (fill === undefined) {
    const [stray] = verbatim ? [] : placeholdersIn(text);
    if (stray) {
      throw errorAt(
        place,
        `${placeholder(stray.name)} would reach the host unfilled, since ${RECORD_FILE} does not say how to fill this file. Synthesize again with this release.`,
      );
    }
    return { refs: new Map(), fill: () => text };
  }
  // A checkout on Windows changes the line ends, which no shell script survives.
  const template = normalizeLines(text);
  const refs = requireFillable(place, fill, template);
  if (refs.size === 0) {
    throw errorAt(place, `this file has lost its placeholders. ${AGAIN}`);
  }
  return { refs, fill: (valueOf) => filled(place, fill, template, valueOf) };
}

export function poolTokenIdsIn(refs: readonly SecretRef[]): string[] {
  return unique(refs.flatMap((ref) => (ref.kind === 'poolToken' ? ref.id : [])));
}

/** Everything that any host of the cluster needs. */
export function secretRefsOf(cluster: ClusterFolder): SecretRef[] {
  const entries = Object.entries(cluster.record.hosts).flatMap(([host, { files }]) =>
    Object.entries(files)
      .filter(([, file]) => file.fill !== undefined)
      .flatMap(([path, file]) => [...readTemplate(cluster, host, path, file).refs]),
  );
  return [...new Map(entries).values()];
}
