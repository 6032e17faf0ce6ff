import { Endpoint } from '../../core/address';
import { HostRole } from '../../core/record';
import { shellWord } from '../../core/shell';
import { Version } from '../../core/version';
import { Networking } from '../../kubeadm/networking';
import { Bundle, Instruction } from '../../output/bundle';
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

/** One numbered step of a procedure. */
export type Task = Omit<Instruction, 'stage'>;

/** The host as an argument of ssh. */
export function login({ role, name, addresses }: Host): string {
  return role === 'pool' ? 'root@MACHINE' : shellWord(`root@${addresses[0] ?? name}`);
}
