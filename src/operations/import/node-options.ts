import { posix } from 'node:path';
import type { kubeadm } from '../../../imports';
import {
  KubeadmOptions,
  KubeadmPatch,
  NodeOptions,
  NodeTaint,
} from '../../constructs/kubeadm/options';
import { nodeRegistration, requireKubeletFlags } from '../../constructs/kubeadm/registration';
import { parseIp } from '../../core/address';
import { Data, merge, nonEmpty } from '../../core/data';
import { Flags, pairList } from '../../core/flags';
import { SECRET } from '../../model/placeholder';
import { readFile } from '../../model/read/file';
import { CONTAINERD_SOCKET, TAINT_KEY } from '../../upstream/defaults';
import { PATCH_TARGETS } from '../../upstream/minors';
import { NODE_DEFAULTS, TOKEN_DEFAULTS, withoutDefaults } from './defaults';
import { isSame } from './diff';
import { Config, Configs, Context, NodeConfiguration } from './documents';
import { Notes } from './notes';
import { flagMap, freeName, isAccepted, section, without } from './options';

/** A node, or without a name a pool, as the options that write its document again. */
export interface ImportedNode {
  readonly isControlPlane: boolean;
  readonly options: Partial<NodeOptions>;
  /** What is left of its document, for `initConfig` or `joinConfig`. */
  readonly rest: NodeConfiguration;
  /** Absent for one that only the node list has. */
  readonly config?: Config<NodeConfiguration>;
}

/** The first control plane, where no file describes one. */
export const UNDESCRIBED_NODE: ImportedNode = {
  isControlPlane: true,
  options: { kubeadm: { criSocket: '' } },
  rest: {},
};

const CONTROL_PLANE_TAINT = { key: TAINT_KEY.controlPlane, effect: 'NoSchedule' };
const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];
const PATCH_NAME = new RegExp(
  `^(${PATCH_TARGETS.join('|')})[^+]*(?:\\+(strategic|merge|json))?\\.(?:yaml|json)$`,
);

export function importedNode(config: Config<NodeConfiguration>, context: Context): ImportedNode {
  const { nodeRegistration: registration, localAPIEndpoint, controlPlane, ...rest } = config.data;
  const { name, criSocket, taints, kubeletExtraArgs, ...more } = registration ?? {};
  const { imagePullPolicy, ignorePreflightErrors, imagePullSerial } = more;
  const isControlPlane = config.at.kind === 'InitConfiguration' || controlPlane !== undefined;
  const { advertiseAddress, bindPort } = withoutDefaults(
    localAPIEndpoint ?? controlPlane?.localAPIEndpoint ?? {},
    NODE_DEFAULTS.localAPIEndpoint,
  );

  const mapped = flagMap(kubeletExtraArgs);
  const flags = isAccepted(() => requireKubeletFlags('', '', mapped)) ? mapped : undefined;
  // On a control plane, `address` would also become the advertised one.
  const takesAddress = isControlPlane ? advertiseAddress !== undefined : name !== undefined;
  const typed = kubeletOptions(flags ?? {}, takesAddress, isControlPlane || name !== undefined);
  const areTaints = (taints ?? []).every(
    ({ key, effect = '', timeAdded }) => key && EFFECTS.includes(effect) && !timeAdded,
  );
  const isPolicy = ['Always', 'Never'].includes(imagePullPolicy ?? '');
  const patches = rest.patches && patchesOf(config, context);

  return {
    isControlPlane,
    config,
    options: {
      name,
      ...typed,
      advertiseAddress: advertiseAddress === typed.address ? undefined : advertiseAddress,
      apiServerPort: bindPort || undefined,
      taints: areTaints ? ownTaints(taints as NodeTaint[], isControlPlane) : undefined,
      kubeadm: section({
        criSocket: socketOption(criSocket),
        imagePullPolicy: isPolicy ? (imagePullPolicy as 'Always' | 'Never') : undefined,
        ignorePreflightErrors,
        patches,
      }),
    },
    rest: {
      ...rest,
      patches: patches ? undefined : rest.patches,
      nodeRegistration: section({
        imagePullSerial,
        imagePullPolicy: isPolicy ? undefined : imagePullPolicy,
        taints: areTaints ? undefined : taints,
        kubeletExtraArgs: flags ? undefined : kubeletExtraArgs,
      }),
    },
  };
}

