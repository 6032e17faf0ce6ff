import { posix } from 'node:path';
import { unique } from '../../../core/collections';
import { Unchecked } from '../../../core/finding';
import { readFile } from '../file';
import { SourceFile, SourceGroup } from '../source';
import { Document } from '../value';
import { CLOUD_INIT } from './cloud-init';
import { CLUSTER_API } from './cluster-api';
import { Form, Reading } from './form';
import { KIND } from './kind';

const FORMS: readonly Form[] = [CLUSTER_API, KIND, CLOUD_INIT];
const MENTION = /kind\W{1,9}Kubeadm(ControlPlane|Config)|kind\.x-k8s\.io\/|kubeadmConfigPatches/i;

/** The files that hold a cluster's or a machine's configuration, and then those inside them. */
export interface Embedded extends SourceGroup {
  readonly holders: readonly Document[];
  readonly isMachine: boolean;
}

interface Extraction {
  readonly embedded: Embedded[];
  readonly unread: Unchecked[];
}

/** Tells, without parsing, whether text may hold a configuration for Cluster API or kind. */
export function mentionsForm(text: string): boolean {
  return MENTION.test(text);
}

/** Whether a form would look at the text, if only for what another file refers to. */
export function mayHoldForm(text: string): boolean {
  return FORMS.some(({ hint }) => hint.test(text));
}

/** Finds the kubeadm configuration that the files keep for other tools. */
export function extract(files: readonly SourceFile[]): Extraction {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const fileOf = ({ file }: { file: string }): SourceFile => byPath.get(file) as SourceFile;
  const reading = new Reading((holder) => fileOf(holder).text);
  const embedded = FORMS.flatMap((form) => {
    const hinted = files.filter(({ text }) => form.hint.test(text));
    const documents = hinted.flatMap((file) => readFile(file).documents);
    return form.extract(documents, reading);
  }).map(({ holders, files: inner, isMachine = false, version }) => ({
    folder: posix.dirname(holders[0].file),
    files: [...unique(holders.map(fileOf)), ...inner],
    holders,
    isMachine,
    version,
  }));
  // An object that several clusters share is read for each.
  const unread = new Map(reading.unread.map((each) => [`${each.file} ${each.message}`, each]));
  return { embedded, unread: [...unread.values()] };
}
