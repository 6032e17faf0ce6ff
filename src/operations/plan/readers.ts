import { posix } from 'node:path';
import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import { HOST_PATH } from '../../model/host-paths';
import { hostPathOf, Program } from '../../model/program';
import { DEFAULT_PATH, KUBELET_UNIT_FILE } from '../../upstream/defaults';
import { Pod, PODS } from './actions/pods';

/** kubeadm gives these to the API server by flags of its own. */
const ETCD_CLIENT_FILE = new RegExp(
  `^${DEFAULT_PATH.pki}/(apiserver-etcd-client\\.|etcd/ca\\.crt$)`,
);

/** Without these, the host would come back from its next reboot unfit for pods. */
const HOST_SETTINGS = [DEFAULT_PATH.containerdConfig, HOST_PATH.modules, HOST_PATH.sysctls];

/** A pod reads what its flags name, and whatever lies in a volume that the user gave it. */
export function podsReading({ etcd }: Host, path: string, programs: Program[]): Pod[] {
  return [...programs, ...(etcd ? [etcd] : [])]
    .filter(
      (program) =>
        (program.name === 'kube-apiserver' && ETCD_CLIENT_FILE.test(path)) ||
        hasFlagFor(program, path) ||
        program.mounts?.some(({ at, hostPath }) => at && `${path}/`.startsWith(`${hostPath}/`)),
    )
    .map(({ name }) => name as Pod);
}

/** The kubelet reads its unit, its config, and the files and folders that its settings name. */
export function isReadByKubelet(host: Host, path: string): boolean {
  return (
    KUBELET_UNIT_FILE.test(path) ||
    path === HOST_PATH.standaloneKubeletConfig ||
    kubeletValues(host).some((value) => value === path || value === posix.dirname(path))
  );
}

/** Whether a file that the description no longer provides is the user's now, and must stay. */
export function isStillNeeded(cluster: ClusterModel, host: Host, path: string): boolean {
  const programs = [...kubeadmPodsOn(cluster, host), ...(host.etcd ? [host.etcd] : [])];
  return (
    HOST_SETTINGS.includes(path) ||
    (host.role === 'control-plane' &&
      cluster.config('etcd', 'external').entries.some(({ string }) => string === path)) ||
    kubeletValues(host).includes(path) ||
    programs.some((program) => hasFlagFor(program, path))
  );
}

function hasFlagFor(program: Program, path: string): boolean {
  return program.flags.all.some(({ value }) => value && hostPathOf(program, value) === path);
}

function kubeletValues({ kubelet }: Host): (string | undefined)[] {
  return [
    ...(kubelet?.flags.all.map(({ value }) => value) ?? []),
    ...(kubelet?.config?.leaves.map(({ string }) => string) ?? []),
  ];
}

/** The static pods that kubeadm makes on a host. */
export function kubeadmPodsOn(cluster: ClusterModel, { role }: Host): Program[] {
  const programs =
    role === 'control-plane' ? PODS.flatMap((name) => cluster.programsNamed(name)) : [];
  return programs.filter(({ startedBy }) => startedBy === 'kubeadm');
}
