import { Waiver } from '../core/finding';
import { FileEffects, StepEffects } from './effects';
import { HelmDownload, HelmRelease } from './helm';
import { Login } from './login';
import { Authority } from './placeholder';

/** The shape of `cluster.json`. Stored by users: every format must stay readable. */
export interface ClusterRecord {
  readonly formatVersion: number;
  readonly name: string;
  readonly kubernetesVersion?: string;
  /** Present when a `Cluster` wrote the folder, absent for components used alone. */
  readonly initialized?: boolean;
  readonly cloud?: CloudRecord;
  readonly cni?: CniRecord;
  /** Whether CoreDNS is among the manifests, so that kubeadm must keep off it. */
  readonly ownsDns?: boolean;
  /** Clusters that share one of these names route to each other. */
  readonly connectedNetworks?: string[];
  /** The most bytes of user data that the provider takes. */
  readonly userDataLimit?: number;
  /** The hardening profile that the cluster was asked to meet. */
  readonly securityProfile?: string;
  /** Absent only in what the first release wrote, which records no effects either. */
  readonly helmReleases?: HelmRelease[];
  /** Present when a release is unattended. */
  readonly helm?: HelmDownload;
  /** For those who mirror them. Nothing acts on these two lists. */
  readonly images?: ImageRecord[];
  readonly packages?: PackageRecord[];
  /** Of each distinct text in the folder, but for those that only repeat others. */
  readonly checksums?: string[];
  readonly waivers: Waiver[];
  /** The certificates that `render` issues, by the id in their placeholders. */
  readonly certificates: Record<string, CertificateRequest>;
  /** What each value that only the user has is for, by the name in its placeholder. */
  readonly values: Record<string, string>;
  readonly hosts: Record<string, HostRecord>;
}

export interface ImageRecord {
  /** Where it is published. */
  readonly source: string;
  /** What the nodes pull. */
  readonly target: string;
}

export interface PackageRecord {
  readonly os: string;
  readonly name: string;
  /** Absent where any will do. */
  readonly version?: string;
  /** Absent for the host's own sources. */
  readonly repository?: string;
}

export interface CloudRecord {
  /** The value of the controller's `--cloud-provider`. */
  readonly name: string;
  /** The range of the provider's private network, where the user stated it. */
  readonly networkCidr?: string;
  readonly subnetCidrs?: string[];
}

interface CniRecord {
  readonly name: string;
  readonly replacesKubeProxy?: boolean;
}

export const HOST_ROLES = ['control-plane', 'worker', 'pool', 'etcd'] as const;
export type HostRole = (typeof HOST_ROLES)[number];

export interface HostRecord {
  /** Absent for a host that only has files, such as a node that something else set up. */
  readonly role?: HostRole;
  /** The primary address first. An etcd member's may be a host name. */
  readonly addresses?: string[];
  /** Absent for root at the primary address. */
  readonly ssh?: Login;
  /** The most bytes of user data, where it differs from the cluster's limit. */
  readonly userDataLimit?: number;
  /** What the install script installs besides Kubernetes. */
  readonly packages?: string[];
  /** The steps of its bootstrap script, in order. */
  readonly steps?: Record<string, StepEffects>;
  /** By absolute path. */
  readonly files: Record<string, FileRecord>;
}

/** How `render` fills a file: as YAML documents, as one secret, or as text of one of these formats. */
export const FILLS = ['yaml', 'whole', 'yaml-text', 'toml', 'env', 'shell', 'text'] as const;
export type Fill = (typeof FILLS)[number];

export interface FileRecord {
  /** Octal, such as `0600`. */
  readonly mode: string;
  /** `user:group`, when not root's. */
  readonly owner?: string;
  /** The checksum of a text that has a carriage return or a byte order mark of its own. */
  readonly exact?: string;
  /** Set when the file has placeholders. */
  readonly fill?: Fill;
  /** What looks like a placeholder in it is only text. */
  readonly verbatim?: boolean;
  /** A script of the library's, which follows from the settings in other files. */
  readonly generatedScript?: boolean;
  /** Absent when nobody has said what a change needs. */
  readonly effects?: FileEffects;
}

export interface CertificateRequest {
  readonly authority: Authority;
  readonly commonName: string;
  readonly organizations?: string[];
  /** Host names and IP addresses. */
  readonly sans?: string[];
  readonly usages: ('server' | 'client')[];
}

export const RECORD_FORMAT = 1;

export function recordText(record: ClusterRecord): string {
  return `${JSON.stringify(record, undefined, 2)}\n`;
}
