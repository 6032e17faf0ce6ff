// Plain JavaScript, tsx and inventories from files bring options that no type checker has seen.
import { Construct } from 'constructs';
import { addIfNew, getOrAdd, ownValue } from '../../core/collections';
import { Data, isData } from '../../core/data';
import { errorAt, ErrorContext, invalid, placeText } from '../../core/errors';
import { redact } from '../../core/redact';
import { closest } from '../../core/suggest';
import { visible } from '../../core/text';
import { someOf } from '../../core/wording';
import { NAMED_TYPES } from './generated';
import { OptionType, Struct } from './option-type';

const WANTED: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  boolean: 'true or false',
};

const FIELDS_SHOWN = 6;
const LONGEST_SHOWN = 80;

/** The warnings that each app has had, so that a loop over a thousand nodes gives one. */
const warnedApps = new WeakMap<object, Set<string>>();

/**
 * Checks the props of a constructor or method, whose type has this name. Gives them without what is
 * `null` or unknown. They are copied only where that changes something.
 */
export function requireProps<T extends object>(
  place: Construct | string,
  type: string,
  props: T | undefined,
): T {
  return new OptionCheck(place).value(props ?? {}, type, '') as T;
}

/** The same for any other argument, which must be given. */
export function requireArgument<T>(
  place: Construct | string,
  name: string,
  type: OptionType,
  value: T,
): T {
  return new OptionCheck(place).value(value, type, name) as T;
}

/** Checks a construct's scope and id, and returns them for `super`. */
export function requirePlace(kind: string, scope: Construct, id: string): [Construct, string] {
  return [
    requireArgument(kind, 'scope', 'Construct', scope),
    requireArgument(kind, 'id', 'string', id),
  ];
}

class OptionCheck {
  private readonly warned: Set<string>;

  constructor(private readonly place: Construct | string) {
    this.warned =
      typeof place === 'string'
        ? new Set()
        : getOrAdd(warnedApps, place.node.root, () => new Set());
  }

  /** Inside one of upstream's documents, `null` is kept: it unsets a default of the library's. */
  public value(value: unknown, type: OptionType, path: string, isUpstream = false): unknown {
    if (!fits(value, type, isUpstream)) {
      throw wrongType(this.place, path || 'the props', value, type);
    }
    if (typeof type === 'string') {
      const named = NAMED_TYPES[type];
      return named && 'fields' in named ? this.struct(value as Data, named, path) : value;
    }
    if ('list' in type) {
      return this.list(value as unknown[], type.list, path, isUpstream);
    }
    return 'map' in type && type.map !== 'any'
      ? this.map(value as Data, type.map, path, isUpstream)
      : value;
  }

  private struct(data: Data, { fields, isUpstream }: Struct, path: string): Data {
    return withEntries(data, isUpstream, (key, value) => {
      const type = ownValue(fields, key);
      const field = path ? `${path}.${key}` : key;
      if (type !== undefined) {
        return this.value(value, type, field, isUpstream);
      }
      return isUpstream ? value : this.unknownKey(key, field, Object.keys(fields), data);
    });
  }

  private list(items: unknown[], type: OptionType, path: string, isUpstream: boolean): unknown[] {
    const checked = items.flatMap((item, index) =>
      (item ?? null) === null ? [] : [this.value(item, type, `${path}[${index}]`, isUpstream)],
    );
    const isSame = checked.length === items.length && checked.every((item, i) => item === items[i]);
    return isSame ? items : checked;
  }

  private map(data: Data, type: OptionType, path: string, isUpstream: boolean): Data {
    return withEntries(data, isUpstream, (key, value) => {
      const field = `${path}[${JSON.stringify(key)}]`;
      if (!isUpstream && type === 'string' && ['number', 'boolean'].includes(typeof value)) {
        // The first release took these, but 1.10 and 010 are not what they seem.
        this.warn('option-type', field, `is a ${typeof value}, and is read as text. Quote it.`);
        return `${value}`;
      }
      return this.value(value, type, field, isUpstream);
    });
  }

