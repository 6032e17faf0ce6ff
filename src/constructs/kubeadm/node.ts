import { Endpoint, hostPort, requireHost, requireIp } from '../../core/address';
import { unique } from '../../core/collections';
import { Data, nonEmpty } from '../../core/data';
import { errorAt, ErrorContext, invalid, requireInteger } from '../../core/errors';
import { Flags } from '../../core/flags';
import { cleanPath } from '../../core/paths';
import { Version } from '../../core/version';
import { HOST_PATH } from '../../model/host-paths';
import { SECRET } from '../../model/placeholder';
import { HostRole } from '../../model/record';
import { settingsOf } from '../../model/settings';
import { ClusterAssembly } from '../../synth/assembly';
import { ConfigDocument, LazyDocument } from '../../synth/document';
import { addAuthority } from '../../synth/host/certificate';
import { HostDraft } from '../../synth/host/draft';
import { FileSpec } from '../../synth/host/file';
import { DeclaredHost } from '../../synth/host/host';
import { scriptFile } from '../../synth/host/script';
import { PORT } from '../../upstream/defaults';
import { KUBEADM } from '../../upstream/kubeadm';
import { AddressContext, addressLookup } from './address-from';
import { extend, kubeadmApiVersion, kubeadmDocument } from './api';
import { ClusterDocuments } from './cluster-documents';
import { KubeadmOptions, KubeletOptions, NodeOptions } from './options';
import { patchFiles } from './patches';
import { addressesOf, nodeRegistration, requireKubeletFlags } from './registration';

/** What the nodes of one cluster have in common. */
export interface NodeContext {
  readonly place: ErrorContext;
  readonly assembly: ClusterAssembly;
  readonly version: Version;
  readonly kubeadm?: KubeadmOptions;
  readonly kubeletFlags: Flags;
  /** Absent outside a Cluster. */
  readonly network?: AddressContext;
}

export function sharedKubeletFlags(
  place: ErrorContext,
  kubelet: KubeletOptions | undefined,
  externalCloudProvider: boolean | undefined,
): Flags {
  return {
    ...(externalCloudProvider ? { 'cloud-provider': 'external' } : {}),
    ...requireKubeletFlags(place, 'kubelet.extraArgs', kubelet?.extraArgs),
  };
}

/** Writes the kubeadm files of one node or pool. */
export class KubeadmNode {
  public readonly host: DeclaredHost;
  private readonly options: KubeadmOptions;
  private readonly registration: Data;
  private readonly localApiEndpoint?: Data;
  private readonly patches?: Data;
  private readonly patchFiles: FileSpec[];
  private readonly findsAddress: boolean;

  /** `at` is where the node's options are among the props, such as `workers[0].`. */
  constructor(
    private readonly context: NodeContext,
    at: string,
    hostName: string,
    role: HostRole,
    node: Partial<NodeOptions>,
  ) {
    const { place, assembly } = context;
    const isControlPlane = role === 'control-plane';
    if (node.joinTokens !== undefined && !(role === 'pool' && assembly.ownsManifests)) {
      throw errorAt(place, `${at}joinTokens is only for the pools of a Cluster. Remove it.`);
    }
    const lookup = addressLookup(place, at, node, context.network);
    const stated = addressesOf(place, at, node);
    const addresses = lookup ? [lookup.standIn] : stated;
    this.findsAddress = lookup !== undefined;
    this.options = extend(context.kubeadm ?? {}, node.kubeadm);
    this.registration = nodeRegistration(place, at, {
      node,
      addresses,
      kubeadm: this.options,
      sharedFlags: context.kubeletFlags,
    });
    if (isControlPlane) {
      this.localApiEndpoint = localApiEndpoint(place, at, node, addresses[0]);
    } else if (node.advertiseAddress !== undefined || node.apiServerPort !== undefined) {
      const field = node.advertiseAddress === undefined ? 'apiServerPort' : 'advertiseAddress';
      throw invalid(place, at + field, node[field], 'Only a control plane has one. Remove it.');
    }

    const advertised = this.localApiEndpoint?.advertiseAddress as string | undefined;
    const known = unique(
      advertised === undefined || advertised === lookup?.standIn ? stated : [...stated, advertised],
    );
    this.host = assembly.declareHost(place, hostName, role, known, node.host);
    if (lookup) {
      this.host.addFile(place, lookup.script);
    }
    if (node.sshAddress !== undefined) {
      this.host.sshAddress = requireHost(place, `${at}sshAddress`, node.sshAddress);
    }
    const patches = [...(context.kubeadm?.patches ?? []), ...(node.kubeadm?.patches ?? [])];
    this.patchFiles = patchFiles(place, patches, node.kubelet?.config, isControlPlane);

    this.patches = this.patchFiles.length > 0 ? { directory: HOST_PATH.patches } : undefined;
  }

  /** Makes this the init node, and gives its InitConfiguration. */
  public init(shared: ClusterDocuments, others: Data[] = []): ConfigDocument {
    const { place, version } = this.context;
    const document = new LazyDocument(place, () => {
      const skipPhases = unique([
        ...(this.options.skipInitPhases ?? []),
        ...shared.skippedAddons(),
      ]);
      const body = { ...this.initSettings(), skipPhases: nonEmpty(skipPhases) };
      return kubeadmDocument(version, 'InitConfiguration', extend(body, this.options.initConfig));
    });
    this.addConfig(document, () => [...shared.toJson(), ...others]);
    // kubeadm signs with a CA that it finds, so the joining nodes can know its hash in advance.
    this.host.derive((draft) =>
      addAuthority(draft, draft.cluster.certificatesDir, 'cluster', ['crt', 'key']),
    );
    return document;
  }

