// The container runtime of a host, and the floors that its kubelet sets for it and for the kernel.
import { runtimeFactsOf } from '../upstream/runtime';
import { ClusterModel } from './cluster';
import { goBoolean } from './flags';
import { Host } from './host';
import { Value } from './read/value';
import { settingsOf } from './settings';

/** What a host's kubelet does not run without. */
export interface Floors {
  readonly cgroupV2: boolean;
  /** The oldest containerd. Absent where any will do, or the runtime is another. */
  readonly containerd?: string;
}

export function floorsOf(cluster: ClusterModel, host: Host): Floors {
  if (!cluster.version || !host.kubelet) {
    return { cgroupV2: false };
  }
  const { refusesCgroupV1, requiredContainerd } = runtimeFactsOf(cluster.version);
  const settings = settingsOf(cluster, host.kubelet);
  const fails = settings.text('fail-cgroupv1') ?? settings.text('failCgroupV1');
  return {
    cgroupV2: refusesCgroupV1 && goBoolean(fails) !== false,
    containerd: otherRuntimeOf(cluster, host) ? undefined : requiredContainerd,
  };
}

/** The socket of the host's runtime, where that is not containerd. */
export function otherRuntimeOf(cluster: ClusterModel, { node, kubelet }: Host): Value | undefined {
  const socket = node
    ? node.registration.get('criSocket')
    : kubelet && settingsOf(cluster, kubelet).get('containerRuntimeEndpoint');
  return socket?.text && !socket.text.includes('containerd') ? socket : undefined;
}

/** In a host's recorded packages: any containerd will do, and the one that is installed stays. */
export const ANY_CONTAINERD = 'containerd';

/** The recorded package of the runtime, which comes first. */
interface RuntimePackage {
  readonly entry: string;
  /** The user chose it. */
  readonly isNamed: boolean;
  /** It is `containerd>=FLOOR`: the install script replaces an older one. */
  readonly followsFloor: boolean;
  /** containerd's own version, where the user named one. */
  readonly version?: string;
}

export function runtimePackageOf({ record }: Host): RuntimePackage | undefined {
  const [entry] = record.packages ?? [];
  if (!entry?.includes('containerd')) {
    return undefined;
  }
  const followsFloor = entry.includes('>=');
  return {
    entry,
    isNamed: entry !== ANY_CONTAINERD && !followsFloor,
    followsFloor,
    version: /[^>]=(?:\d+:)?(\d+(\.\d+){0,2})/.exec(entry)?.[1],
  };
}

/** Of two versions such as `1.7.24` and `2.0`. A part that either leaves out does not count. */
export function isBelow(version: string, floor: string): boolean {
  const [parts, floorParts] = [version, floor].map((text) => text.split('.').map(Number));
  return (parts.map((part, index) => part - floorParts[index]).find(Boolean) ?? 0) < 0;
}

// These are for a host's shell, and work in Bash and in sh.
const INSTALLED = '$(containerd --version 2>/dev/null | cut -d" " -f3 | tr -d v)';

export const HAS_CGROUP_V2 = '[ -e /sys/fs/cgroup/cgroup.controllers ]';

export function hasContainerd(version: string): string {
  return `[ "${INSTALLED}" = ${version} ]`;
}

/** It also holds where there is no containerd, since a socket that kubeadm finds may be another's. */
export function hasNoContainerdBelow(floor: string): string {
  return `{ ! command -v containerd >/dev/null || printf "%s\\n" ${floor} "${INSTALLED}" | sort -CV; }`;
}

export const CGROUP_REMEDY =
  'Boot it with systemd.unified_cgroup_hierarchy=1, or set kubelet.config.failCgroupV1 to false and add SystemVerification to kubeadm.ignorePreflightErrors.';

/** The variable that keeps the install script from moving containerd, on a node that is not drained. */
export const KEEP_CONTAINERD = 'KEEP_CONTAINERD';
