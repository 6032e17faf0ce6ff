import {
  admissionPluginsOf,
  etcdFeatureGatesOf,
  etcdFlagsOf,
  featureGatesOf,
  flagsOf,
  Gate,
  Table,
} from '../../core/tables';
import { ClusterModel, Flag, goBoolean, Program, ProgramName } from '../model';
import { etcdVersionOf } from '../model/images';
import { PROGRAM_NAMES } from '../model/program';
import { Value } from '../read';
import { Report, Rule } from '../rule';
import { didYouMean } from '../suggest';
import { absence, judge, minorsOf, Verdict } from './by-minor';

/** Names that old guides still give, and that went before the oldest table. */
const LONG_GONE = new Set(
  `insecure-port insecure-bind-address port address basic-auth-file kubelet-https container-runtime
  network-plugin network-plugin-mtu cni-conf-dir cni-bin-dir cni-cache-dir docker-endpoint
  image-pull-progress-deadline non-masquerade-cidr experimental-kernel-memcg-notification
  logtostderr alsologtostderr log-dir log-file log-file-max-size log-backtrace-at add-dir-header
  one-output skip-headers skip-log-headers stderrthreshold PodSecurityPolicy TTLAfterFinished
  IPv6DualStack DynamicKubeletConfig UnversionedKubeletConfigMap`.split(/\s+/),
);
const SUCCESSORS = new Map([
  ['PodSecurityPolicy', 'Remove it. Its successor, PodSecurity, is on by default.'],
  ['cloud-provider', 'Remove it here. Only the kubelet and the controller-manager take it.'],
  ['container-runtime', "Remove it. The runtime is chosen by the node's criSocket."],
  ['pod-infra-container-image', "Remove it, and set the sandbox image in the runtime's config."],
]);

type Kubernetes = Exclude<ProgramName, 'etcd'>;
const KUBERNETES_PROGRAMS = PROGRAM_NAMES.filter((name): name is Kubernetes => name !== 'etcd');

/** A program's table for one minor, and how a message names that release of it. */
interface Release<T> {
  readonly title: string;
  readonly table: Table<T>;
  readonly major: number;
}

function flagTable(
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
function minorsFor(cluster: ClusterModel, program: Program | undefined): number[] {
  return program?.name === 'etcd' && program.container ? [0] : minorsOf(cluster);
}

function flagRemedy(
  name: string,
  program: Program,
  table: Table<unknown>,
  minor: number,
): string | undefined {
  if (/^-|[=\s]/.test(name)) {
    return 'Give the name alone, without dashes in front and without its value.';
  }
  const unprefixed = name.replace(/^experimental-/, '');
  const twin = [unprefixed, `experimental-${name}`].find((other) => table.get(other));
  if (twin) {
    return `This version calls it ${twin}.`;
  }
  if (program.name === 'etcd') {
    return didYouMean(name, table.names);
  }
  if (LONG_GONE.has(name) || table.removedIn(name) || table.addedIn(name)) {
    return SUCCESSORS.get(name) ?? 'Remove it.';
  }
  const owners = KUBERNETES_PROGRAMS.filter((other) => flagsOf(other, minor).get(name));
  return owners.length > 0
    ? `It is a flag of ${owners.join(' and ')}. Move it there.`
    : didYouMean(name, table.names);
}

function checkFlag(cluster: ClusterModel, report: Report, program: Program, flag: Flag): void {
  // Kubernetes programs read "_" in a flag's name as "-".
  const name = program.name === 'etcd' ? flag.name : flag.name.replaceAll('_', '-');
  const verdictFor = (minor: number): Verdict | undefined => {
    const release = flagTable(cluster, program, minor);
    if (!release) {
      cluster.unchecked.add("etcd's flags were not checked, since its image tag is not a version.");
    }
    if (!release || release.table.get(name)) {
      return undefined;
    }
    const { title, table, major } = release;
    const { why, unsure } = absence(table, name, {
      major,
      longGone: major === 1 && LONG_GONE.has(name),
    });
    return {
      message: `${title} has no flag --${name.replace(/[=\s].*/s, '')}${why}. It exits at start-up.`,
      remedy: flagRemedy(name, program, table, minor),
      unsure: unsure && !/^-|[=\s]/.test(name),
    };
  };
  judge(cluster, report, flag.at, verdictFor, minorsFor(cluster, program));
}

interface GateSetting {
  readonly name: string;
  /** `undefined` when it is not a boolean. */
  readonly enabled: boolean | undefined;
  readonly at: Value;
  readonly inFlag: boolean;
  /** Absent for kubeadm's own gates. */
  readonly owner?: Program;
}

/** Every gate that the files set, in a flag or in a config. */
export function gatesOf(cluster: ClusterModel): GateSetting[] {
  return cluster.once(gatesOf, () => {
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
      ...cluster.programs.flatMap((owner) => [
        ...(configs.size < configs.add(owner.config).size ? inConfig(owner.config!, owner) : []),
        ...owner.flags.items('feature-gates').map(({ item, at }) => {
          const [name, ...value] = item.replace(/^kube:/, '').split('=');
          const enabled = goBoolean(value.join('=').trim());
          return { name: name.trim(), enabled, at, inFlag: true, owner };
        }),
      ]),
    ];
  });
}

