import { ClusterModel, Program, ProgramName } from '../../model';
import { Value } from '../../read';
import { Report, Rule } from '../../rule';
import { Check, FlagValue, Scope } from '../check';
import { FLAG_FORMATS } from '../formats';
import { Combination, Settings, StartupChecks } from '../settings';
import { checkParsedFields, flagTypeOf } from '../types';
import { API_SERVER } from './api-server';
import { CONTROLLER_MANAGER } from './controller-manager';
import { ETCD } from './etcd';
import { KUBE_PROXY } from './kube-proxy';
import { KUBELET } from './kubelet';
import { SCHEDULER } from './scheduler';

const CHECKS: Record<ProgramName, StartupChecks> = {
  'kube-apiserver': API_SERVER,
  'kube-controller-manager': CONTROLLER_MANAGER,
  'kube-scheduler': SCHEDULER,
  etcd: ETCD,
  kubelet: KUBELET,
  'kube-proxy': KUBE_PROXY,
};

/** Kubelet flags that differ from node to node, and that no other setting depends on. */
const PER_NODE = new Set([
  'node-ip',
  'node-labels',
  'provider-id',
  'hostname-override',
  'register-with-taints',
]);

/** The settings of each program of a kind, or of every kind. */
export function settingsOf(cluster: ClusterModel, name?: ProgramName): Settings[] {
  const settings = cluster.once(settingsOf, () =>
    cluster.programs.map((program) => new Settings(program, CHECKS[program.name], cluster)),
  );
  return name ? settings.filter(({ program }) => program.name === name) : settings;
}

export function startupScope(cluster: ClusterModel, report: Report, program: ProgramName): Scope {
  return new Scope(cluster, report, `${program} exits at start-up`);
}

function own(table: Record<string, Check> | undefined, name: string): Check | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}

/** Runs one table of checks. A config that thousands of kubelets share is looked at once. */
function checkValues(cluster: ClusterModel, report: Report, table: 'values' | 'later'): void {
  const seen = new Set<Value | undefined>();
  for (const settings of settingsOf(cluster)) {
    const { program, checks } = settings;
    const scope = startupScope(cluster, report, program.name);
    for (const [name, value] of settings.given(seen.size < seen.add(program.config).size)) {
      const check = own(checks[table], name);
      if (check && value.exists && !checks.dormant?.(name, settings)) {
        check(value, scope);
      }
    }
  }
}

function checkCombinations(
  cluster: ClusterModel,
  report: Report,
  which: 'combinations' | 'laterCombinations',
): void {
  // Most kubelets are alike. Those with a conflict are each reported, and the others skipped.
  const sound = new Map<Value | undefined, Set<string>>();
  for (const program of cluster.programs) {
    const shared = program.flags.all.filter(({ name }) => !PER_NODE.has(name));
    const signature = [
      program.name,
      program.startedBy,

      ...shared.map(({ name, value }) => `${name}=${value}`),
    ].join('\0');
    const known = sound.get(program.config) ?? new Set();
    if (!known.has(signature)) {
      sound.set(program.config, known.add(signature));
      const note: Report = (...finding) => {
        known.delete(signature);
        report(...finding);
      };
      const checks = CHECKS[program.name];
      const scope =
        which === 'combinations'
          ? startupScope(cluster, note, program.name)
          : new Scope(cluster, note, `${program.name} fails once it runs`);
      checks[which]?.(new Combination(program, checks, scope));
    }
  }
}

function checkFlagSyntax(program: Program, scope: Scope): void {
  for (const flag of program.flags.all.filter(({ value }) => value !== undefined)) {
    const type = flagTypeOf(program, flag.name, scope.cluster);
    const check = type && (own(CHECKS[program.name].syntax, flag.name) ?? FLAG_FORMATS[type]);
    // In a pod, what follows a bare switch is the next word of the command, and not its value.
    const isBare = program.startedBy === 'pod' && type === 'bool' && !flag.at.text?.includes('=');
    if (check && !isBare) {
      check(new FlagValue(flag), scope);
    }
    if (program.node && /^[^"']*\s[^-\s]/.test(flag.value ?? '')) {
      const problem = `--${flag.name} has a space, at which systemd splits the kubelet's arguments`;
      scope.fail(new FlagValue(flag), problem, 'Remove the space.');
    }
  }
}

export const INVALID_VALUE: Rule = {
  id: 'invalid-value',
  severity: 'error',
  breaks:
    'A flag or config field of the API server, controller-manager, scheduler, kubelet, kube-proxy or etcd has a value that the program refuses: a duration without a unit, a number out of range, an unknown choice, a bad quantity or URL. kubeadm passes it on unread, and the program exits as it starts.',
  fix: 'Use a value of the kind that the finding names.',
  check(cluster, report) {
    checkValues(cluster, report, 'values');
    const seen = new Set<Value | undefined>([undefined]);
    for (const program of cluster.programs) {
      const scope = startupScope(cluster, report, program.name);
      checkFlagSyntax(program, scope);
      if (seen.size < seen.add(program.config).size) {
        checkParsedFields(program.config as Value, scope);
      }
    }
  },
};

export const CONFLICTING_SETTINGS: Rule = {
  id: 'conflicting-settings',
  severity: 'error',
  breaks:
    "Settings that are valid alone do not fit together, or do not fit a default or what kubeadm sets: they exclude each other, one needs another or a feature gate, or one must be smaller than another. etcd's heartbeat against its election timeout is one case, and the static CPU policy with no CPU reserved is another. The program exits as it starts. When the missing half may be in a file that was not given, this is a warning.",
  fix: 'Change or remove one of the settings that the finding names.',
  check(cluster, report) {
    checkCombinations(cluster, report, 'combinations');
  },
};

export function checkLaterValues(cluster: ClusterModel, report: Report): void {
  checkValues(cluster, report, 'later');
  checkCombinations(cluster, report, 'laterCombinations');
}
