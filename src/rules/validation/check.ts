// A small language in which the other files of this folder say what a program accepts.
import { addIfNew } from '../../core/collections';
import { Severity } from '../../core/finding';
import { redact } from '../../core/redact';
import { didYouMean } from '../../core/suggest';
import { ClusterModel } from '../../model/cluster';
import { FlagValue } from '../../model/flags';
import { isSet, Value } from '../../model/read/value';
import { NEWEST_RELEASED_MINOR } from '../../upstream/minors';
import { Report } from '../rule';

/** Checks a value that exists, and reports through `scope` if it is wrong. */
export type Check = (value: Value, scope: CheckContext) => void;

/** How a message names a flag or a field. */
export function labelOf(value: Value): string {
  return value instanceof FlagValue ? value.label : value.field;
}

/** Where checks run: for which releases, and with what result if they fail. */
export class CheckContext {
  constructor(
    public readonly cluster: ClusterModel,
    private readonly report: Report,
    /** What the mistake leads to, such as "kubelet exits at start-up". It ends each message. */
    private readonly consequence: string,
    private readonly options: {
      /** No shape rule knows this kind of document, so wrong types are for these checks to report. */
      readonly ownsTypes?: boolean;
      readonly secret?: boolean;
      readonly severity?: Severity;
    } = {},
  ) {}

  /** Whether every release that the files may be for is this minor or a later one. */
  public since(minor: number): boolean {
    return (this.cluster.version?.minor ?? this.cluster.minors[0]) >= minor;
  }

  /** Whether every release that the files may be for is older than this minor. */
  public before(minor: number): boolean {
    return (this.cluster.version?.minor ?? this.cluster.minors.at(-1) ?? 0) < minor;
  }

  public get ownsTypes(): boolean {
    return this.options.ownsTypes ?? false;
  }

  public with(
    options: CheckContext['options'],
    consequence: string = this.consequence,
  ): CheckContext {
    return new CheckContext(this.cluster, this.report, consequence, {
      ...this.options,
      ...options,
    });
  }

  /** For lists of names, to which a release newer than this library may have added. */
  public get forNames(): CheckContext {
    return this.since(NEWEST_RELEASED_MINOR + 1) ? this.with({ severity: 'warning' }) : this;
  }

  /** For files that state no version, and may be for a minor that still accepts the value. */
  public onlyFrom(minor: number): CheckContext {
    return this.with({ severity: 'warning' }, `${this.consequence} from 1.${minor} on`);
  }

  /** The remedy reads "Use <allowed>." */
  public refuse(value: Value, allowed: string, hint: string = ''): void {
    const verb = value instanceof FlagValue && value.key === '' ? 'has' : 'is';
    const state = !value.exists
      ? 'is missing'
      : this.options.secret || value.text === undefined
        ? 'is not valid'
        : `${verb} ${quoted(value.text)}`;
    this.fail(value, `${labelOf(value)} ${state}`, `${hint} Use ${allowed}.`.trim());
  }

  public fail(at: Value, problem: string, remedy: string): void {
    const { severity } = this.options;
    this.report(at, `${problem}, so ${this.consequence}.`, { remedy, severity });
  }
}

function quoted(text: string): string {
  const whole = redact(text);
  return text === ''
    ? 'an empty value'
    : JSON.stringify(whole.length > 80 ? `${whole.slice(0, 77)}...` : whole);
}

type Scalar = 'string' | 'number' | 'boolean';

/** A check of one scalar's text. The remedy reads "Use <allowed>." */
export function format(
  allowed: string,
  accepts: (text: string, scope: CheckContext) => unknown,
  type: Scalar = 'string',
): Check {
  return (value, scope) => {
    if (!(value instanceof FlagValue) && typeof value.raw !== type) {
      wrongType(
        value,
        scope,
        type === 'string' ? `${allowed}, in quotes` : `${allowed}, without quotes`,
      );
    } else if (value.text !== undefined && !accepts(value.text, scope)) {
      scope.refuse(value, allowed);
    }
  };
}

function wrongType(value: Value, scope: CheckContext, allowed: string): void {
  if (scope.ownsTypes && !value.isPlaceholder) {
    scope.fail(value, `${labelOf(value)} has the wrong type`, `Use ${allowed}.`);
  }
}

/** An empty name among them is accepted, but not offered. */
export function oneOf(...names: string[]): Check {
  return (value, scope) => {
    if (typeof value.raw !== 'string') {
      wrongType(value, scope, choice(names));
    } else if (value.string !== undefined && !names.includes(value.string)) {
      scope.forNames.refuse(value, choice(names), didYouMean(value.string, names.filter(Boolean)));
    }
  };
}

export function choice(names: readonly string[]): string {
  const offered = names.filter(Boolean);
  return offered.length > 12
    ? "one of the names in the program's --help"
    : offered.join(', ').replace(/, (?=[^,]*$)/, ' or ');
}

