import { addIfNew } from '../../core/collections';
import { ClusterModel, derived } from '../../model/cluster';
import { goBoolean } from '../../model/flags';
import { etcdVersionOf } from '../../model/images';
import { patchedPrograms } from '../../model/patched-pods';
import { Program, PROGRAM_NAMES, ProgramName } from '../../model/program';
import { Value } from '../../model/read/value';
import { etcdFeatureGatesOf, featureGatesOf, Gate, Table } from '../../upstream/tables';
import { minorsOf, reportPerVersion, Verdict } from '../per-version';
import { Report } from '../rule';

/** Names that old guides still give, and that went before the oldest table. */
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

type Kubernetes = Exclude<ProgramName, 'etcd'>;
export const KUBERNETES_PROGRAMS = PROGRAM_NAMES.filter(
  (name): name is Kubernetes => name !== 'etcd',
);

/** A program's table for one minor, and how a message names that release of it. */
export interface Release<T> {
  readonly title: string;
  readonly table: Table<T>;
  readonly major: number;
}

function gateTable(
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

export interface GateSetting {
  readonly name: string;
  /** `undefined` when it is not a boolean. */
  readonly enabled: boolean | undefined;
  readonly at: Value;
  readonly inFlag: boolean;
  /** Absent for kubeadm's own gates. */
  readonly owner?: Program;
}

/** Every gate that the files set, in a flag or in a config. */
export const gatesOf = derived((cluster): GateSetting[] => {
  const inConfig = (config: Value, owner?: Program): GateSetting[] =>
    config.get('featureGates').entries.map((at) => ({
      name: `${at.key}`,
      enabled: at.boolean,
      at,
      inFlag: false,
      owner,
    }));
  const configs = new Set<Value | undefined>([undefined]);
  return [
    ...cluster.clusterConfigs.flatMap((config) => inConfig(config)),
    ...patchedPrograms(cluster).flatMap((owner) => [
      ...(addIfNew(configs, owner.config) ? inConfig(owner.config!, owner) : []),
      ...owner.flags.items('feature-gates').map(({ item, at }) => {
        const [name, ...value] = item.replace(/^kube:/, '').split('=');
        const enabled = goBoolean(value.join('=').trim());
        return { name: name.trim(), enabled, at, inFlag: true, owner };
      }),
    ]),
  ];
});

export function judgeGates(
  cluster: ClusterModel,
  report: Report,
  verdictFor: (gate: GateSetting, release: Release<Gate>, minor: number) => Verdict | undefined,
): void {
  for (const gate of gatesOf(cluster)) {
    if (gate.owner?.flags.has('emulated-version')) {
      cluster.unchecked.add(`The gates of ${gate.owner.name} depend on its emulated version.`);
      continue;
    }
    const inMinor = (minor: number): Verdict | undefined => {
      const release = gateTable(cluster, gate.owner, minor);
      return release && verdictFor(gate, release, minor);
    };
    reportPerVersion(cluster, report, gate.at, inMinor, minorsFor(cluster, gate.owner));
  }
}
