import type { kubeadm, kubelet, kubeproxy } from '../../../imports';
import { Data, merge } from '../../core/data';
import { errorAt } from '../../core/errors';
import { SECRET } from '../../model/placeholder';
import { Document } from '../../model/read/value';
import { NEWEST_MINOR } from '../../upstream/minors';
import { Schema } from '../../upstream/schema';
import { schemaOf } from '../../upstream/tables';
import { CLUSTER_DEFAULTS, NODE_DEFAULTS, PROXY_DEFAULTS, withoutDefaults } from './defaults';
import { isSame } from './diff';
import { Input, isDump } from './input';
import { normalizeToSchema } from './normalize';
import { Notes, placeOf } from './notes';
import { Secrets } from './secrets';
import { Release } from './version';

/** A document in v1beta4's shape, without secrets and without kubeadm's defaults. */
export interface Config<T> {
  readonly at: Document;
  readonly data: T;
  /** Fields that the types do not have. */
  readonly newer?: Data;
}

export type NodeConfiguration = kubeadm.InitConfiguration & kubeadm.JoinConfiguration;
export type ClusterConfiguration = kubeadm.ClusterConfiguration & {
  readonly apiServer?: { readonly timeoutForControlPlane?: string };
};

export interface Configs {
  readonly cluster?: Config<ClusterConfiguration>;
  /** Its defaults depend on the cluster's settings, so it still has them. */
  readonly kubelet?: Config<kubelet.KubeletConfiguration>;
  readonly proxy?: Config<kubeproxy.KubeProxyConfiguration>;
  /** InitConfigurations first. */
  readonly nodes: Config<NodeConfiguration>[];
}

/** What every step of an import works with. */
export interface Context {
  readonly input: Input;
  readonly release: Release;
  readonly secrets: Secrets;
  readonly notes: Notes;
}

export function readConfigs(context: Context): Configs {
  const { input, notes, secrets } = context;
  const all = <T extends object>(kind: string, tidy: (data: T) => T): Config<T>[] =>
    input.configs
      .filter((at) => at.kind === kind && !isIgnoredBesideJoin(at, context))
      .map((at) => {
        const { known, newer } = normalizeToSchema(at, schemaFor(at, context.release), notes);
        return { at, data: secrets.hide(tidy(known as T)), newer: secrets.hide(newer) };
      });
  const node = (data: NodeConfiguration): NodeConfiguration =>
    withoutDefaults(withTokensHidden(withLowerCaseName(inV1beta4(data)), secrets), NODE_DEFAULTS);
  const joins = all('JoinConfiguration', node).filter((join) => isImportable(join, context));
  const nodes = [...all('InitConfiguration', node), ...joins];

  const one = <T extends object>(kind: string, tidy: (data: T) => T): Config<T> | undefined =>
    currentOne(all(kind, tidy), notes);
  return {
    cluster: one('ClusterConfiguration', (data) =>
      withoutDefaults(withLowerCaseSans(data), CLUSTER_DEFAULTS),
    ),
    kubelet: one('KubeletConfiguration', (data) => data),
    proxy: one('KubeProxyConfiguration', (data) => withoutDefaults(data, PROXY_DEFAULTS)),
    nodes: [...new Map(nodes.map((each) => [JSON.stringify(each.at.raw), each])).values()],
  };
}

/** The release's own schema, or else the newest. Unless it is `complete`, unknown fields are kept. */
function schemaFor({ group, version, kind }: Document, release: Release): Schema {
  // v1beta3 is v1beta2 without two fields that nothing has needed since 1.21.
  const apiVersion = `${group}/${version === 'v1beta2' ? 'v1beta3' : version}`;
  let schema = release.minorIsKnown ? schemaOf(apiVersion, kind, release.version.minor) : undefined;
  for (let minor = NEWEST_MINOR; !schema; minor--) {
    const nearest = schemaOf(apiVersion, kind, minor);
    schema = nearest && { ...nearest, complete: true };
  }
  return version === 'v1beta4' || !group.startsWith('kubeadm')
    ? schema
    : { ...schema, complete: true };
}

