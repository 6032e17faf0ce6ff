import { getOrAdd } from '../../core/collections';
import { isData } from '../../core/data';
import { Severity } from '../../core/finding';
import { ClusterModel } from '../../model/cluster';
import { Flag, goBoolean } from '../../model/flags';
import { Program } from '../../model/program';
import { Value } from '../../model/read/value';
import { parseDuration, parseInteger, parseNumber } from '../../upstream/go';
import { featureGatesOf } from '../../upstream/tables';
import { Check, CheckContext, FlagValue, isSet, labelOf } from './check';
import { flagTypeOf } from './types';

/** What a program checks as it starts. Settings go by their field's path or, lacking one, their flag. */
export interface StartupChecks {
  /** The config field that each flag stands for. */
  readonly fields?: Record<string, string>;
  /** Fields in which 0 or "" means just that. In the others it asks for the default. */
  readonly keepsZero?: readonly string[];
  /** What holds for settings that the files leave out. */
  readonly defaults?: Record<string, string>;
  /** What kubeadm sets unless the files do. Where only its presence matters, the value is `set`. */
  readonly fromKubeadm?: Record<string, string>;
  /** Flags with a syntax of their own, which is parsed even when the flag has no effect. */
  readonly syntax?: Record<string, Check>;
  /** Values at which it exits. */
  readonly values: Record<string, Check>;
  /** Values that it starts with, but that fail afterwards. */
  readonly runtimeChecks?: Record<string, Check>;
  /** Settings that count only while a condition holds. */
  readonly isInactive?: (name: string, settings: ProgramSettings) => boolean;
  /** Combinations at which it exits. */
  readonly combinations: (settings: SettingConstraints) => void;
  /** Combinations that it starts with, but that fail afterwards. */
  readonly runtimeCombinations?: (settings: SettingConstraints) => void;
}

/** Thousands of kubelets share one config. */
const flattened = new WeakMap<Value, Map<string, Value>>();

/** One program's flags and config fields, as one set. */
export class ProgramSettings {
  private readonly fromFlags = new Map<string, FlagValue>();
  private readonly fromConfig: Map<string, Value>;

  constructor(
    public readonly program: Program,
    public readonly checks: StartupChecks,
    public readonly cluster: ClusterModel,
  ) {
    const { config, flags, name } = program;
    this.fromConfig = config
      ? getOrAdd(flattened, config, () => flatten(config, checks))
      : new Map();
    // Beside a config file, kube-proxy discards these flags, and the scheduler most of them.
    const hasFile = name !== 'kubelet' && (config !== undefined || flags.has('config'));
    for (const flag of flags.all) {
      const field =
        checks.fields && Object.hasOwn(checks.fields, flag.name)
          ? checks.fields[flag.name]
          : undefined;
      const discarded =
        hasFile && field !== undefined && !/^(leaderElection|logging)\./.test(field);
      if (!discarded) {
        this.addFlag(field ?? flag.name, flag);
      }
    }
  }

  /** What the flags set, and with `config` what the config file sets too. */
  public given(config: boolean): [string, Value][] {
    return config ? [...new Map([...this.fromConfig, ...this.fromFlags])] : [...this.fromFlags];
  }

  /** Only what the files themselves say. */
  public get(name: string): Value | undefined {
    return this.fromFlags.get(name) ?? this.fromConfig.get(name);
  }

  /** The text that holds in the end. `undefined` when there is none, or it is not known yet. */
  public text(name: string): string | undefined {
    const given = this.get(name);
    const fromKubeadm =
      this.program.startedBy === 'kubeadm' ? this.checks.fromKubeadm?.[name] : undefined;
    return given ? given.text : (fromKubeadm ?? this.checks.defaults?.[name]);
  }

