// kind writes kubeadm's documents for each node, and applies the config's patches to them.
import { merged, withOperation } from '../../patches';
import { composed, fieldsOf } from '../compose';
import { readEmbedded } from '../file';
import { IgnoredSetting, SourceFile } from '../source';
import { Document, Value } from '../value';
import { Extract, Form, innerFile, Reading } from './form';
import { kindDocuments, kubeadmApiOf } from './kind-documents';

const ARGUMENT_LISTS = { extraArgs: 'name', kubeletExtraArgs: 'name' };

interface Patch {
  readonly at: Value;
  readonly kind: string;
  /** Empty when it is for any version. */
  readonly apiVersion: string;
  readonly content: Value;
}

export function isKindConfig({ group, kind }: Document): boolean {
  return group === 'kind.x-k8s.io' && kind === 'Cluster';
}

export const KIND: Form = {
  hint: /kind\.x-k8s\.io\//,
  extract: (documents, reading) =>
    documents.filter(isKindConfig).map((config) => clusterOf(config, reading)),
};

function clusterOf(config: Document, reading: Reading): Extract {
  const given = config.get('nodes').items;
  const nodes = given.length > 0 ? given : [composed({}, config)];
  const first = nodes.find((node) => node.get('role').string !== 'worker') ?? nodes[0];
  const ignored: IgnoredSetting[] = [];
  const shared = patchesOf(config, config, reading);
  const own = nodes.map((node) => patchesOf(node, config, reading));
  const all = [...shared, ...own.flat()];
  const api = kubeadmApiOf(first, all);

  const [applied, written] = [new Set<Patch>(), new Map<string, unknown>()];
  const files = nodes.map((node, index): SourceFile => {
    const generated = kindDocuments(config, node, node === first, api).map((base) => {
      const [kind, apiVersion] = [`${base.get('kind').raw}`, base.get('apiVersion').raw];
      written.set(kind, apiVersion);
      const patches = [...shared, ...own[index]].filter(
        (patch) => patch.kind === kind && [apiVersion, ''].includes(patch.apiVersion),
      );
      patches.forEach((patch) => applied.add(patch));
      return patches.reduce((document, patch) => apply(document, patch, api), base);
    });
    const [host, path] = [`nodes[${index}]`, '/kind/kubeadm.conf'];
    const origin = { host, path, at: node, isTemplate: false, isData: true, generated, ignored };
    return innerFile(config, origin);
  });

  for (const patch of all.filter((each) => !applied.has(each))) {
    const { at, kind, apiVersion } = patch;
    const wanted = written.get(kind);
    if (wanted && apiVersion && apiVersion !== wanted) {
      const message = `kind ignores this patch, since it writes the ${kind} in another apiVersion.`;
      ignored.push({ at, message, remedy: `Leave apiVersion out, or use ${wanted}.` });
    } else if (shared.includes(patch) && /^(Join|KubeProxy)Configuration$/.test(kind)) {
      reading.skip(at, `This patch was not read: no node uses a ${kind}.`);
    } else {
      ignored.push({
        at,
        message: `This patch has no effect, since kubeadm reads no ${kind || 'document without a kind'} there.`,
        remedy:
          'Patch the JoinConfiguration of a node that joins, and the other kinds for the first control plane or the whole cluster.',
      });
    }
  }
  if (config.get('runtimeConfig').exists) {
    reading.skip(config.get('runtimeConfig'), 'runtimeConfig was not read.');
  }
  return { holders: [config], files };
}

/** In the order in which kind applies them. */
function patchesOf(owner: Value, config: Document, reading: Reading): Patch[] {
  const contentOf = (text: Value): Document[] => {
    const { documents, problems } = readEmbedded(text, config);
    problems.forEach(({ at, message }) =>
      reading.skip(at, `${message} Its patch was not read whole.`),
    );
    if (text.string === undefined) {
      reading.skip(text, 'This patch was not read: it is not text.');
    }
    return documents;
  };
  const merges = owner.get('kubeadmConfigPatches').items.flatMap(contentOf);
  return [
    ...merges.map((content) => ({
      at: content.get('kind'),
      kind: content.kind,
      apiVersion: content.get('apiVersion').string ?? '',
      // kind names its documents for the sake of old patches, and removes the name again.
      content: composed(fieldsOf(content, ['metadata']), content),
    })),
    ...owner.get('kubeadmConfigPatchesJSON6902').items.flatMap((at) =>
      contentOf(at.get('patch')).map((content) => ({
        at,
        kind: at.get('kind').string ?? '',
        apiVersion: ['group', 'version'].flatMap((key) => at.get(key).string || []).join('/'),
        content,
      })),
    ),
  ];
}

function apply(document: Value, { content, apiVersion }: Patch, api: string): Value {
  if (!content.data) {
    return content.items.reduce((result, operation) => withOperation(result, operation), document);
  }
  const patch = api === 'v1beta4' && apiVersion === '' ? withListedArguments(content) : content;
  return merged(document, patch, ARGUMENT_LISTS);
}

/** kind converts the mappings of a patch that names no version. */
function withListedArguments(value: Value): Value {
  if (!value.data) {
    return value;
  }
  const outline = Object.hasOwn(ARGUMENT_LISTS, value.key)
    ? value.entries
        .filter(({ exists }) => exists)
        .map((entry) => composed({ name: entry.key, value: entry }, entry))
    : Object.fromEntries(value.entries.map((entry) => [entry.key, withListedArguments(entry)]));
  return composed(outline, value);
}