/** Each machine's own name or, where it goes by its host name, one for its folder. */
export function namesFor(machines: readonly ImportedNode[], notes: Notes): string[] {
  const taken = new Set(machines.map(({ options }) => options.name));
  return machines.map(({ options, isControlPlane, config }) => {
    if (options.name !== undefined) {
      return options.name;
    }
    const name = freeName(isControlPlane ? 'control-plane' : 'workers', taken);
    taken.add(name);
    const what = config ? 'This node has no name' : 'No file describes a first control plane';
    notes.add(
      'assumed',
      `${what}, so "${name}" names only its folder. The machine keeps its host name.`,
      config?.at,
    );
    return name;
  });
}

/** An empty one leaves it to kubeadm, which also reads a bare path as a Unix socket. */
export function socketOption(socket: string = ''): string | undefined {
  const url = socket.startsWith('/') ? `unix://${socket}` : socket;
  return url === CONTAINERD_SOCKET ? undefined : url;
}

export function ownTaints(
  taints: NodeTaint[] | undefined,
  isControlPlane: boolean,
): NodeTaint[] | undefined {
  return isSame(taints, isControlPlane ? [CONTROL_PLANE_TAINT] : []) ? undefined : taints;
}

/** Moves the flags that have options of their own into those. */
function kubeletOptions(
  flags: Flags,
  takesAddress: boolean,
  isOneMachine: boolean,
): Partial<NodeOptions> {
  const addresses = flags['node-ip']?.split(',') ?? [];
  const hasAddress =
    takesAddress &&
    addresses.length <= 2 &&
    addresses.every((text) => parseIp(text)?.text === text && parseIp(text)?.value !== 0n);
  const [address, secondaryAddress] = hasAddress ? addresses : [];

  const pairs = flags['node-labels']?.split(',').map((pair) => pair.split('=')) ?? [];
  const labels: Record<string, string> = Object.fromEntries(pairs);
  const registration = { node: { labels }, addresses: [], kubeadm: {}, sharedFlags: {} };
  const hasLabels =
    pairList(labels) === flags['node-labels'] &&
    isAccepted(() => nodeRegistration('', '', registration));
  const providerId = (isOneMachine && flags['provider-id']) || undefined;

  const moved = [hasAddress && 'node-ip', hasLabels && 'node-labels', providerId && 'provider-id'];
  const others = Object.entries(flags).filter(([name]) => !moved.includes(name));
  return {
    address,
    secondaryAddress,
    providerId,
    labels: hasLabels ? labels : undefined,
    kubelet: section({ extraArgs: nonEmpty(Object.fromEntries(others)) }),
  };
}

function patchesOf(
  { at }: Config<NodeConfiguration>,
  { input, notes, secrets }: Context,
): KubeadmPatch[] | undefined {
  const node = input.model.nodes.find(({ document }) => document === at);
  const files = [...((node && input.model.patchFilesOf(node)) ?? [])];
  const patches = files
    .sort((a, b) => (posix.basename(a.path) < posix.basename(b.path) ? -1 : 1))
    .flatMap((file) => {
      const [, target, type] = PATCH_NAME.exec(posix.basename(file.path)) ?? [];
      const documents = target ? readFile(file).documents : [];
      const variable = documents
        .flatMap(({ leaves }) => leaves)
        .find(({ isVariable }) => isVariable);
      if (variable) {
        notes.add('not carried over', 'This patch has a template variable.', variable);
      }
      return (variable ? [] : documents).map(({ raw }) => ({
        target: target as KubeadmPatch['target'],
        type: type === 'strategic' ? undefined : (type as KubeadmPatch['type']),
        patch: secrets.hide(raw),
      }));
    });
  if (patches.length === 0) {
    notes.add(
      'not carried over',
      'The files of this folder, which the app still names. Give a copy of it, named "patches", to import too.',
      at.get('patches', 'directory'),
    );
  }
  return nonEmpty(patches);
}

