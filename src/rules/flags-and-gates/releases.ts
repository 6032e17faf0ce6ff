// Which release's table judges a program's flags and gates, and names that no table has any more.
import { ClusterModel } from '../../model/cluster';
import { etcdVersionOf } from '../../model/images';
import { Program, PROGRAM_NAMES } from '../../model/program';
import {
  etcdFeatureGatesOf,
  etcdFlagsOf,
  featureGatesOf,
  flagsOf,
  Gate,
  KubernetesProgram,
  Table,
} from '../../upstream/tables';
import { minorsOf } from '../per-version';

/** Names that old guides still give, but that were removed before the oldest table. */
export const LONG_GONE = new Set(
  `insecure-port insecure-bind-address port address basic-auth-file kubelet-https container-runtime
  network-plugin network-plugin-mtu cni-conf-dir cni-bin-dir cni-cache-dir docker-endpoint
  image-pull-progress-deadline non-masquerade-cidr experimental-kernel-memcg-notification
  logtostderr alsologtostderr log-dir log-file log-file-max-size log-backtrace-at add-dir-header
  one-output skip-headers skip-log-headers stderrthreshold PodSecurityPolicy TTLAfterFinished
  IPv6DualStack DynamicKubeletConfig UnversionedKubeletConfigMap`.split(/\s+/),
);
export const SUCCESSORS = new Map([
  ['PodSecurityPolicy', 'Remove it. Its successor, PodSecurity, is on by default.'],
  ['cloud-provider', 'Remove it here. Only the kubelet and the controller-manager take it.'],
  ['container-runtime', "Remove it. The runtime is chosen by the node's criSocket."],
  ['pod-infra-container-image', "Remove it, and set the sandbox image in the runtime's config."],
]);

export const KUBERNETES_PROGRAMS = PROGRAM_NAMES.filter(
  (name): name is KubernetesProgram => name !== 'etcd',
);

/** A program's table for one minor, and how a message names that release of it. */
export interface Release<T> {
  readonly title: string;
  readonly table: Table<T>;
  readonly major: number;
}

export function flagTable(
  cluster: ClusterModel,
  program: Program,
  minor: number,
): Release<unknown> | undefined {
  if (program.name !== 'etcd') {
    return { title: `${program.name} 1.${minor}`, table: flagsOf(program.name, minor), major: 1 };
  }
  const etcd = etcdVersionOf(cluster, program, minor);
  return etcd && { title: `etcd ${etcd.text}`, table: etcdFlagsOf(etcd), major: 3 };
}

/** Without an owner, the table of kubeadm's own gates. */
export function gateTable(
  cluster: ClusterModel,
  owner: Program | undefined,
  minor: number,
): Release<Gate> | undefined {
  if (owner?.name !== 'etcd') {
    const name = owner?.name ?? 'kubeadm';
    return { title: `${name} 1.${minor}`, table: featureGatesOf(name, minor), major: 1 };
  }
  const etcd = etcdVersionOf(cluster, owner, minor);
  return etcd && { title: `etcd ${etcd.text}`, table: etcdFeatureGatesOf(etcd), major: 3 };
}

/** An etcd pod has a version of its own, so it is judged once, whatever the Kubernetes minor. */
export function minorsFor(cluster: ClusterModel, program: Program | undefined): number[] {
  return program?.name === 'etcd' && program.container ? [0] : minorsOf(cluster);
}
