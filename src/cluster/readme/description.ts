import { Endpoint } from '../../core/address';
import { HostRole } from '../../core/record';
import { Version } from '../../core/version';
import { Networking } from '../../kubeadm/networking';
import { Bundle } from '../../output/bundle';
import { Host } from '../../output/host';
import { ClusterEtcd } from '../etcd';
import { ClusterProps } from '../props';

/** What a cluster's README is written from. */
export interface Description {
  readonly bundle: Bundle;
  readonly props: ClusterProps;
  readonly version: Version;
  readonly endpoint: Endpoint;
  readonly networking: Networking;
  readonly etcd: ClusterEtcd;
}

export function hostsOf({ bundle }: Description, ...roles: HostRole[]): Host[] {
  const hosts = [...bundle.hosts.values()];
  return roles.flatMap((role) => hosts.filter((host) => host.role === role));
}