function gateRemedy(
  { name, owner }: GateSetting,
  table: Table<Gate>,
  minor: number,
): string | undefined {
  if (!owner && featureGatesOf('kube-apiserver', minor).get(name)) {
    return "It is a component's gate, and featureGates here holds only kubeadm's own. Move it to the component's feature-gates flag.";
  }
  if (owner && featureGatesOf('kubeadm', minor).get(name)) {
    return "It is kubeadm's own gate. Move it to featureGates of the ClusterConfiguration.";
  }
  const owners = KUBERNETES_PROGRAMS.filter((other) => featureGatesOf(other, minor).get(name));
  if (owners.length > 0) {
    return `It is a gate of ${owners.join(' and ')}. Move it there.`;
  }
  return table.removedIn(name) || table.addedIn(name) ? undefined : didYouMean(name, table.names);
}

function judgeGates(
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
    judge(cluster, report, gate.at, inMinor, minorsFor(cluster, gate.owner));
  }
}

export const NAME_RULES: Rule[] = [
  {
    id: 'unknown-flag',
    severity: 'error',
    breaks:
      'A program is given a flag that its version does not have: removed, not yet added, misspelt or meant for another program. It exits at start-up.',
    fix: 'Remove the flag, or correct its name.',
    check(cluster, report) {
      for (const program of cluster.programs) {
        // Thousands of kubelets have the same few flags.
        const fine = cluster.once(`known flags of ${program.name}`, () => new Set<string>());
        for (const flag of program.flags.all) {
          if (program.name !== 'kubelet' || !fine.has(flag.name)) {
            fine.add(flag.name);
            const reportAndForget: Report = (...finding) => {
              fine.delete(flag.name);
              report(...finding);
            };
            checkFlag(cluster, reportAndForget, program, flag);
          }
        }
        const list = program.at.get(program.node ? 'kubeletExtraArgs' : 'extraArgs');
        for (const item of list.items.filter((arg) => arg.data && !arg.get('name').raw)) {
          report(item, 'This argument has no name, so kubeadm refuses the file.', {
            remedy: 'Write "- name: FLAG", with "value: TEXT" below it and no dash before that.',
          });
        }
      }
    },
  },
  {
    id: 'unknown-feature-gate',
    severity: 'error',
    breaks:
      "A feature gate is removed, not yet added, misspelt, or given to the wrong program. kubeadm's gates and the components' are separate lists. The program exits at start-up.",
    fix: 'Remove the gate.',
    check(cluster, report) {
      judgeGates(cluster, report, (gate, { title, table, major }, minor) => {
        if (table.get(gate.name)) {
          return undefined;
        }
        const { why, unsure } = absence(table, gate.name, {
          major,
          longGone: LONG_GONE.has(gate.name),
        });
        const message = `${title} has no feature gate ${gate.name}${why}. It exits at start-up.`;
        return { message, remedy: gateRemedy(gate, table, minor), unsure };
      });
    },
  },
  {
    id: 'feature-gate-value',
    severity: 'error',
    breaks:
      'A feature gate is set to something other than true or false, or is locked to the other value. The program exits at start-up.',
    fix: 'Write NAME=true or NAME=false. Remove a gate that is locked.',
    check(cluster, report) {
      for (const { name, enabled, at, inFlag } of gatesOf(cluster)) {
        if (inFlag && enabled === undefined) {
          report(at, `The feature gate ${name} needs "=true" or "=false", or the program exits.`);
        }
      }
      judgeGates(cluster, report, ({ name, enabled, owner }, { title, table }) => {
        const gate = table.get(name);
        return owner && gate?.locked && enabled === !gate.default
          ? {
              message: `In ${title} the feature gate ${name} is locked to ${gate.default}. It exits at start-up.`,
              remedy: 'Remove the gate.',
            }
          : undefined;
      });
    },
  },
  {
    id: 'unknown-admission-plugin',
    severity: 'error',
    breaks: 'An admission plugin is removed, not yet added or misspelt. The API server exits.',
    fix: 'Remove the plugin from the list.',
    check(cluster, report) {
      const lists = ['enable-admission-plugins', 'disable-admission-plugins', 'admission-control'];
      for (const { flags } of cluster.programsNamed('kube-apiserver')) {
        for (const { item, at } of lists.flatMap((list) => flags.items(list))) {
          judge(cluster, report, at, (minor) => {
            const table = admissionPluginsOf(minor);
            const { why, unsure } = absence(table, item, { longGone: LONG_GONE.has(item) });
            return table.get(item)
              ? undefined
              : {
                  message: `kube-apiserver 1.${minor} has no admission plugin ${item}${why}. It exits at start-up.`,
                  remedy: SUCCESSORS.get(item) ?? didYouMean(item, table.names),
                  unsure,
                };
          });
        }
      }
    },
  },
];
