import { addIfNew, getOrAdd, ownValue } from '../core/collections';
import { DEFAULT_PATH } from '../upstream/defaults';
import { PATCH_TARGETS } from '../upstream/minors';
import { HOST_PATH } from './host-paths';
import { FOLDER, isInFolder, isRepetition, parseHostFilePath, RECORD_FILE } from './layout';
import { readFile, ReadFile, withVariables } from './read/file';
import { isConfig } from './read/kinds';
import { SourceFile, SourceGroup } from './read/source';
import { Document } from './read/value';
import { isTemplateByDesign, mayHaveVariables } from './read/variables';
import { ClusterRecord, HostRecord } from './record';

/** One folder of files by their absolute paths. */
export class HostFolder {
  public readonly files = new Map<string, SourceFile>();

  constructor(
    public readonly name: string,
    /** Absent outside the library's output. Only with it is `files` known to be complete. */
    public readonly record?: HostRecord,
  ) {}

  /** The documents of a YAML or JSON file on this host. None when there is no such file. */
  public documents(path: string): Document[] {
    const file = this.files.get(path);
    return file ? readFile(file).documents : [];
  }
}

/** `plain` is any file outside the library's layout. */
type FileRole = 'plain' | 'manifest' | 'host' | 'helm' | 'patch';

export interface ClusterFile extends ReadFile {
  readonly role: FileRole;
  readonly host?: HostFolder;
  /** Its absolute path on that host. */
  readonly hostPath?: string;
}

interface Layout {
  readonly record?: Document;
  readonly hosts: HostFolder[];
  readonly files: ClusterFile[];
}

const DATA_FILE = /\.(ya?ml|json)$/;
const PATCH_FILE = new RegExp(`(^|/)(${PATCH_TARGETS.join('|')})[^/]*\\.(ya?ml|json)$`);

/** Whether a file is a kubeadm patch, going by its name and its folder's. */
export function isPatchFile(path: string): boolean {
  return PATCH_FILE.test(path) && /(^|\/)[^/]*patch[^/]*\/[^/]+$/.test(path);
}

/** Sorts a cluster's files by what they are for, and reads those that hold documents. */
export function layOut({ folder, files: sources, isLiteral }: SourceGroup): Layout {
  const prefix = folder === '' || folder === '.' ? '' : `${folder}/`;
  const recordFile = sources.find(({ path }) => path === prefix + RECORD_FILE);
  const recordDocument = recordFile && readFile(recordFile).documents[0];
  const record = recordDocument?.get('formatVersion').exists ? recordDocument : undefined;
  const hostRecords = (record?.raw as ClusterRecord | undefined)?.hosts ?? {};

  const hosts = new Map<string, HostFolder>();
  const files: ClusterFile[] = [];
  const sharedTexts = new Set<string>();
  for (const given of sources) {
    // What a user gave to the library is text, whatever it looks like.
    const source =
      record || (isLiteral && !given.origin?.isTemplate) ? given : withMarkedVariables(given);
    const inside = record && source.path.startsWith(prefix) ? source.path.slice(prefix.length) : '';
    const onHost = record
      ? parseHostFilePath(inside)
      : (source.origin ?? hostOfPlainFile(source.path));
    if (!onHost) {
      const role = roleOutsideHosts(source.path, record ? inside : undefined);
      if (role) {
        files.push({ ...readFile(source), role });
      }
      continue;
    }
    const { host: name, path: hostPath } = onHost;
    const host = getOrAdd(hosts, name, () => new HostFolder(name, ownValue(hostRecords, name)));
    host.files.set(hostPath, source);
    if (record && (!DATA_FILE.test(hostPath) || isInFolder(hostPath, HOST_PATH.bootstrapFolder))) {
      continue;
    }
    if (source.origin?.isData === false) {
      continue;
    }
    // Thousands of hosts may hold one text. It is checked, and reported, on the first alone.
    const saysWhoTheHostIs =
      hostPath === HOST_PATH.kubeadmConfig || hostPath.startsWith(DEFAULT_PATH.staticPods);
    if (!record || saysWhoTheHostIs || addIfNew(sharedTexts, source.text)) {
      const role = isPatchFile(hostPath) ? 'patch' : 'host';
      files.push({ ...readFile(source), role, host, hostPath });
    }
  }
  return { record, hosts: [...hosts.values()], files };
}

/** Whether its variables are filled in before anything reads it. */
export function isTemplate({ origin, text }: SourceFile): boolean {
  return origin?.isTemplate ?? isTemplateByDesign(text);
}

/** Only in configurations, patches and Secrets: elsewhere `${NAME}` may be meant for a shell. */
function withMarkedVariables(source: SourceFile): SourceFile {
  const { origin, path, text } = source;
  const isWanted = (document: Document): boolean =>
    isConfig(document) ||
    isPatchFile(path) ||
    origin?.isTemplate === true ||
    (document.kind === 'Secret' &&
      (isTemplate(source) || document.leaves.every(({ string }) => !string?.includes('\n'))));
  return origin?.generated || (origin?.isData !== false && mayHaveVariables(text))
    ? withVariables(source, isWanted)
    : source;
}

/** A copy of a machine's /etc/kubernetes counts as that machine. */
export function hostOfPlainFile(path: string): { host: string; path: string } | undefined {
  const match = /^(.*?)(\/etc\/kubernetes\/.*)$/.exec(path.startsWith('etc/') ? `./${path}` : path);
  return match ? { host: match[1], path: match[2] } : undefined;
}

function roleOutsideHosts(path: string, inside: string | undefined): FileRole | undefined {
  if (inside === undefined) {
    return isPatchFile(path) ? 'patch' : /values\.ya?ml$/.test(path) ? 'helm' : 'plain';
  }
  if (!DATA_FILE.test(path) || inside === RECORD_FILE || isRepetition(inside)) {
    return undefined;
  }
  return isInFolder(inside, FOLDER.helm) ? 'helm' : 'manifest';
}
