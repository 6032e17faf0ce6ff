import { parseIp } from '../core/address';
import { nonEmpty } from '../core/data';
import { PORT } from '../upstream/defaults';
import { ClusterModel, derived } from './cluster';
import { commaList } from './flags';
import { Host } from './host';
import { Program } from './program';
import { staticPodOn } from './static-pods';
import { HttpUrl, parseHttpUrl } from './urls';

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

  private ownUrl(port: number): HttpUrl {
    return { scheme: 'https', host: this.address, port };
  }

  private urls(flag: string): HttpUrl[] | undefined {
    return nonEmpty(
      commaList(this.program?.flags.value(flag)).flatMap((text) => parseHttpUrl(text) ?? []),
    );
  }
}

export const membersOfEtcd = derived((cluster): Member[] =>
  cluster.members.map((host) => new Member(cluster, host)),
);