  /** Makes this a node that joins the cluster, and gives its JoinConfiguration. */
  public join(endpoint: Endpoint, token: string = SECRET.bootstrapToken): ConfigDocument {
    const { place, assembly, version } = this.context;
    const { joinConfig, caCertHashes, skipJoinPhases } = this.options;
    const bootstrapToken = {
      apiServerEndpoint: hostPort(endpoint.host, endpoint.port),
      token,
      caCertHashes: caCertHashes ?? [SECRET.caCertHash],
    };
    const body = {
      discovery: joinConfig?.discovery?.file ? { tlsBootstrapToken: token } : { bootstrapToken },
      nodeRegistration: this.registration,
      controlPlane: this.localApiEndpoint && {
        localAPIEndpoint: this.localApiEndpoint,
        certificateKey: SECRET.certificateKey,
      },
      skipPhases: nonEmpty(skipJoinPhases),
      patches: this.patches,
    };
    const document = new LazyDocument(place, () =>
      kubeadmDocument(version, 'JoinConfiguration', extend(body, joinConfig)),
    );
    this.addConfig(document);
    if (!this.localApiEndpoint) {
      this.host.derive((draft) => assembly.hasClusterConfiguration && addKubeletAuthority(draft));
    }
    return document;
  }

  /**
   * Lets a control plane regenerate its static pods and certificates. kubeadm does that only from
   * an InitConfiguration, which on a node that joins must never lie ready for `kubeadm init`.
   */
  public addPhaseScript(shared: ClusterDocuments, join: ConfigDocument | undefined): void {
    const { place, version } = this.context;
    if (join) {
      const settings = (): Data[] => {
        const { nodeRegistration, controlPlane, patches } = join.toJson();
        const localAPIEndpoint = controlPlane?.localAPIEndpoint;
        return [{ ...this.initSettings(), localAPIEndpoint, nodeRegistration, patches }];
      };
      this.host.addFile(place, { path: HOST_PATH.phaseSettings, content: settings });
      this.host.addFile(place, { path: HOST_PATH.sharedConfig, content: () => shared.toJson() });
    }
    const body = phaseScript(version, join !== undefined, this.findsAddress);
    const purpose = "Runs one phase of kubeadm init with this host's settings.";
    this.host.addFile(place, scriptFile(HOST_PATH.kubeadmPhase, purpose, body));
  }

  private initSettings(): Data {
    return {
      bootstrapTokens: [{ token: SECRET.bootstrapToken, ttl: this.options.tokenTtl }],
      certificateKey: SECRET.certificateKey,
      localAPIEndpoint: this.localApiEndpoint,
      nodeRegistration: this.registration,
      patches: this.patches,
    };
  }

  private addConfig(document: ConfigDocument, others: () => Data[] = () => []): void {
    const { place } = this.context;
    this.host.addFile(place, {
      path: HOST_PATH.kubeadmConfig,
      content: () => [document.toJson(), ...others()],
    });
    if (this.patchFiles.length > 0) {
      this.host.addLateFiles(place, () => {
        const folder = cleanPath(`${document.toJson().patches?.directory || HOST_PATH.patches}`);
        return this.patchFiles.map((file) => ({ ...file, path: `${folder}/${file.path}` }));
      });
    }
  }
}

function phaseScript(version: Version, joins: boolean, findsAddress: boolean): string {
  const run = `${KUBEADM} init phase "$@" --config`;
  if (!joins && !findsAddress) {
    return `exec ${run} ${HOST_PATH.kubeadmConfig}`;
  }
  const own = joins ? HOST_PATH.phaseSettings : HOST_PATH.kubeadmConfig;
  const printOwn = findsAddress ? `${HOST_PATH.nodeAddress} ${own}` : `cat ${own}`;
  const print = joins
    ? `{
  printf 'apiVersion: ${kubeadmApiVersion(version)}\\nkind: InitConfiguration\\n'
  ${printOwn}
  echo ---
  cat ${HOST_PATH.sharedConfig}
}`
    : printOwn;
  return `
config=$(mktemp)
trap 'rm -f "$config"' EXIT
${print} >"$config"
${run} "$config"`;
}

/** A worker's kubelet looks for the CA in certificatesDir, where `kubeadm join` may not save it. */
function addKubeletAuthority(host: HostDraft): void {
  const { cluster, finished } = host;
  const path = `${cluster.certificatesDir}/ca.crt`;
  if (finished.node?.caCertPath === path || !finished.kubelet || finished.files.has(path)) {
    return;
  }
  if ((settingsOf(cluster, finished.kubelet).ofFlag('client-ca-file')?.text ?? path) === path) {
    addAuthority(host, cluster.certificatesDir, 'cluster', ['crt']);
  }
}

function localApiEndpoint(
  place: ErrorContext,
  at: string,
  { advertiseAddress, apiServerPort }: Partial<NodeOptions>,
  address: string | undefined,
): Data {
  return {
    advertiseAddress:
      advertiseAddress === undefined
        ? address
        : requireIp(place, `${at}advertiseAddress`, advertiseAddress).text,
    bindPort: requireInteger(
      place,
      `${at}apiServerPort`,
      apiServerPort ?? PORT.apiServer,
      1,
      65535,
    ),
  };
}
