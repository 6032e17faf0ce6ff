import { groupBy, unique } from '../../core/collections';
import { errorAt, invalid } from '../../core/errors';
import { someOf } from '../../core/wording';
import { ClusterModel } from '../../model/cluster';
import { isPatchFile } from '../../model/cluster-files';
import { holdsConfig } from '../../model/read/file';
import { extract } from '../../model/read/forms/extract';
import { CONFIG_GROUPS, isConfig, KUBEADM_GROUP } from '../../model/read/kinds';
import { losesDocuments } from '../../model/read/parse';
import { SourceFile, SourceGroup } from '../../model/read/source';
import { Document, Value } from '../../model/read/value';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { Notes, placeOf } from './notes';

export const DUMP_COMMAND =
  'kubectl -n kube-system get -o yaml cm/kubeadm-config cm/kubelet-config cm/kube-proxy ds/kube-proxy';

const API_VERSIONS: Record<string, string[]> = {
  InitConfiguration: ['v1beta2', 'v1beta3', 'v1beta4'],
  ClusterConfiguration: ['v1beta2', 'v1beta3', 'v1beta4'],
  JoinConfiguration: ['v1beta2', 'v1beta3', 'v1beta4'],
  KubeletConfiguration: ['v1beta1'],
  KubeProxyConfiguration: ['v1alpha1'],
};

/** The documents of the files, sorted by what they are. */
export interface Input {
  readonly group: SourceGroup;
  readonly model: ClusterModel;
  /** Those of the five kinds that are imported. */
  readonly configs: Document[];
  readonly nodes: Value[];
  readonly daemonSet?: Document;
  /** Whether any of it was read from an API server. */
  readonly isRunning: boolean;
}

export function readInput(files: readonly SourceFile[], notes: Notes): Input {
  const { embedded, unread } = extract(files);
  const place = someOf(files.map(({ path }) => path)) || 'import';
  const clusters = embedded.filter((each) => each.files.some(hasClusterConfiguration));
  if (clusters.length > 1) {
    throw errorAt(place, 'there are several clusters here. Import one cluster at a time.');
  }
  unread.forEach(({ file, message }) => notes.add('not carried over', `${file}: ${message}`));
  const inner = new Map(embedded.flatMap((each) => each.files).map((file) => [file.path, file]));
  const all = [...files, ...[...inner.values()].filter(({ origin }) => origin)];
  const version = embedded.find((each) => each.version)?.version;
  const group = { folder: '', files: all, version, isLiteral: true };
  noteInnerFiles(all, notes);
  const model = new ClusterModel(group);
  for (const { kind, at, message, remedy } of model.files.flatMap((file) => file.problems)) {
    if (losesDocuments({ kind })) {
      throw errorAt(placeOf(at), `${message} ${remedy}`);
    }
    const outcome = kind === 'form' ? 'All of the file was read.' : 'The last one was taken.';
    notes.add('assumed', `${message} ${outcome}`, at);
  }

  const documents = model.files.flatMap(({ role, documents: own, source }) =>
    role === 'patch' ? [] : own.filter((each) => isConfig(each) || !source.origin),
  );
  const known = documents.filter(
    (each) => isConfig(each) && Object.hasOwn(API_VERSIONS, each.kind),
  );
  const configs = known.filter((config) => !isIgnoredByKubeadm(config, notes));
  configs.forEach(requireKnownApi);
  const nodeDocuments = documents.filter(({ kind }) => kind === 'Node' || kind === 'NodeList');
  const daemonSet = documents.find(
    ({ kind, name, namespace = SYSTEM_NAMESPACE }) =>
      kind === 'DaemonSet' && name === 'kube-proxy' && namespace === SYSTEM_NAMESPACE,
  );
  if (configs.length === 0) {
    throw errorAt(
      place,
      `there is no kubeadm, kubelet or kube-proxy configuration here. Give the file that "kubeadm init" was run with, or the output of "${DUMP_COMMAND}".`,
    );
  }

  const holders = new Set(embedded.flatMap((each) => each.holders));
  const containers = configs.map(({ container }) => container);
  const used = new Set([...known, ...containers, ...nodeDocuments, daemonSet]);
  const unused = documents.filter((each) => !used.has(each) && !holders.has(each));
  noteUnused(unused, notes);
  return {
    group,
    model,
    configs,
    nodes: nodeDocuments.flatMap((each) =>
      each.kind === 'Node' ? [each] : each.get('items').items,
    ),
    daemonSet,
    isRunning: nodeDocuments.length > 0 || daemonSet !== undefined || configs.some(isDump),
  };
}

/** Whether a configuration lies in a ConfigMap, where it has every default filled in. */
export function isDump(config: Document): boolean {
  return config.container?.kind === 'ConfigMap';
}

/** `kubeadm init` only warns about a kind under another API group than its own. */
function isIgnoredByKubeadm(config: Document, notes: Notes): boolean {
  const group = CONFIG_GROUPS.get(config.kind);
  const isIgnored = config.group !== '' && config.group !== group;
  if (isIgnored) {
    const text = `kubeadm ignores this ${config.kind}, since its apiVersion is not of ${group}.`;
    notes.add('not carried over', text, config.get('apiVersion'));
  }
  return isIgnored;
}

function requireKnownApi(config: Document): void {
  const group = CONFIG_GROUPS.get(config.kind);
  const versions = API_VERSIONS[config.kind];
  if (config.group !== group || !versions.includes(config.version)) {
    const allowed = versions.map((version) => `${group}/${version}`).join(', ');
    const migrate =
      group === KUBEADM_GROUP ? ' "kubeadm config migrate" converts older files.' : '';
    const at = config.get('apiVersion');
    throw invalid(placeOf(config), 'apiVersion', at.text, `Use one of: ${allowed}.${migrate}`);
  }
}

/** Whether Cluster API or kind writes one into it. */
function hasClusterConfiguration({ origin }: SourceFile): boolean {
  return (
    origin?.generated?.some((each) => each.get('kind').raw === 'ClusterConfiguration') ?? false
  );
}

/** Of what another tool gives a machine, only kubeadm's documents and patches are imported. */
function noteInnerFiles(files: readonly SourceFile[], notes: Notes): void {
  for (const { origin, path, text } of files) {
    origin?.ignored?.forEach(({ at, message }) => notes.add('not carried over', message, at));
    if (origin?.generated) {
      const what =
        'The machines, the commands and whatever else Cluster API or kind adds by itself.';
      notes.add('not carried over', what);
    } else if (origin && !isPatchFile(path) && !holdsConfig(text)) {
      notes.add('not carried over', `The file ${origin.path}. Add it with a HostFile.`, origin.at);
    }
  }
}

function noteUnused(documents: readonly Document[], notes: Notes): void {
  for (const own of groupBy(documents, ({ file }) => file).values()) {
    const titles = own.map(({ kind, name }) =>
      kind === '' ? 'a document without a kind' : `${kind}${name ? ` ${name}` : ''}`,
    );
    const hint = own.some(({ kind }) => kind === '') ? ' Dump objects with "-o yaml".' : '';
    notes.add('not carried over', `import does not read ${someOf(unique(titles))}.${hint}`, own[0]);
  }
}

export function isControlPlane(node: Value): boolean {
  const labels = node.get('metadata', 'labels').data ?? {};
  return ['control-plane', 'master'].some((role) => `node-role.kubernetes.io/${role}` in labels);
}
