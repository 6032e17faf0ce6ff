import { loadAll } from 'js-yaml';
import { mapStrings } from '../../core/data';
import { errorAt } from '../../core/errors';
import { toHostYaml } from '../../core/yaml';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { Authority, KeyPairPart, placeholderName } from '../../model/placeholder';
import { FileRecord } from '../../model/record';

/** What a placeholder stands for. */
export type SecretRef =
  | { readonly kind: 'bootstrapToken' | 'certificateKey' | 'caCertHash' }
  | { readonly kind: 'ca'; readonly authority: Authority; readonly part: KeyPairPart }
  | { readonly kind: 'certificate'; readonly id: string; readonly part: KeyPairPart }
  | { readonly kind: 'encryptionKey' | 'value'; readonly name: string };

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
  const file = `hosts/${host}${path}`;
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
    refs.set(name, parseSecretRef(place, name));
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
  try {
    return loadAll(text);
  } catch {
    throw errorAt(place, `this file is not valid YAML. ${AGAIN}`);
  }
}

function parseSecretRef(place: string, name: string): SecretRef {
  const [kind, ...rest] = name.split('.');
  const [owner, part] = [rest.slice(0, -1).join('.'), rest.at(-1)];
  if (name === 'bootstrapToken' || name === 'certificateKey' || name === 'caCertHash') {
    return { kind: name };
  }
  if ((kind === 'encryptionKey' || kind === 'value') && rest.length > 0) {
    return { kind, name: rest.join('.') };
  }
  if (part === 'crt' || part === 'key') {
    if (kind === 'ca' && (owner === 'cluster' || owner === 'etcd')) {
      return { kind, authority: owner, part };
    }
    if (kind === 'certificate') {
      return { kind, id: owner, part };
    }
  }
  throw errorAt(
    place,
    `this release cannot fill <secret:${name}>. Write a value of your own as <secret:value.NAME>, or upgrade cdk8s-kubeadm.`,
  );
}
