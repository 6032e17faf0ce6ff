import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../../core/collections';
import { Progress } from '../../../core/progress';
import { helmCommands } from '../../../model/helm';
import { isBootstrapCopy, KUBEADM_FILES } from '../../../model/host-paths';
import {
  FOLDER,
  GUIDES,
  isInFolder,
  isRepetition,
  parseHostFilePath,
  RECORD_FILE,
} from '../../../model/layout';
import { ClusterFolder } from '../../../model/load/cluster-folder';
import { documentsOf } from '../../../model/read/file';
import { SourceFile } from '../../../model/read/source';
import { Document } from '../../../model/read/value';
import { Change, groupedByHost, Unknown } from '../cluster-plan';
import { fieldChanges, kindOf, lineChanges } from './fields';

const FEW_LINES = 10;

/** The differences in one file: by field where it has fields, and else by line. */
export function fileChanges(
  subject: string,
  before: SourceFile | undefined,
  after: SourceFile | undefined,
): Change[] {
  if (before?.text === after?.text) {
    return [];
  }
  if (!before || !after) {
    return [{ subject, kind: kindOf(before, after) }];
  }
  const [old, wanted] = [before, after].map(documentsByTitle);
  const titles = old.size > 0 && wanted.size > 0 ? unique([...wanted.keys(), ...old.keys()]) : [];
  const changes = titles.flatMap((title): Change[] => {
    const named = KUBEADM_FILES.includes(subject)
      ? title || subject
      : titles.length > 1
        ? `${subject} ${title}`
        : subject;
    return documentChanges(named, old.get(title), wanted.get(title));
  });
  return changes.length > 0
    ? changes
    : [{ subject, kind: 'changed', lines: lineChanges(before.text, after.text) }];
}

export function documentChanges(
  subject: string,
  before: Document | undefined,
  after: Document | undefined,
): Change[] {
  return before && after
    ? fieldChanges(before.raw, after.raw).map((change) => ({ subject, ...change }))
    : [{ subject, kind: kindOf(before, after) }];
}

/** Every difference between two folders. `objects` are those of the manifests, found already. */
export function folderChanges(
  before: ClusterFolder,
  after: ClusterFolder,
  objects: readonly Change[],
  progress: Progress,
): { changes: Change[]; unknown: Unknown[] } {
  const paths = unique([...after.files.keys(), ...before.files.keys()]).filter(
    (path) => before.files.get(path)?.text !== after.files.get(path)?.text,
  );
  const unknown: Unknown[] = [];
  const repetitions: string[] = [];
  const inFile = (path: string, subject: string = path): Change[] =>
    fileChanges(subject, before.files.get(path), after.files.get(path));

  const inFiles = Array.from(progress('Comparing files', paths), (path): Change[] => {
    const { host = '', path: hostPath = '' } = parseHostFilePath(path) ?? {};
    const [old, wanted] = [before, after].map(({ model }) => model.hosts.get(host));
    if (isRepetition(path) || isBootstrapCopy(hostPath)) {
      // A newer library may word the README differently, and nothing runs from it.
      if (!GUIDES.includes(path)) {
        repetitions.push(path);
      }
      return [];
    }
    if (old?.files.has(hostPath) || wanted?.files.has(hostPath)) {
      const changes = old && wanted ? inFile(path, hostPath) : [];
      // Our own scripts follow from the settings, and many of their lines would bury those.
      const isOurs = wanted?.record.files[hostPath]?.generatedScript;
      return changes.map((change) => ({
        ...change,
        lines: isOurs && (change.lines?.length ?? 0) > FEW_LINES ? undefined : change.lines,
        hosts: [host],
      }));
    }
    if (!isInLayout(path)) {
      unknown.push({
        subject: path,
        reason: `${RECORD_FILE} does not list it, so nothing uses it.`,
      });
      return inFile(path);
    }
    const holdsOnlyObjects = [before, after].every(({ files }) =>
      documentsOf(files.get(path)).every(({ name, container }) => name ?? container),
    );
    const isCovered = isInFolder(path, FOLDER.manifests) && objects.length > 0 && holdsOnlyObjects;
    return isCovered || path === RECORD_FILE ? [] : inFile(path);
  });

  const [oldHelm, newHelm] = [before, after].map(({ model, record }) => ({
    path: '',
    text: (model.record?.helmReleases ?? [])
      .flatMap((release) => helmCommands(release, `dist/${record.name}`))
      .map((command) => `${command}\n`)
      .join(''),
  }));
  const changes = [
    ...recordChanges(before, after),
    ...inFiles.flat(),
    ...fileChanges('The Helm command', oldHelm, newHelm),
    ...objects,
  ];
  const isOnlyRestyled = (path: string): boolean => {
    const [old, wanted] = [before, after].map(({ files }) => documentsOf(files.get(path))[0]?.raw);
    return isDeepStrictEqual(old, wanted);
  };
  const unexplained = changes.length > 0 ? [] : repetitions.filter((path) => !isOnlyRestyled(path));
  for (const path of unexplained) {
    unknown.push({ subject: path, reason: 'It changed, and the files that it repeats did not.' });
    changes.push(...inFile(path));
  }
  return { changes: groupedByHost(changes), unknown };
}

