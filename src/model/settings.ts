import { addIfNew, getOrAdd, ownValue } from '../core/collections';
import { isData } from '../core/data';
import { parseDuration, parseInteger, parseNumber } from '../upstream/go';
import { SETTING_FACTS, SettingFacts } from '../upstream/program-settings';
import { featureGatesOf } from '../upstream/tables';
import type { ClusterModel } from './cluster';
import { flagTypeOf } from './flag-types';
import { Flag, FlagValue, goBoolean } from './flags';
import { Program, ProgramName } from './program';
import { isSet, Value } from './read/value';

/** A value that may come from a config field or from a flag. */
export interface Setting {
  readonly text: string;
  readonly at: Value;
}

/** Thousands of kubelets share one config. */
const flattened = new WeakMap<Value, Map<string, Value>>();

/** One program's flags and config fields, as the one set that it ends up with. */
export class ProgramSettings {
  protected readonly facts: SettingFacts;
  private readonly fromFlags = new Map<string, FlagValue>();
  private readonly fromConfig: Map<string, Value>;

  constructor(
    public readonly program: Program,
    public readonly cluster: ClusterModel,
  ) {
    const { config, flags, name } = program;
    this.facts = SETTING_FACTS[name];
    this.fromConfig = config
      ? getOrAdd(flattened, config, () => flatten(config, this.facts))
      : new Map();
    // Beside a config file, kube-proxy discards these flags, and the scheduler most of them.
    const hasFile = name !== 'kubelet' && (config !== undefined || flags.has('config'));
    for (const flag of flags.all) {
      const field = ownValue(this.facts.fields, flag.name);
      const discarded =
        hasFile && field !== undefined && !/^(leaderElection|logging)\./.test(field);
      if (!discarded) {
        this.addFlag(field ?? flag.name, flag);
      }
    }
  }

  /** What the flags set, and `withConfig` what the config file sets too. */
  public given(withConfig: boolean): [string, Value][] {
    return [...(withConfig ? new Map([...this.fromConfig, ...this.fromFlags]) : this.fromFlags)];
  }

  /** Only what the files themselves say. */
  public get(name: string): Value | undefined {
    return this.fromFlags.get(name) ?? this.fromConfig.get(name);
  }

  /** What the files give for a flag, by the flag or by its field. A list is joined with commas. */
  public ofFlag(flag: string): Setting | undefined {
    const given = this.get(ownValue(this.facts.fields, flag) ?? flag);
    if (given instanceof FlagValue) {
      return given.text === undefined ? undefined : { text: given.text, at: given.flag.at };
    }
    const text = Array.isArray(given?.raw)
      ? given.items.map((item) => item.text).join(',')
      : given?.text;
    return given && text ? { text, at: given } : undefined;
  }

  /** The text that holds in the end. `undefined` when there is none, or it is not known yet. */
  public text(name: string): string | undefined {
    const given = this.get(name);
    const fromKubeadm =
      this.program.startedBy === 'kubeadm' ? this.facts.fromKubeadm?.[name] : undefined;
    return given ? given.text : (fromKubeadm ?? this.facts.defaults?.[name]);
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

/** The fields that are set, by their dotted paths. Most count as absent when they are zero. */
function flatten(config: Value, { keepsZero = [] }: SettingFacts): Map<string, Value> {
  const byPath = new Map<string, Value>();
  const add = (owner: Value, prefix: string): void => {
    for (const entry of owner.entries) {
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

const settingsByProgram = new WeakMap<Program, ProgramSettings>();

export function settingsOf(cluster: ClusterModel, program: Program): ProgramSettings {
  return getOrAdd(settingsByProgram, program, () => new ProgramSettings(program, cluster));
}

/** The settings of each instance of a program, or of every program. */
export function allSettings(cluster: ClusterModel, name?: ProgramName): ProgramSettings[] {
  return (name ? cluster.programsNamed(name) : cluster.programs).map((program) =>
    settingsOf(cluster, program),
  );
}

/** A flag's setting over every instance of a program. One that nodes share is given once. */
export function settingAcross(cluster: ClusterModel, name: ProgramName, flag: string): Setting[] {
  const configs = new Set<Value | undefined>();
  return cluster
    .programsNamed(name)
    .filter(({ flags, config }) => flags.has(flag) || addIfNew(configs, config))
    .flatMap((program) => settingsOf(cluster, program).ofFlag(flag) ?? []);
}
