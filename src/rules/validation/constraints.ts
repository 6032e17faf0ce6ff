import { Severity } from '../../core/finding';
import { FlagValue } from '../../model/flags';
import { Program } from '../../model/program';
import { ProgramSettings } from '../../model/settings';
import { Check, CheckContext, labelOf } from './check';

/** What a program checks as it starts. A setting's name is its field's path, or else its flag. */
export interface StartupChecks {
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

/** Says how settings depend on one another. */
export class SettingConstraints extends ProgramSettings {
  constructor(
    program: Program,
    public readonly scope: CheckContext,
  ) {
    super(program, scope.cluster);
  }

  /** A setting as the user wrote it or, if they did not, as they would. */
  public label(name: string): string {
    const given = this.get(name);
    const isField = Object.values(this.facts.fields ?? {}).includes(name) || /[A-Z.]/.test(name);
    return given ? labelOf(given) : isField ? name : `--${name}`;
  }

  /** Reports on the first of the settings that the files give. */
  public conflict(names: string[], problem: string, remedy: string): void {
    const given = names.flatMap((name) => this.get(name) ?? []);
    // What seems to be missing may be in a file that the input lacks.
    const isCertain = given.length === names.length || this.isComplete;
    const scope = isCertain ? this.scope : this.scope.with({ severity: 'warning' });
    if (given.length > 0) {
      scope.fail(given[0], problem, remedy);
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

  /** `relation` is a phrase such as "less than". */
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
