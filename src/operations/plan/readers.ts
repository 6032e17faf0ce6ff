import { posix } from 'node:path';
import { Host } from '../../model/host';
import { HOST_PATH } from '../../model/host-paths';
import { hostPathOf, Program } from '../../model/program';
import { DEFAULT_PATH, KUBELET_UNIT_FILE } from '../../upstream/defaults';
import { Pod } from './actions/pods';

/** kubeadm gives these to the API server by flags of its own. */
const ETCD_CLIENT_FILE = new RegExp(
  `^${DEFAULT_PATH.pki}/(apiserver-etcd-client\\.|etcd/ca\\.crt$)`,
);

/** A pod reads what its flags name, and whatever lies in a volume that the user gave it. */
export function podsReading({ etcd }: Host, path: string, programs: Program[]): Pod[] {
  return [...programs, ...(etcd ? [etcd] : [])]
    .filter(
      (program) =>
        (program.name === 'kube-apiserver' && ETCD_CLIENT_FILE.test(path)) ||
        program.flags.all.some(({ value }) => value && hostPathOf(program, value) === path) ||
        program.mounts?.some(({ at, hostPath }) => at && `${path}/`.startsWith(`${hostPath}/`)),
    )
    .map(({ name }) => name as Pod);
}

/** The kubelet reads its unit, its config, and the files and folders that its settings name. */
export function isReadByKubelet({ kubelet }: Host, path: string): boolean {
  const named = [
    ...(kubelet?.flags.all.map(({ value }) => value) ?? []),
    ...(kubelet?.config?.leaves.map(({ string }) => string) ?? []),
  ];
  return (
    KUBELET_UNIT_FILE.test(path) ||
    path === HOST_PATH.standaloneKubeletConfig ||
    named.some((value) => value === path || value === posix.dirname(path))
  );
}