  /** Whether it ends up with more than an empty, false or zero value. */
  public has(name: string): boolean {
    const given = this.get(name);
    const text = this.text(name);
    if (text === undefined) {
      return (
        given instanceof FlagValue || (given !== undefined && isSet(given) && !isEmptyMap(given))
      );
    }
    // "0" is a value like any other in a list of CPUs or a client's ID.
    const isText =
      given instanceof FlagValue
        ? /^(string|list)$/.test(this.typeOf(given) ?? '')
        : typeof given?.raw === 'string' && !/(Period\w*|Age|Size)$/.test(name);
    return text !== '' && (isText || (goBoolean(text) !== false && this.number(name) !== 0));
  }

  /** A duration counts in seconds. */
  public number(name: string): number | undefined {
    const text = this.text(name) ?? '';
    return parseInteger(text) ?? parseNumber(text) ?? parseDuration(text);
  }

  public list(name: string): string[] {
    const items = this.get(name)?.items.flatMap(({ text }) => text ?? []);
    return items ?? this.text(name)?.split(',') ?? [];
  }

  /** False when the gate is on, has gone because it is always on, or cannot be told. */
  public gateIsOff(gate: string): boolean {
    const { name, config, flags } = this.program;
    const given = [
      ...(config?.get('featureGates').entries ?? []),
      ...flags.all
        .filter((flag) => flag.name === 'feature-gates')
        .flatMap((flag) => new FlagValue(flag).entries),
    ].reverse();
    const state = (wanted: RegExp): boolean | undefined =>
      goBoolean(given.find(({ key }) => wanted.test(String(key)))?.text);
    const explicit = state(new RegExp(`^(kube:)?${gate}$`));
    if (name === 'etcd' || explicit !== undefined || state(/\bAll(Alpha|Beta)$/)) {
      return explicit === false;
    }
    const { minors } = this.cluster;
    return (
      minors.length > 0 &&
      minors.every((minor) => featureGatesOf(name, minor).get(gate)?.default === false)
    );
  }

  /** Whether the input shows everything that the program is given. */
  public get isComplete(): boolean {
    const { name, node, config, flags } = this.program;
    if (name === 'kubelet' && node) {
      const known = config ?? this.cluster.init;
      return known !== undefined && this.cluster.patchFilesOf(node) !== undefined;
    }
    return config !== undefined || !(flags.has('config') || flags.has('config-file'));
  }

  private typeOf(value: FlagValue): string | undefined {
    return flagTypeOf(this.program, value.label.slice(2), this.cluster);
  }

  /** Repeats of a list or a map add up. Of other flags, the last counts. */
  private addFlag(name: string, flag: Flag): void {
    const earlier = this.fromFlags.get(name);
    const adds = earlier?.text && flag.value && /^(list|map)/.test(this.typeOf(earlier) ?? '');
    this.fromFlags.set(
      name,
      new FlagValue(flag, adds ? `${earlier.text},${flag.value}` : flag.value),
    );
  }
}

function isEmptyMap({ raw }: Value): boolean {
  return isData(raw) && Object.keys(raw).length === 0;
}

function flatten(config: Value | undefined, { keepsZero = [] }: StartupChecks): Map<string, Value> {
  const byPath = new Map<string, Value>();
  const add = (owner: Value | undefined, prefix: string): void => {
    for (const entry of owner?.entries ?? []) {
      const path = `${prefix}${entry.key}`;
      const isZero = entry.raw === 0 || entry.raw === '' || entry.raw === '0s';
      if (entry.exists && (!isZero || keepsZero.includes(path))) {
        byPath.set(path, entry);
        add(entry, `${path}.`);
      }
    }
  };
  add(config, '');
  return byPath;
}

/** Says how settings depend on one another. */
export class SettingConstraints extends ProgramSettings {
  constructor(
    program: Program,
    checks: StartupChecks,
    public readonly scope: CheckContext,
  ) {
    super(program, checks, scope.cluster);
  }

