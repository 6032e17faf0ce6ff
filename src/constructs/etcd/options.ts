import type { kubelet } from '../../../imports';
import { HostOptions } from '../../synth/host/options';

/** Certificates that something else puts on a host, by their absolute paths. */
export interface EtcdCertificateFiles {
  /** The CA that signed the other side's certificate. */
  readonly caFile: string;
  /** The certificate. A member's must be valid for its address, as a server and as a client. */
  readonly certFile: string;
  /** The private key of certFile. */
  readonly keyFile: string;
}

/** One machine that runs etcd and nothing else. */
export interface EtcdMember {
  /** The name of the member, and of its folder under `hosts`. */
  readonly name: string;
  /** The IP address or host name by which its peers and clients reach it. */
  readonly address: string;
  /**
   * The IP address that it listens on.
   *
   * @default - its address, or every address if that is a host name
   */
  readonly listenAddress?: string;
  /**
   * The IP address or host name at which ssh reaches it.
   *
   * @default - its address
   */
  readonly sshAddress?: string;
  /**
   * Whether, with no data yet, it creates the etcd cluster or joins one that runs.
   *
   * @default - the state of the etcd cluster
   */
  readonly state?: 'new' | 'existing';
  /**
   * Its existing certificates.
   *
   * @default - those of the etcd cluster
   */
  readonly certificates?: EtcdCertificateFiles;
  /**
   * Its existing certificates for traffic between members.
   *
   * @default - the peerCertificates of the etcd cluster, or else its own certificates
   */
  readonly peerCertificates?: EtcdCertificateFiles;
  /**
   * In a Cluster: how the machine is prepared, merged over the cluster's `hosts`. Maps merge key by key, and
   * lists are replaced whole.
   *
   * @default - as the cluster's other hosts
   */
  readonly host?: HostOptions;
}

/** Snapshots that each member writes to its own disk, and verifies. */
export interface EtcdSnapshotOptions {
  /**
   * When, as a systemd calendar time such as `hourly` or `03:30`.
   *
   * @default "0/6:00", every six hours
   */
  readonly schedule?: string;
  /**
   * How many each member keeps.
   *
   * @default 14
   */
  readonly keep?: number;
  /**
   * Where they are written. Ship them with `afterSnapshot`, or mount other storage there.
   *
   * @default "/var/backups/etcd"
   */
  readonly folder?: string;
  /**
   * Bash commands that copy a snapshot to your backup storage. They run as root for each new
   * snapshot, with its path in `$1`. If they fail, `status` reports it, and they are retried after
   * the next snapshot.
   *
   * @default - snapshots stay on the member
   */
  readonly afterSnapshot?: string[];
}

/** Defragmentation, which frees unused space in the database, one member at a time. */
export interface EtcdDefragmentationOptions {
  /**
   * When, as a systemd calendar time.
   *
   * @default "Sun 03:30"
   */
  readonly schedule?: string;
}

/** Settings of the kubelet that runs a member's static pod. */
export interface EtcdKubeletOptions {
  /**
   * Fields of its KubeletConfiguration.
   *
   * @default - none
   */
  readonly config?: kubelet.KubeletConfiguration;
}

/** Settings of etcd. Without `members`, they apply to the etcd that kubeadm stacks. */
export interface EtcdOptions {
  /**
   * The machines of an external etcd.
   *
   * @default - in a Cluster, kubeadm runs a member on each control plane
   */
  readonly members?: EtcdMember[];
  /**
   * The version of etcd, 3.5 or newer, such as `3.6.11`.
   *
   * @default - the one that kubeadm picks for the Kubernetes version
   */
  readonly version?: string;
  /**
   * The longest round trip between members, in milliseconds. The heartbeat is ten times that,
   * from 100 ms to 5 s, and the election timeout is ten heartbeats.
   *
   * @default 10
   */
  readonly latencyMs?: number;
  /**
   * The number of writes after which etcd snapshots its log to disk.
   *
   * @default 10000
   */
  readonly snapshotCount?: number;
  /**
   * The size, in bytes, at which the database refuses writes.
   *
   * @default - 2 GiB
   */
  readonly quotaBytes?: number;
  /**
   * How much history etcd keeps: a duration such as `8h`, or a number of revisions such as `10000`.
   *
   * @default - only the API server compacts, every five minutes
   */
  readonly compactionRetention?: string;
  /**
   * The folder of the data on each host.
   *
   * @default "/var/lib/etcd"
   */
  readonly dataDir?: string;
  /**
   * Flags by name, without dashes.
   *
   * @default - none
   */
  readonly extraArgs?: Record<string, string>;
  /**
   * Turns scheduled snapshots on. `{}` is enough.
   *
   * @default - only when you run `etcd-care snapshot`
   */
  readonly snapshots?: EtcdSnapshotOptions;
  /**
   * Turns scheduled defragmentation on. `{}` is enough.
   *
   * @default - only when you run `etcd-care defragment`
   */
  readonly defragmentation?: EtcdDefragmentationOptions;
  /**
   * Whether nftables admits only control planes, members and `clients` to the client port, and
   * only members to the peer port.
   *
   * @default false
   */
  readonly firewall?: boolean;
  /**
   * More addresses, CIDRs and host names that the firewall admits to the client port.
   *
   * @default - none
   */
  readonly clients?: string[];
  /**
   * The addresses, CIDRs and host names that may read the metrics, which need no certificate.
   *
   * @default - the sources of the cluster's monitoring, or else only the host itself
   */
  readonly metricsSources?: string[];
  /**
   * The port of the metrics and of the health checks.
   *
   * @default 2381
   */
  readonly metricsPort?: number;
  /**
   * For members: the image, which must hold the stated version.
   *
   * @default - registry.k8s.io/etcd
   */
  readonly image?: string;
  /**
   * For members: whether one with no data yet creates the etcd cluster or joins one that runs.
   *
   * @default - "existing" once a Cluster is initialized, otherwise "new"
   */
  readonly state?: 'new' | 'existing';
  /**
   * For members: existing certificates, at the same paths on each.
   *
   * @default - `render` issues them from the etcd CA in the secrets file
   */
  readonly certificates?: EtcdCertificateFiles;
  /**
   * For members: existing certificates for traffic between them.
   *
   * @default - their certificates
   */
  readonly peerCertificates?: EtcdCertificateFiles;
  /**
   * For members: the API server's existing client certificate, on each control plane. It is
   * required when the members' certificates are existing ones.
   *
   * @default - `render` issues it from the etcd CA in the secrets file
   */
  readonly apiServerCertificates?: EtcdCertificateFiles;
  /**
   * For members: whether each restarts when its certificates change, 30 s after the one before.
   *
   * @default true
   */
  readonly restartOnCertificateChange?: boolean;
  /**
   * For members: settings of the kubelet that runs the static pod.
   *
   * @default - a kubelet that has no API server and serves nothing. In a Cluster, it shares the
   * nodes' cgroupDriver, failSwapOn and failCgroupV1
   */
  readonly kubelet?: EtcdKubeletOptions;
  /**
   * For members: another name for `kubelet.config`. Give only one of the two.
   *
   * @default - kubelet.config
   */
  readonly kubeletConfig?: kubelet.KubeletConfiguration;
}