function isIgnoredBesideJoin(config: Document, { input, notes }: Context): boolean {
  if (!config.kind.startsWith('Kube') || isDump(config)) {
    return false;
  }
  const kinds = input.model.fileOf(config).documents.map(({ kind }) => kind);
  const isIgnored =
    kinds.includes('JoinConfiguration') &&
    !kinds.includes('InitConfiguration') &&
    !kinds.includes('ClusterConfiguration');
  if (isIgnored) {
    notes.add('not carried over', `"kubeadm join" ignores this ${config.kind}.`, config);
  }
  return isIgnored;
}

/**
 * Cluster API and kind make up their machines and their endpoint. Workers can be a pool where the
 * endpoint is stated, but a control plane needs a name.
 */
function isImportable({ at, data }: Config<NodeConfiguration>, { input, notes }: Context): boolean {
  const { model } = input;
  if (!model.fileOf(at).source.origin?.generated || !model.clusterConfig) {
    return true;
  }
  const lacking = data.controlPlane
    ? 'their names'
    : model.config('controlPlaneEndpoint').string
      ? undefined
      : 'the endpoint';
  if (lacking) {
    const who = data.controlPlane ? 'control planes' : 'workers';
    notes.add(
      'not carried over',
      `The ${who} that join, since the files do not give ${lacking}.`,
      at,
    );
  }
  return !lacking;
}

/** What the cluster holds now wins over the file that it was initialized with. */
function currentOne<T>(configs: Config<T>[], notes: Notes): Config<T> | undefined {
  const chosen = configs.find(({ at }) => isDump(at)) ?? configs[0];
  for (const { at } of configs.filter(({ data }) => !isSame(data, chosen.data))) {
    const other = placeOf(chosen.at);
    if (at.kind === 'ClusterConfiguration' && isDump(at) === isDump(chosen.at)) {
      throw errorAt(
        placeOf(at),
        `this ${at.kind} differs from the one at ${other}. Import one cluster at a time, and give only its current one.`,
      );
    }
    notes.add('not carried over', `The app has the ${at.kind} at ${other} instead.`, at);
  }
  return chosen;
}

function inV1beta4(data: NodeConfiguration): NodeConfiguration {
  const { timeout, ...discovery } = (data.discovery ?? {}) as { timeout?: string };
  return timeout ? { ...data, discovery, timeouts: { discovery: timeout } } : data;
}

/** kubeadm puts a node's name in lower case, and the constructs take no other. */
function withLowerCaseName(data: NodeConfiguration): NodeConfiguration {
  const name = data.nodeRegistration?.name?.trim().toLowerCase();
  return name ? merge(data, { nodeRegistration: { name } }) : data;
}

/** kubeadm does the same with the names in the API server's certificate. */
function withLowerCaseSans(data: ClusterConfiguration): ClusterConfiguration {
  const certSANs = data.apiServer?.certSANs?.map((name) => name.toLowerCase());
  return certSANs ? merge(data, { apiServer: { certSANs } }) : data;
}

/** The first token and the certificate key are the library's own. Any other token is a value. */
function withTokensHidden(data: NodeConfiguration, secrets: Secrets): NodeConfiguration {
  const { bootstrapTokens, discovery, controlPlane } = data;
  const { bootstrapToken, tlsBootstrapToken } = discovery ?? {};
  const hasOwnTlsToken = bootstrapToken?.token && bootstrapToken.token !== tlsBootstrapToken;
  return merge<NodeConfiguration>(data, {
    bootstrapTokens: bootstrapTokens?.map(({ token, ...rest }, index) => ({
      token:
        index === 0 ? SECRET.bootstrapToken : token && secrets.placeholderFor(token, 'extraToken'),
      ...rest,
    })),
    certificateKey: data.certificateKey && SECRET.certificateKey,
    controlPlane: controlPlane?.certificateKey
      ? { certificateKey: SECRET.certificateKey }
      : undefined,
    discovery: discovery && {
      bootstrapToken: bootstrapToken && { token: SECRET.bootstrapToken },
      tlsBootstrapToken:
        tlsBootstrapToken &&
        (hasOwnTlsToken
          ? secrets.placeholderFor(tlsBootstrapToken, 'tlsBootstrapToken')
          : SECRET.bootstrapToken),
    },
  });
}