  /** A setting as the user wrote it or, if they did not, as they would. */
  public label(name: string): string {
    const given = this.get(name);
    const isField = Object.values(this.checks.fields ?? {}).includes(name) || /[A-Z.]/.test(name);
    return given ? labelOf(given) : isField ? name : `--${name}`;
  }

  /** Reports on the first of the settings that the files give. */
  public conflict(names: string[], problem: string, remedy: string): void {
    const given = names.flatMap((name) => this.get(name) ?? []);
    // What seems to be missing may be in a file that the input lacks.
    const isCertain = given.length === names.length || this.isComplete;
    if (given.length > 0) {
      (isCertain ? this.scope : this.scope.with({ severity: 'warning' })).fail(
        given[0],
        problem,
        remedy,
      );
    }
  }

  /** Reports a setting that the files give, with what it breaks in place of the usual consequence. */
  public breaks(
    name: string,
    state: string,
    consequence: string,
    remedy: string,
    severity: Severity = 'error',
  ): void {
    const given = this.get(name);
    if (given) {
      this.scope.with({ severity }, consequence).fail(given, `${labelOf(given)} ${state}`, remedy);
    }
  }

  public needs(name: string, needed: string): void {
    if (this.has(name) && !this.has(needed)) {
      const [label, other] = [this.label(name), this.label(needed)];
      this.conflict(
        [name, needed],
        `${label} is set without ${other}`,
        `Set ${other} too, or leave ${label} out.`,
      );
    }
  }

  public together(one: string, other: string): void {
    this.needs(one, other);
    this.needs(other, one);
  }

  public excludes(name: string, ...others: string[]): void {
    for (const other of this.has(name) ? others.filter((one) => this.has(one)) : []) {
      const byKubeadm = this.get(other) ? '' : ', which kubeadm sets,';
      const problem = `${this.label(name)} and ${this.label(other)}${byKubeadm} exclude each other`;
      this.conflict(
        [name, other],
        problem,
        byKubeadm ? `Set ${this.label(other)} to "".` : 'Keep one of them.',
      );
    }
  }

  /** For flags that may not even be mentioned beside this one. */
  public excludesFlags(name: string, pattern: RegExp): void {
    for (const flag of this.has(name) ? this.program.flags.all : []) {
      if (pattern.test(flag.name)) {
        const remedy = `Remove --${flag.name}, and say the same in the file that --${name} names.`;
        this.scope.fail(
          new FlagValue(flag),
          `--${name} and --${flag.name} exclude each other`,
          remedy,
        );
      }
    }
  }

  public needsGate(gate: string, ...names: string[]): void {
    for (const name of names.filter((one) => this.get(one) && this.has(one))) {
      if (this.gateIsOff(gate)) {
        const problem = `${this.label(name)} needs the feature gate ${gate}, which is off`;
        this.conflict(
          [name, 'featureGates'],
          problem,
          `Turn ${gate} on for ${this.program.name}, or leave the setting out.`,
        );
      }
    }
  }

  /** `relation` completes "must be", and ends with a word such as "than". */
  public compare(
    name: string,
    relation: string,
    other: string,
    holds: (value: number, other: number) => boolean,
  ): void {
    if (!this.get(name) && !this.get(other)) {
      return;
    }
    const [value, otherValue] = [this.number(name), this.number(other)];
    if (value !== undefined && otherValue !== undefined && !holds(value, otherValue)) {
      const show = (one: string): string =>
        `${this.label(one)} (${this.text(one)}${this.get(one) ? '' : ' by default'})`;
      const remedy = `Change one so that ${this.label(name)} is ${relation} ${this.label(other)}.`;
      this.conflict([name, other], `${show(name)} is not ${relation} ${show(other)}`, remedy);
    }
  }

  public below(name: string, other: string): void {
    this.compare(name, 'less than', other, (value, limit) => value < limit);
  }

  public atMost(name: string, other: string): void {
    this.compare(name, 'at most', other, (value, limit) => value <= limit);
  }
}
