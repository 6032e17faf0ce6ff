import { Endpoint } from '../../../core/address';
import { shellWords } from '../../../core/shell';
import { Version } from '../../../core/version';
import { ClusterModel } from '../../../model/cluster';
import { asRoot, sshDestination } from '../../../model/login';
import { HostRole } from '../../../model/record';
import { ClusterAssembly, Instruction } from '../../../synth/assembly';
import { DeclaredHost } from '../../../synth/host/host';
import { Networking } from '../../kubeadm/networking';
import { ClusterEtcd } from '../etcd';
import { ClusterProps } from '../props';

/** What a cluster's README is written from. */
export interface Description {
  readonly assembly: ClusterAssembly;
  /** Where the documents may differ from the props, this is right. */
  readonly finished: ClusterModel;
  readonly props: ClusterProps;
  readonly version: Version;
  readonly endpoint: Endpoint;
  readonly networking: Networking;
  readonly etcd: ClusterEtcd;
}

export function hostsOf({ assembly }: Description, ...roles: HostRole[]): DeclaredHost[] {
  const hosts = [...assembly.hosts.values()];
  return roles.flatMap((role) => hosts.filter((host) => host.role === role));
}

/** One numbered step of a procedure. */
export type Task = Omit<Instruction, 'stage'>;

/** The command that runs a script on a host, as root. */
export function ssh({ role, name, addresses, login = {} }: DeclaredHost, script: string): string {
  const address = role === 'pool' ? 'MACHINE' : (login.address ?? addresses[0] ?? name);
  return shellWords(['ssh', ...sshDestination(login, address), asRoot(login, script)]);
}
