import { mapStrings } from '../../core/data';
import { errorAt } from '../../core/errors';
import { toHostYaml } from '../../core/yaml';
import { hostFilePath } from '../../model/layout';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { parseSecretRef, placeholderName, SecretRef } from '../../model/placeholder';
import { parseText } from '../../model/read/parse';
import { FileRecord } from '../../model/record';

/** A host file as synthesis wrote it. */
export interface Template {
  /** By the name in the placeholder. */
  readonly refs: ReadonlyMap<string, SecretRef>;
  fill(valueOf: (name: string) => string): string;
}

const AGAIN = 'Synthesize again: files in dist are not for editing.';

export function readTemplate(
  cluster: ClusterFolder,
  host: string,
  path: string,
  { fill }: FileRecord,
): Template {
  const file = hostFilePath(host, path);
  const text = cluster.exactText(file);
  if (fill === undefined) {
    return { refs: new Map(), fill: () => text };
  }
  const place = cluster.show(file);
  const documents = fill === 'whole' ? [text] : parseDocuments(place, text);
  const filled = (valueOf: (name: string) => string): unknown[] =>
    mapStrings(documents, (value) => {
      const name = placeholderName(value);
      return name === undefined ? value : valueOf(name);
    });

  const refs = new Map<string, SecretRef>();
  filled((name) => {
    const ref = parseSecretRef(name);
    if (!ref) {
      throw errorAt(
        place,
        `this release cannot fill <secret:${name}>. Write a value of your own as <secret:value.NAME>, or upgrade cdk8s-kubeadm.`,
      );
    }
    refs.set(name, ref);
    return name;
  });
  if (refs.size === 0) {
    throw errorAt(place, `this file has lost its placeholders. ${AGAIN}`);
  }
  return {
    refs,
    fill: (valueOf) =>
      fill === 'whole' ? filled(valueOf).join('') : toHostYaml(...filled(valueOf)),
  };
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

function parseDocuments(place: string, text: string): unknown[] {
  const { documents, problems } = parseText(text);
  if (problems.some(({ kind }) => kind !== 'form')) {
    throw errorAt(place, `this file is not valid YAML. ${AGAIN}`);
  }
  return documents.map(({ raw }) => raw);
}
