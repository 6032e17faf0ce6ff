import { parseIp } from '../core/address';
import { HostFolder } from './cluster-files';
import { FlagSet } from './flags';
import { HOST_PATH } from './host-paths';
import { Node } from './node';
import { ParsedCluster } from './parsed-cluster';
import { Program } from './program';
import { SourceFile } from './read/source';
import { HostRecord, HostRole } from './record';

/** A machine of the cluster, or a pool of them: its files, and what they start there. */
export interface Host {
  readonly name: string;
  /** Absent for a host that only has files. */
  readonly role?: HostRole;
  /** The primary one first. */
  readonly addresses: string[];
  /** By absolute path. */
  readonly files: ReadonlyMap<string, SourceFile>;
  readonly record: HostRecord;
  readonly node?: Node;
  /** A node's kubelet, or the one that runs alone on an etcd host. */
  readonly kubelet?: Program;
  /** The member of an external etcd. */
  readonly etcd?: Program;
  /** Set when it stands for one machine of its pool. */
  readonly machine?: { readonly address: string; readonly node: string };
}

/** The hosts that a cluster's record lists, in its order. */
export function findHosts(cluster: ParsedCluster, programs: readonly Program[]): Host[] {
  const byHost = (found: Program[]): Map<string | undefined, Program> =>
    new Map(found.map((program) => [program.hosts[0]?.name, program]));
  const kubelets = byHost(programs.filter(({ name, node }) => name === 'kubelet' && node));
  const members = byHost(programs.filter(({ name, container }) => name === 'etcd' && container));
  const folders = new Map(cluster.hostFolders.map((folder) => [folder.name, folder]));
  return Object.entries(cluster.record?.hosts ?? {}).map(([name, record]) => {
    const { role, addresses = [] } = record;
    const folder = folders.get(name) ?? new HostFolder(name, record);
    const kubelet = kubelets.get(name) ?? standaloneKubelet(folder);
    const etcd = role === 'etcd' ? members.get(name) : undefined;
    const node = kubelet?.node;
    return { name, role, addresses, files: folder.files, record, node, kubelet, etcd };
  });
}

function standaloneKubelet(folder: HostFolder): Program | undefined {
  const [config] = folder.documents(HOST_PATH.standaloneKubeletConfig);
  const flags = new FlagSet();
  return (
    config && { name: 'kubelet', startedBy: 'host', at: config, flags, config, hosts: [folder] }
  );
}

/** Whether the node's files say "any address", for its `node-address` script to fill in. */
export function findsOwnAddress({ files, node }: Host): boolean {
  return (
    files.has(HOST_PATH.nodeAddress) && parseIp(node?.kubeletFlags.value('node-ip'))?.value === 0n
  );
}
