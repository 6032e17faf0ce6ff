import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { nonEmpty } from '../core/data';
import { invalid } from '../core/errors';
import { memoize } from '../core/memoize';
import { toYaml } from '../core/yaml';
import { HOST_PATH } from '../model/host-paths';
import { RECORD_FILE } from '../model/layout';
import { SourceFile, SourceGroup } from '../model/read/source';
import { ClusterRecord, HostRecord, RECORD_FORMAT } from '../model/record';
import type { ClusterAssembly } from './assembly';
import { userDataParts } from './host/cloud-init';
import { DeclaredHost, RenderedHostFile, renderFile } from './host/host';
import { bootstrapScript, ownerSteps } from './host/script';
import { requireUserDataFits } from './host/user-data-size';

export interface OutputFile extends SourceFile {
  readonly executable?: boolean;
}

export interface SynthesizedCluster {
  /** What is written. Paths start with the cluster's name. */
  readonly files: OutputFile[];
  /** What the rules read: the same, and the API objects that stay in the user's chart. */
  readonly sources: SourceGroup;
}

/** Interns a string, so that the script of a thousand hosts is held in memory once. */
const intern = memoize((text: string) => text, String);

export function synthesizeCluster(assembly: ClusterAssembly): SynthesizedCluster {
  const folder = assembly.name;
  const manifests = assembly.ownsManifests ? manifestFiles(assembly.chart) : [];
  const files: OutputFile[] = manifests.map((file) => ({
    ...file,
    path: `${folder}/manifests/${file.path}`,
  }));

  const hosts: Record<string, HostRecord> = {};
  for (const host of assembly.hosts.values()) {
    const hostFiles = renderHost(assembly, host, manifests);
    hosts[host.name] = recordOf(host, hostFiles);
    for (const { path, text, documents, mode } of hostFiles) {
      const executable = (parseInt(mode, 8) & 0o100) !== 0;
      files.push({
        path: `${folder}/hosts/${host.name}${path}`,
        text,
        documents,
        executable,
      });
    }
    if (assembly.writesCloudInit && host.steps.length > 0) {
      requireUserDataFits(assembly, host, hostFiles);
      files.push(joinedOnUse(`${folder}/cloud-init/${host.name}.yaml`, userDataParts(hostFiles)));
    }
  }

  for (const [path, content] of assembly.files) {
    files.push(contentFile(`${folder}/${path}`, content()));
  }
  files.push(recordFile(assembly, hosts));
  if (assembly.readme) {
    files.push({ path: `${folder}/README.md`, text: assembly.readme(files) });
  }

  const chartFile = assembly.ownsManifests
    ? []
    : [contentFile(`${folder}.k8s.yaml`, apiObjectsOf(assembly.chart))];
  return { files, sources: { folder, files: [...files, ...chartFile] } };
}

/** The API objects that belong to a chart. Unlike `Chart.toJson`, it does not walk the whole app. */
export function apiObjectsOf(chart: Chart): object[] {
  return objectsUnder(chart)
    .filter((object) => object.chart === chart)
    .map((object) => object.toJson());
}

function objectsUnder(scope: IConstruct): ApiObject[] {
  return scope.node.findAll().filter(ApiObject.isApiObject) as ApiObject[];
}

/** One file for each child of the cluster that holds API objects. */
function manifestFiles(chart: Chart): SourceFile[] {
  const objectsByFile = new Map<string, object[]>();
  for (const child of chart.node.children) {
    const objects = objectsUnder(child).map((object) => object.toJson());
    if (objects.length > 0) {
      const stem = child.node.id.toLowerCase().replace(/[^a-z0-9]+/g, '-');
      const name = `${stem.slice(0, 200)}.k8s.yaml`;
      objectsByFile.set(name, [...(objectsByFile.get(name) ?? []), ...objects]);
    }
  }
  return [...objectsByFile].map(([name, objects]) => contentFile(name, objects));
}

function renderHost(
  assembly: ClusterAssembly,
  host: DeclaredHost,
  manifests: SourceFile[],
): RenderedHostFile[] {
  if (assembly.ownsManifests && host.role === undefined) {
    const known = [...assembly.hosts.values()]
      .filter((other) => other.role)
      .map(({ name }) => name);
    throw invalid(host.origin, 'the host', host.name, `Use one of: ${known.join(', ')}.`);
  }
  const files = host.renderFiles();
  if (host === assembly.initNode) {
    for (const secret of assembly.bootstrapSecrets) {
      const path = `${HOST_PATH.bootstrapSecrets}/${secret.metadata.name}.yaml`;
      files.push(renderFile({ path }, [secret]));
    }
    for (const { path, text } of manifests) {
      files.push(renderFile({ path: `${HOST_PATH.bootstrapManifests}/${path}` }, text));
    }
  }
  if (host.steps.length > 0) {
    const script = intern(bootstrapScript([...ownerSteps(files), ...host.steps]));
    files.push(renderFile({ path: HOST_PATH.bootstrapScript, mode: '0755' }, script));
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function recordOf(host: DeclaredHost, files: RenderedHostFile[]): HostRecord {
  return {
    role: host.role,
    addresses: nonEmpty(host.addresses),
    files: Object.fromEntries(
      files.map(({ path, mode, owner, fill }) => [path, { mode, owner, fill }]),
    ),
  };
}

function recordFile(assembly: ClusterAssembly, hosts: Record<string, HostRecord>): SourceFile {
  const { name, facts, waivers, certificates, values } = assembly;
  const record: ClusterRecord = {
    formatVersion: RECORD_FORMAT,
    name,
    ...facts,
    waivers,
    certificates,
    values,
    hosts,
  };
  const text = `${JSON.stringify(record, undefined, 2)}\n`;
  return { path: `${name}/${RECORD_FILE}`, text, documents: [record] };
}

/** A fleet's user data is half of its output, and would fill the memory if it were held joined. */
function joinedOnUse(path: string, parts: readonly string[]): SourceFile {
  return {
    path,
    get text() {
      return parts.join('');
    },
  };
}

function contentFile(path: string, content: string | readonly object[]): SourceFile {
  return typeof content === 'string'
    ? { path, text: content }
    : { path, text: toYaml(...content), documents: content };
}