/** v1beta4 gives each node the timeout that v1beta3 keeps in the ClusterConfiguration. */
export function clusterTimeouts({ cluster }: Configs): object | undefined {
  const timeout = cluster?.data.apiServer?.timeoutForControlPlane;
  return timeout ? { timeouts: { controlPlaneComponentHealthCheck: timeout } } : undefined;
}

/** The options of `kubeadm init`. In a cluster that runs, only what kubeadm has stored of them. */
export function initOptions(
  configs: Configs,
  first: ImportedNode,
  runsInit: boolean,
): KubeadmOptions {
  const rest = first.config?.at.kind === 'InitConfiguration' ? first.rest : {};
  const { skipPhases, bootstrapTokens = [], ...others } = without(rest, ['certificateKey']);
  const tokens = bootstrapTokens.map((token) => withoutDefaults(token, TOKEN_DEFAULTS));
  const [{ ttl, ...firstToken } = {} as kubeadm.BootstrapToken, ...more] = tokens;
  const isPlain = more.length === 0 && Object.keys(firstToken).length <= 1;
  const own = { ...others, bootstrapTokens: isPlain ? undefined : tokens };
  return {
    skipInitPhases: skipPhases,
    tokenTtl: isPlain ? ttl : undefined,
    initConfig: section(merge<object>(clusterTimeouts(configs), runsInit ? own : undefined)),
  };
}

/**
 * The options of a node that joins through `endpoint`. Without `keepsHashes`, the hash of the CA
 * is left to `render`.
 */
export function joinOptions(
  machine: ImportedNode,
  endpoint: string,
  keepsHashes: boolean,
): KubeadmOptions {
  if (machine.config?.at.kind !== 'JoinConfiguration') {
    const { nodeRegistration: registration, patches, timeouts } = machine.rest;
    return { joinConfig: section({ nodeRegistration: registration, patches, timeouts }) };
  }
  const { skipPhases, discovery = {}, ...others } = machine.rest;
  const {
    apiServerEndpoint,
    caCertHashes = [],
    unsafeSkipCAVerification,
  } = discovery.bootstrapToken ?? {};
  const isDerived =
    caCertHashes.length === 0
      ? !unsafeSkipCAVerification
      : !keepsHashes || isSame(caCertHashes, [SECRET.caCertHash]);
  const { file, tlsBootstrapToken } = discovery;
  return {
    skipJoinPhases: skipPhases,
    caCertHashes: isDerived ? undefined : caCertHashes,
    joinConfig: section({
      ...others,
      discovery: section({
        file,
        tlsBootstrapToken:
          tlsBootstrapToken === SECRET.bootstrapToken ? undefined : tlsBootstrapToken,
        bootstrapToken: section({
          apiServerEndpoint: apiServerEndpoint === endpoint ? undefined : apiServerEndpoint,
          unsafeSkipCAVerification,
        }),
      }),
    }),
  };
}

/** Takes out of a node's document what the library adds and the original did not have. */
export function asOriginal({ options, config }: ImportedNode): (written: Data) => Data {
  const { controlPlane, discovery } = config?.data ?? {};
  const extra = [
    options.name === undefined && ['nodeRegistration', 'name'],
    controlPlane && !controlPlane.certificateKey && ['controlPlane', 'certificateKey'],
    discovery?.file && !discovery.tlsBootstrapToken && ['discovery', 'tlsBootstrapToken'],
  ];
  return (written) =>
    extra.reduce(
      (data: Data, path) => (path ? without(data, path) : data),
      merge(written, config?.newer),
    );
}
