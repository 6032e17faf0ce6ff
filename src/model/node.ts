import { Ip } from '../core/address';
import { DEFAULT_PATH, PORT, TAINT_KEY } from '../upstream/defaults';
import { parseSloppyIp } from '../upstream/go';
import { HostFolder } from './cluster-files';
import { commaList, extraArgs, FlagSet } from './flags';
import { Document, Value } from './read/value';

interface NodeAddress {
  readonly ip: Ip;
  readonly at: Value;
}

export interface Taint {
  readonly key: string;
  readonly value: string;
  readonly effect: string;
}

/** One InitConfiguration or JoinConfiguration: a machine, or a pool of them if it has no name. */
export class Node {
  public readonly isInit: boolean;
  public readonly isControlPlane: boolean;
  /** `nodeRegistration`. */
  public readonly registration: Value;
  /** `localAPIEndpoint`, wherever this kind keeps it. */
  public readonly apiEndpoint: Value;
  public readonly kubeletFlags: FlagSet;
  /** Absent when kubeadm is left to pick it. */
  public readonly advertised?: NodeAddress;
  /** The advertised address and those of `--node-ip`, each once. */
  public readonly addresses: NodeAddress[];

  constructor(
    public readonly document: Document,
    public readonly host?: HostFolder,
  ) {
    this.isInit = document.kind === 'InitConfiguration';
    this.isControlPlane = this.isInit || document.get('controlPlane').exists;
    this.registration = document.get('nodeRegistration');
    this.apiEndpoint = (this.isInit ? document : document.get('controlPlane')).get(
      'localAPIEndpoint',
    );
    this.kubeletFlags = extraArgs(this.registration.get('kubeletExtraArgs'));

    const advertise = this.apiEndpoint.get('advertiseAddress');
    const nodeIp = this.kubeletFlags.get('node-ip');
    const nodeIps = commaList(nodeIp?.value).filter((text) => text !== advertise.string);
    [this.advertised] = addressAt(advertise.string, advertise);
    this.addresses = [
      ...(this.advertised ? [this.advertised] : []),
      ...(nodeIp ? nodeIps.flatMap((text) => addressAt(text, nodeIp.at)) : []),
    ];
  }

  /** As kubeadm registers it. */
  public get name(): string | undefined {
    return this.registration.get('name').string?.trim().toLowerCase() || undefined;
  }

  /** How a message names it. */
  public get title(): string {
    return this.name ?? this.host?.name ?? (this.isInit ? 'the first node' : 'the joining node');
  }

  public get bindPort(): number {
    return this.apiEndpoint.get('bindPort').number || PORT.apiServer;
  }

  /** The taints that it registers with. */
  public get taints(): Taint[] {
    const given = this.registration.get('taints');
    if (!given.exists) {
      return this.isControlPlane
        ? [{ key: TAINT_KEY.controlPlane, value: '', effect: 'NoSchedule' }]
        : [];
    }
    return given.items.map((taint) => {
      const [key, value, effect] = ['key', 'value', 'effect'].map(
        (field) => taint.get(field).text ?? '',
      );
      return { key, value, effect };
    });
  }

  /** The labels that it registers with. */
  public get labels(): Map<string, string> {
    const pairs = this.kubeletFlags.items('node-labels').map(({ item }) => item.split('='));
    return new Map(pairs.map(([key, value = '']) => [key, value]));
  }

  /** Where `kubeadm join` saves the cluster's CA. */
  public get caCertPath(): string {
    return this.document.get('caCertPath').string || DEFAULT_PATH.caCertificate;
  }

  /** Where kubeadm looks for its patches. */
  public get patchesFolder(): string | undefined {
    return this.document.get('patches', 'directory').string || undefined;
  }

  /** Whether a preflight check, such as `SystemVerification`, cannot stop kubeadm here. */
  public ignoresPreflight(check: string): boolean {
    const names = ['all', check.toLowerCase()];
    const ignored = this.registration.get('ignorePreflightErrors').items;
    return (
      this.skips('preflight') || ignored.some(({ text = '' }) => names.includes(text.toLowerCase()))
    );
  }

  public skips(phase: string): boolean {
    return this.document
      .get('skipPhases')
      .items.some(({ string }) => string === phase || phase.startsWith(`${string}/`));
  }
}

/** 0.0.0.0 and :: ask for a default, and are nobody's address. */
function addressAt(text: string | undefined, at: Value): NodeAddress[] {
  const ip = parseSloppyIp(text);
  return ip && ip.value !== 0n ? [{ ip, at }] : [];
}