  /** Only a near miss is an error: released programs may spread whole inventories into options. */
  private unknownKey(key: string, field: string, known: string[], data: Data): undefined {
    const unused = known.filter((name) => data[name] === undefined);
    const meant = closest(key, unused);
    if (meant !== undefined) {
      throw errorAt(this.place, `${visible(field)} is not an option. Did you mean ${meant}?`);
    }
    this.warn('unknown-option', field, 'is not an option, and is ignored. Remove it.');
    return undefined;
  }

  private warn(id: string, field: string, problem: string): void {
    if (addIfNew(this.warned, `${field.replace(/\[\d+\]/g, '')} ${problem}`)) {
      const text = `warning ${id}: ${placeText(this.place)}: ${field} ${problem}`;
      process.stderr.write(`${visible(redact(text))}\n`);
    }
  }
}

/** The mapping with each value replaced, and without those that are or become absent. */
function withEntries(
  data: Data,
  keepsNull: boolean | undefined,
  replace: (key: string, value: unknown) => unknown,
): Data {
  const changes = new Map<string, unknown>();
  for (const [key, value] of Object.entries(data)) {
    const isAbsent = value === undefined || value === null;
    const result = isAbsent ? (keepsNull ? value : undefined) : replace(key, value);
    if (result !== value) {
      changes.set(key, result);
    }
  }
  if (changes.size === 0) {
    return data;
  }
  const entries = [...new Map([...Object.entries(data), ...changes])];
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Whether the value itself is of the type, whatever it holds. */
function fits(value: unknown, type: OptionType, isUpstream: boolean): boolean {
  if (typeof type === 'string') {
    const named = NAMED_TYPES[type];
    if (!named) {
      return type === 'any' || (typeof value === type && !Number.isNaN(value));
    }
    return 'fields' in named
      ? isMapping(value)
      : isData(value) && named.members.every((member) => member in value);
  }
  if ('oneOf' in type) {
    // A newer Kubernetes may allow more values.
    return isUpstream ? typeof value === 'string' : type.oneOf.includes(value as string);
  }
  if ('anyOf' in type) {
    return type.anyOf.some((each) => fits(value, each, isUpstream));
  }
  return 'list' in type ? Array.isArray(value) : isMapping(value);
}

/** Not a Map, a Date or a Promise, whose content would be lost. */
function isMapping(value: unknown): boolean {
  return Object.prototype.toString.call(value) === '[object Object]';
}

function wrongType(place: ErrorContext, field: string, value: unknown, type: OptionType): Error {
  const remedy = `Use ${wanted(type)}.`;
  if (typeof value === 'string' && value.length > LONGEST_SHOWN) {
    return errorAt(place, `${field} cannot be a string. ${remedy}`);
  }
  // A list or a mapping may be long, or hold a secret.
  return typeof value === 'function' || (typeof value === 'object' && value !== null)
    ? errorAt(place, `${field} cannot be ${kindOf(value)}. ${remedy}`)
    : invalid(place, field, value, remedy);
}

function kindOf(value: object): string {
  const tag = Object.prototype.toString.call(value).slice('[object '.length, -1);
  return (
    { Array: 'a list', Object: 'this object', Function: 'a function or class' }[tag] ?? `a ${tag}`
  );
}

function wanted(type: OptionType): string {
  if (typeof type === 'string') {
    const named = NAMED_TYPES[type];
    if (named && 'members' in named) {
      const examples = named.examples.map((name) => `new ${name}()`).join(', ');
      return `an instance of ${type}${examples && `: ${examples}`}`;
    }
    return named
      ? `an object with ${someOf(Object.keys(named.fields), FIELDS_SHOWN)}`
      : WANTED[type];
  }
  if ('oneOf' in type) {
    return `one of: ${type.oneOf.join(', ')}`;
  }
  return 'anyOf' in type
    ? type.anyOf.map(wanted).join(' or ')
    : 'list' in type
      ? 'a list'
      : 'a map';
}
