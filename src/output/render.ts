import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { nonEmpty } from '../core/data';
import { invalid } from '../core/errors';
import { HOST_PATH } from '../core/paths';
import { ClusterRecord, HostRecord, RECORD_FILE, RECORD_FORMAT } from '../core/record';
import { remembered } from '../core/remembered';
import { SourceFile, SourceGroup } from '../core/source';
import { toYaml } from '../core/yaml';
import type { Bundle } from './bundle';
import { userDataParts } from './cloud-init';
import { Host, RenderedHostFile, renderFile } from './host';
import { bootstrapScript, ownerSteps } from './script';
import { requireUserDataFits } from './user-data-size';

export interface OutputFile extends SourceFile {
  readonly executable?: boolean;
}

export interface RenderedBundle {
  /** What is written. Paths start with the cluster's name. */
  readonly files: OutputFile[];
  /** What the rules read: the same, and the API objects that stay in the user's chart. */
  readonly sources: SourceGroup;
}

/** Gives one string for equal texts, so that a script of a thousand hosts is held once. */
const shared = remembered((text: string) => text, String);

export function renderBundle(bundle: Bundle): RenderedBundle {
  const folder = bundle.name;
  const manifests = bundle.ownsManifests ? renderManifests(bundle.chart) : [];
  const files: OutputFile[] = manifests.map((file) => ({
    ...file,
    path: `${folder}/manifests/${file.path}`,
  }));

  const hosts: Record<string, HostRecord> = {};
  for (const host of bundle.hosts.values()) {
    const hostFiles = renderHost(bundle, host, manifests);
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
    if (bundle.writesCloudInit && host.steps.length > 0) {
      requireUserDataFits(bundle, host, hostFiles);
      files.push(joinedOnUse(`${folder}/cloud-init/${host.name}.yaml`, userDataParts(hostFiles)));
    }
  }

  for (const [path, content] of bundle.files) {
    files.push(contentFile(`${folder}/${path}`, content()));
  }
  files.push(recordFile(bundle, hosts));
  if (bundle.readme) {
    files.push({ path: `${folder}/README.md`, text: bundle.readme(files) });
  }

  const chartFile = bundle.ownsManifests
    ? []
    : [contentFile(`${folder}.k8s.yaml`, apiObjectsOf(bundle.chart))];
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
function renderManifests(chart: Chart): SourceFile[] {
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

function renderHost(bundle: Bundle, host: Host, manifests: SourceFile[]): RenderedHostFile[] {
  if (bundle.ownsManifests && host.role === undefined) {
    const known = [...bundle.hosts.values()].filter((other) => other.role).map(({ name }) => name);
    throw invalid(host.origin, 'the host', host.name, `Use one of: ${known.join(', ')}.`);
  }
  const files = host.renderFiles();
  if (host === bundle.founder) {
    for (const secret of bundle.bootstrapSecrets) {
      const path = `${HOST_PATH.bootstrapSecrets}/${secret.metadata.name}.yaml`;
      files.push(renderFile({ path }, [secret]));
    }
    for (const { path, text } of manifests) {
      files.push(renderFile({ path: `${HOST_PATH.bootstrapManifests}/${path}` }, text));
    }
  }
  if (host.steps.length > 0) {
    const script = shared(bootstrapScript([...ownerSteps(files), ...host.steps]));
    files.push(renderFile({ path: HOST_PATH.bootstrapScript, mode: '0755' }, script));
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function recordOf(host: Host, files: RenderedHostFile[]): HostRecord {
  return {
    role: host.role,
    addresses: nonEmpty(host.addresses),
    files: Object.fromEntries(
      files.map(({ path, mode, owner, fill }) => [path, { mode, owner, fill }]),
    ),
  };
}

function recordFile(bundle: Bundle, hosts: Record<string, HostRecord>): SourceFile {
  const { name, facts, waivers, certificates, values } = bundle;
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