export function all(...checks: Check[]): Check {
  return (value, scope) => checks.forEach((check) => check(value, scope));
}

export function when(applies: (scope: CheckContext, value: Value) => unknown, check: Check): Check {
  return (value, scope) => {
    if (applies(scope, value)) {
      check(value, scope);
    }
  };
}

/** Where the files state no version and may be for an older one, a failure is a warning. */
export function since(minor: number, check: Check): Check {
  return (value, scope) => {
    if (!scope.before(minor)) {
      check(value, scope.since(minor) ? scope : scope.onlyFrom(minor));
    }
  };
}

export function before(minor: number, check: Check): Check {
  return when((scope) => scope.before(minor), check);
}

export function orEmpty(check: Check): Check {
  return when((_, value) => value.raw !== '', check);
}

export function secret(check: Check): Check {
  return (value, scope) => check(value, scope.with({ secret: true }));
}

/** Names what breaks, where that is not the scope's own consequence. */
export function withConsequence(consequence: string, check: Check, severity?: Severity): Check {
  return (value, scope) => check(value, scope.with(severity ? { severity } : {}, consequence));
}

export function each(check: Check): Check {
  return (value, scope) => {
    if (!(value instanceof FlagValue || Array.isArray(value.raw))) {
      wrongType(value, scope, 'a list');
    }
    value.items.forEach((item) => item.exists && check(item, scope));
  };
}

/** No two items of a list are the same, or have the same text at a path. */
export function distinct(...path: string[]): Check {
  return (list, scope) => {
    const seen = new Set<string>();
    for (const item of list.items.map((one) => one.get(...path))) {
      if (item.text && !addIfNew(seen, item.text)) {
        scope.fail(item, `${labelOf(item)} repeats ${quoted(item.text)}`, 'Give it only once.');
      }
    }
  };
}

/** A mapping, or a flag of `key=value` pairs. */
export function pairs(checkKey: Check, checkValue: Check): Check {
  return (map, scope) => {
    for (const entry of map.entries) {
      const key = String(entry.key);
      checkKey(map instanceof FlagValue ? map.part(key) : new Value(key, map, key), scope);
      if (entry.exists) {
        checkValue(entry, scope);
      }
    }
  };
}

/** Checks the named fields of a mapping. A name that ends in `!` must be there and not be empty. */
export function fields(checks: Record<string, Check>, ...whole: Check[]): Check {
  const rows = Object.entries(checks).map(([key, check]) => ({
    name: key.replace(/!$/, ''),
    required: key.endsWith('!'),
    check,
  }));
  return (value, scope) => {
    const { data } = value;
    if (!data) {
      return wrongType(value, scope, 'a mapping');
    }
    for (const { name, required, check } of rows) {
      const raw = data[name];
      if (required && ((raw ?? '') === '' || (Array.isArray(raw) && raw.length === 0))) {
        scope.fail(value.get(name), `${value.get(name).field} is missing or empty`, `Set ${name}.`);
      } else if (raw !== undefined && raw !== null) {
        check(value.get(name), scope);
      }
    }
    whole.forEach((check) => check(value, scope));
  };
}

/** Refuses the fields of a mapping that a table for `fields` does not name. */
export function noOtherFields(checks: Record<string, Check>): Check {
  const known = Object.keys(checks).map((key) => key.replace(/!$/, ''));
  return (value, scope) => {
    for (const entry of value.entries.filter(({ key }) => !known.includes(String(key)))) {
      const remedy =
        didYouMean(String(entry.key), known) ?? `The fields here are ${known.join(', ')}.`;
      scope.forNames.fail(entry, `${entry.field} is not a known field`, remedy);
    }
  };
}

/** As `fields`, for a program that refuses any field that it does not know. */
export function onlyFields(checks: Record<string, Check>, ...whole: Check[]): Check {
  return fields(checks, ...whole, noOtherFields(checks));
}

export function atMostOne(...names: string[]): Check {
  return (value, scope) => {
    const [first, second] = names.map((name) => value.get(name)).filter(isSet);
    if (second) {
      scope.fail(second, `${first.field} and ${second.key} are both set`, 'Keep one of them.');
    }
  };
}

export function exactlyOne(...names: string[]): Check {
  return all(atMostOne(...names), (value, scope) => {
    if (!names.some((name) => isSet(value.get(name)))) {
      scope.fail(value, `${value.field} has no ${choice(names)}`, 'Set one of them.');
    }
  });
}

/** In a mapping that sets the first field, the second must be set too. */
export function needs(name: string, needed: string): Check {
  return (value, scope) => {
    if (isSet(value.get(name)) && !isSet(value.get(needed))) {
      scope.fail(
        value.get(name),
        `${value.get(name).field} is set without ${needed}`,
        `Set ${needed} too.`,
      );
    }
  };
}
