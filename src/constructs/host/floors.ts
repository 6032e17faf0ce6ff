import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import {
  CGROUP_REMEDY,
  Floors,
  floorsOf,
  HAS_CGROUP_V2,
  hasNoContainerdBelow,
  otherRuntimeOf,
} from '../../model/runtime';
import { HostSetup } from '../../synth/host/draft';
import { DEFAULT_PATH } from '../../upstream/defaults';

/** What a host's finished documents say about its runtime. */
export interface RuntimeNeeds {
  readonly floors: Floors;
  /** Its kubelet uses one that the library does not set up. */
  readonly hasOtherRuntime: boolean;
}

export const DEFAULT_RUNTIME: RuntimeNeeds = {
  floors: { cgroupV2: false },
  hasOtherRuntime: false,
};

export function runtimeNeedsOf(cluster: ClusterModel, host: Host): RuntimeNeeds {
  return { floors: floorsOf(cluster, host), hasOtherRuntime: !!otherRuntimeOf(cluster, host) };
}

/** Fails a new host whose cgroups or containerd are too old, before kubeadm is retried in vain. */
export function floorSetup({ cgroupV2, containerd }: Floors): HostSetup {
  const checks = [
    ...(cgroupV2 ? [`${HAS_CGROUP_V2} || fail "this host needs cgroup v2. ${CGROUP_REMEDY}"`] : []),
    ...(containerd
      ? [
          `${hasNoContainerdBelow(containerd)} || fail "this host needs containerd ${containerd} or later. Install it, and run $0 again."`,
        ]
      : []),
  ];
  const body = [`[[ ! -e ${DEFAULT_PATH.kubeletKubeconfig} ]] || return 0`, ...checks].join('\n');
  return {
    files: [],
    steps:
      checks.length > 0
        ? [{ phase: 'packages', name: 'check_host', firstBootOnly: true, body }]
        : [],
  };
}
