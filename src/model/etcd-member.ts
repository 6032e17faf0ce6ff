import { parseIp } from '../core/address';
import { nonEmpty } from '../core/data';
import { cleanPath } from '../core/paths';
import { DEFAULT_PATH, PORT } from '../upstream/defaults';
import { ClusterModel, derived } from './cluster';
import { commaList } from './flags';
import { Host } from './host';
import { hostPathOf, Program } from './program';
import { staticPodOn } from './static-pods';
import { canonicalHost, HttpUrl, isWildcard, parseHttpUrl, urlText } from './urls';

/** The etcd on one host, stacked or external, with the defaults for what its flags leave out. */
export class Member {
  private readonly program?: Program;
  /** kubeadm's member listens on the loopback address of the family that it advertises. */
  private readonly loopback: string;

  constructor(
    cluster: ClusterModel,
    private readonly host: Host,
  ) {
    this.program = staticPodOn(cluster, host, 'etcd');
    this.loopback = parseIp(this.address)?.family === 'IPv6' && host.node ? '::1' : '127.0.0.1';
  }

  public get name(): string {
    return this.program?.flags.value('name') ?? this.host.node?.name ?? this.host.name;
  }

  /** The folder of its data on the host. */
  public get dataDir(): string {
    const inPod =
      this.program?.flags.value('data-dir') ??
      (this.program?.at.get('dataDir').string || DEFAULT_PATH.etcdData);
    return this.onHost(inPod);
  }

  /** The file on the host that a flag names. */
  public file(flag: string): string | undefined {
    const inPod = this.program?.flags.value(flag);
    return inPod ? this.onHost(inPod) : undefined;
  }

  /** Where tools on its own host reach it. An external member's certificate may not be for loopback. */
  public get localClientUrl(): string {
    return this.host.node
      ? localUrl(this.clientUrls, this.loopback)
      : urlText(this.advertisedClientUrls[0]);
  }

  public get localMetricsUrl(): string {
    return localUrl(this.metricsUrls, '127.0.0.1');
  }

  public get advertisedClientUrls(): HttpUrl[] {
    return this.urls('advertise-client-urls') ?? [this.ownUrl(PORT.etcdClient)];
  }

  public get clientUrls(): HttpUrl[] {
    return (
      this.urls('listen-client-urls') ?? [
        { scheme: 'https', host: this.loopback, port: PORT.etcdClient },
      ]
    );
  }

  public get peerUrls(): HttpUrl[] {
    return this.urls('listen-peer-urls') ?? [this.ownUrl(PORT.etcdPeer)];
  }

  public get metricsUrls(): HttpUrl[] {
    return (
      this.urls('listen-metrics-urls') ?? [
        { scheme: 'http', host: '127.0.0.1', port: PORT.etcdMetrics },
      ]
    );
  }

  public get advertisedPeerUrls(): HttpUrl[] {
    return this.urls('initial-advertise-peer-urls') ?? [this.ownUrl(PORT.etcdPeer)];
  }

  /** Empty for a node that picks its address at boot. */
  private get address(): string {
    return this.host.node?.advertised?.ip.text ?? this.host.addresses[0] ?? '';
  }

  private onHost(path: string): string {
    return cleanPath((this.program && hostPathOf(this.program, path)) ?? path);
  }

  private ownUrl(port: number): HttpUrl {
    return { scheme: 'https', host: this.address, port };
  }

  private urls(flag: string): HttpUrl[] | undefined {
    return nonEmpty(
      commaList(this.program?.flags.value(flag)).flatMap((text) => parseHttpUrl(text) ?? []),
    );
  }
}

/** Of the URLs that a program listens on, the best one to dial from its own host. */
function localUrl(urls: readonly HttpUrl[], loopback: string): string {
  const coversLoopback = ({ host }: HttpUrl): boolean =>
    isWildcard(host) || [loopback, 'localhost'].includes(canonicalHost(host));
  const local = urls.find(coversLoopback);
  return urlText(local ? { ...local, host: loopback } : urls[0]);
}

export const membersOfEtcd = derived((cluster): Member[] =>
  cluster.members.map((host) => new Member(cluster, host)),
);
