// Synthesis of one cluster takes two passes. The first finishes the documents: options, raw fields
// and patches. The second derives each host's scripts, certificates and firewall rules from a
// model of those documents, so that no escape hatch can make the two disagree.
import { posix } from 'node:path';
import { unique } from '../core/collections';
import { nonEmpty } from '../core/data';
import { toYaml } from '../core/yaml';
import { ClusterModel } from '../model/cluster';
import { HOST_PATH } from '../model/host-paths';
import {
  addOnApplicationFile,
  ARGO_CD_SOURCE_FILE,
  chartFile,
  FOLDER,
  hostFilePath,
  isRepetition,
  README_FILE,
  RECORD_FILE,
  userDataPath,
} from '../model/layout';
import { checksumOf } from '../model/load/as-synthesized';
import { SourceFile, SourceGroup } from '../model/read/source';
import {
  CertificateRequest,
  ClusterRecord,
  HostRecord,
  PackageRecord,
  RECORD_FORMAT,
  recordText,
} from '../model/record';
import { argoCdSource } from './argocd-source';
import type { ClusterAssembly } from './assembly';
import { Content, FileSpec, SynthesizedFile, synthesizeFile } from './host/file';
import { FinishedHost, finishHost } from './host/finish';
import { DeclaredHost } from './host/host';
import { requireUserDataFits } from './host/user-data-size';
import { apiObjectsOf, manifestsOf } from './manifests';

export interface OutputFile extends SourceFile {
  readonly executable?: boolean;
}

export interface SynthesizedCluster {
  /** What is written. Paths start with the cluster's name. */
  readonly files: OutputFile[];
  /** What the rules read: the same, and the API objects that stay in the user's chart. */
  readonly sources: SourceGroup;
}

export function synthesizeCluster(assembly: ClusterAssembly): SynthesizedCluster {
  const { name: folder, chart, ownsManifests } = assembly;
  const manifests = [...(ownsManifests ? manifestsOf(chart) : [])].map(([name, objects]) =>
    contentFile(`${folder}/${FOLDER.manifests}/${name}`, objects),
  );
  const chartFiles = ownsManifests ? [] : [contentFile(chartFile(folder), apiObjectsOf(chart))];
  const documents = new Map(
    [...assembly.hosts.values()].map((host) => [host, declaredFiles(assembly, host)]),
  );
  let model: ClusterModel | undefined;
  const finished = (): ClusterModel =>
    (model ??= modelOf(assembly, [...manifests, ...chartFiles], documents));

  const files: OutputFile[] = [...manifests];
  const hosts: Record<string, HostRecord> = {};
  const certificates: Record<string, CertificateRequest> = {};
  const downloads = new Set<PackageRecord>();
  for (const [host, declared] of documents) {
    const firstBoot = host === assembly.initNode ? firstBootFiles(assembly, manifests) : [];
    const result = finishHost(host, declared, firstBoot, finished);
    if (result.files.length > 0 || host.role !== undefined) {
      hosts[host.name] = result.record;
      Object.assign(certificates, result.certificates);
      result.downloads.forEach((each) => downloads.add(each));
      result.files.forEach((file) => files.push(hostOutput(folder, host, file)));
      files.push(...userDataOf(assembly, host, result));
    }
  }
  for (const [path, content] of assembly.files) {
    files.push(contentFile(`${folder}/${path}`, content()));
  }
  files.push(...argoCdFiles(assembly));
  const summary = assembly.summarize?.(finished(), files);
  const record: ClusterRecord = {
    ...recordOf(assembly, hosts, certificates),
    images: summary?.images,
    packages: nonEmpty(withoutRepeats(downloads)),
    checksums: checksumsOf(folder, files),
  };
  files.push({ path: `${folder}/${RECORD_FILE}`, text: recordText(record), documents: [record] });
  if (summary) {
    files.push({ path: `${folder}/${README_FILE}`, text: summary.readme });
  }
  return { files, sources: { folder, files: [...files, ...chartFiles] } };
}

function checksumsOf(folder: string, files: readonly SourceFile[]): string[] {
  const own = files.filter(({ path }) => !isRepetition(path.slice(folder.length + 1)));
  return unique(own.map(({ text }) => text))
    .map(checksumOf)
    .sort();
}