function isInLayout(path: string): boolean {
  const isManifest = isInFolder(path, FOLDER.manifests) && /\.(ya?ml|json)$/.test(path);
  return (
    isManifest ||
    path === RECORD_FILE ||
    [FOLDER.helm, FOLDER.argoCd].some((folder) => isInFolder(path, folder))
  );
}

function recordChanges(before: ClusterFolder, after: ClusterFolder): Change[] {
  const [oldFacts, newFacts] = [before, after].map(({ record }) => ({
    ...record,
    hosts: undefined,
    helmReleases: undefined,
    checksums: undefined,
    images: undefined,
    packages: undefined,
  }));
  const facts = fieldChanges(oldFacts, newFacts)
    .filter(({ field }) => !field.startsWith('certificates.'))
    .map((change) => ({ subject: RECORD_FILE, ...change }));
  const certificates = Object.entries(after.record.certificates).flatMap(([id, request]) =>
    fieldChanges(before.record.certificates[id] ?? request, request).map((change) => ({
      subject: `certificate ${id}`,
      ...change,
    })),
  );
  const names = unique([...after.model.hosts.keys(), ...before.model.hosts.keys()]);
  const hosts = names.flatMap((name): Change[] => {
    const [old, wanted] = [before, after].map(({ model }) => model.hosts.get(name));
    if (!old || !wanted) {
      return [
        { subject: (old ?? wanted)?.role ?? 'host', kind: kindOf(old, wanted), hosts: [name] },
      ];
    }
    const [oldHost, newHost] = [old, wanted].map(({ role, addresses }) => ({ role, addresses }));
    const own = fieldChanges(oldHost, newHost).map((change) => ({ subject: 'host', ...change }));
    const modes = Object.entries(wanted.record.files).flatMap(([path, file]) => {
      const [was, is] = [old.record.files[path] ?? file, file].map(({ mode, owner }) => ({
        mode,
        owner,
      }));
      return fieldChanges(was, is).map((change) => ({ subject: path, ...change }));
    });
    return [...own, ...modes].map((change) => ({ ...change, hosts: [name] }));
  });
  return [...facts, ...certificates, ...hosts];
}

/** A configuration inside a ConfigMap is compared as part of it. */
function documentsByTitle(file: SourceFile): Map<string, Document> {
  const documents = new Map<string, Document>();
  for (const document of documentsOf(file)) {
    const title = [document.kind, document.name ?? []].flat().join(' ');
    if (document.container?.kind !== 'ConfigMap') {
      documents.set(documents.has(title) ? `${title} (${documents.size + 1})` : title, document);
    }
  }
  return documents;
}