function withoutRepeats(packages: Iterable<PackageRecord>): PackageRecord[] {
  const texts = unique([...packages].map((each) => JSON.stringify(each)));
  return texts.sort().map((text) => JSON.parse(text));
}

function declaredFiles(assembly: ClusterAssembly, host: DeclaredHost): SynthesizedFile[] {
  if (assembly.ownsManifests && host.role === undefined) {
    throw assembly.unknownHost(host.origin, host.name);
  }
  return host.declaredFiles().map((file) => synthesizeFile(file));
}

function modelOf(
  assembly: ClusterAssembly,
  manifests: SourceFile[],
  documents: Map<DeclaredHost, SynthesizedFile[]>,
): ClusterModel {
  const folder = assembly.name;
  const files = [...manifests];
  const hosts: Record<string, HostRecord> = {};
  for (const [host, declared] of documents) {
    hosts[host.name] = { role: host.role, addresses: host.addresses, files: {} };
    declared.forEach((file) => files.push(hostOutput(folder, host, file)));
  }
  files.push({
    path: `${folder}/${RECORD_FILE}`,
    text: '',
    documents: [recordOf(assembly, hosts, {})],
  });
  return new ClusterModel({ folder, files });
}

/** What the init node applies. Argo CD takes over from there, and a newer copy would only race it. */
function firstBootFiles(assembly: ClusterAssembly, manifests: SourceFile[]): FileSpec[] {
  const effects = { firstBootOnly: true };
  return [
    ...assembly.bootstrapSecrets.map((secret) => ({
      path: `${HOST_PATH.bootstrapSecrets}/${secret.metadata.name}.yaml`,
      content: [secret],
      effects,
    })),
    ...manifests.map(({ path, text }) => ({
      path: `${HOST_PATH.bootstrapManifests}/${posix.basename(path)}`,
      content: text,
      // A rule refuses a placeholder in a manifest, and Argo CD would not fill it either.
      format: 'verbatim' as const,
      effects,
    })),
  ];
}

function argoCdFiles({
  name,
  ownsManifests,
  addOns,
  applicationOf,
}: ClusterAssembly): SourceFile[] {
  const applications = applicationOf
    ? addOns.map((addOn) =>
        contentFile(`${name}/${addOnApplicationFile(addOn.release.name)}`, [applicationOf(addOn)]),
      )
    : [];
  return ownsManifests
    ? [...applications, contentFile(`${name}/${ARGO_CD_SOURCE_FILE}`, argoCdSource())]
    : [];
}

function hostOutput(folder: string, host: DeclaredHost, file: SynthesizedFile): OutputFile {
  const { path, text, documents, mode } = file;
  const executable = (parseInt(mode, 8) & 0o100) !== 0;
  return { path: `${folder}/${hostFilePath(host.name, path)}`, text, documents, executable };
}

function userDataOf(
  assembly: ClusterAssembly,
  host: DeclaredHost,
  { files, record }: FinishedHost,
): SourceFile[] {
  const format = host.userData;
  if (!format || !record.steps) {
    return [];
  }
  const limit = host.userDataLimit ?? assembly.facts.userDataLimit;
  if (limit !== undefined) {
    requireUserDataFits(assembly.chart, host.name, format, files, limit);
  }
  return [
    joinedOnUse(`${assembly.name}/${userDataPath(format.folder, host.name)}`, format.parts(files)),
  ];
}

function recordOf(
  { name, facts, helmReleases, waivers, values }: ClusterAssembly,
  hosts: ClusterRecord['hosts'],
  certificates: ClusterRecord['certificates'],
): ClusterRecord {
  return {
    formatVersion: RECORD_FORMAT,
    name,
    ...facts,
    waivers,
    certificates,
    values,
    hosts,
    helmReleases,
  };
}

/** User data is half of a large cluster's output, and would fill the memory if it were held joined. */
function joinedOnUse(path: string, parts: readonly string[]): SourceFile {
  return {
    path,
    get text() {
      return parts.join('');
    },
  };
}

function contentFile(path: string, content: Content): SourceFile {
  return typeof content === 'string'
    ? { path, text: content }
    : { path, text: toYaml(...content), documents: content };
}
