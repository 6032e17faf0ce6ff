import { Data, isData } from '../../core/data';
import { hasPlaceholder } from '../placeholder';
import { UNKNOWN } from './variables';

export type Key = string | number;

export interface Location {
  readonly file: string;
  /** Counted from 1. */
  readonly line: number;
}

/** Finds where a path is written or, if it is not, its nearest parent. This may parse the file. */
type Locator = (path: readonly Key[]) => Location;

/**
 * A place in a document, which may be empty. Nothing here throws on a wrong type: the accessors
 * give `undefined` or an empty list, and the shape rules report the type once.
 */
export class Value {
  /** A whole line of a file that is not YAML, or a file as a whole. */
  public static atLine(file: string, line: number, raw?: unknown): Value {
    return new Value(raw, () => ({ file, line }));
  }

  constructor(
    /** As parsed. It may be shared, so never change it. */
    public readonly raw: unknown,
    private readonly above: Value | Locator,
    /** Its key or index in the parent. */
    public readonly key: Key = '',
  ) {}

  /** The value below this one, by keys and indexes: `get('etcd', 'local', 'dataDir')`. */
  public get(...keys: Key[]): Value {
    return keys.reduce((value: Value, key) => value.child(key), this);
  }

  /** False when absent or null, which Go reads alike. */
  public get exists(): boolean {
    return this.raw !== undefined && this.raw !== null;
  }

  /** The text, unless it holds a placeholder. */
  public get string(): string | undefined {
    return typeof this.raw === 'string' && !this.isPlaceholder ? this.raw : undefined;
  }

  /** As `string`, but an unquoted number or boolean counts as the text that was meant. */
  public get text(): string | undefined {
    const type = typeof this.raw;
    return type === 'number' || type === 'boolean' ? String(this.raw) : this.string;
  }

  public get number(): number | undefined {
    return typeof this.raw === 'number' ? this.raw : undefined;
  }

  public get boolean(): boolean | undefined {
    return typeof this.raw === 'boolean' ? this.raw : undefined;
  }

  public get data(): Data | undefined {
    return isData(this.raw) ? this.raw : undefined;
  }

  /** Whether its final value is not known yet: it holds a secret's placeholder, or `isUnknown`. */
  public get isPlaceholder(): boolean {
    const { raw } = this;
    return typeof raw === 'string' && (hasPlaceholder(raw) || raw.endsWith(UNKNOWN));
  }

  /** Whether a template or a tool fills it in. It may then be of any type. */
  public get isUnknown(): boolean {
    return typeof this.raw === 'string' && this.raw.endsWith(UNKNOWN);
  }

  /** Whether it is unknown because the file has a template variable here. */
  public get isVariable(): boolean {
    return this.isUnknown && this.raw !== UNKNOWN;
  }

  /** The items of a list. */
  public get items(): Value[] {
    return Array.isArray(this.raw) ? this.raw.map((raw, index) => new Value(raw, this, index)) : [];
  }

  /** The values of a mapping, each with its `key`. */
  public get entries(): Value[] {
    const data = this.data;
    return data ? Object.keys(data).map((key) => new Value(data[key], this, key)) : [];
  }

  /** Every scalar at or below this value. */
  public get leaves(): Value[] {
    return typeof this.raw === 'object' && this.raw !== null
      ? [...this.items, ...this.entries].flatMap((child) => child.leaves)
      : [this];
  }

  public get parent(): Value | undefined {
    return this.above instanceof Value ? this.above : undefined;
  }

  public get path(): Key[] {
    return this.parent ? [...this.parent.path, this.key] : [];
  }

  /** The path as findings show it. A named list item shows its name: `extraArgs[profiling]`. */
  public get field(): string {
    const above = this.parent?.field ?? '';
    if (typeof this.key === 'number') {
      const name = this.child('name').string;
      return `${above}[${name && /^[\w./-]{1,80}$/.test(name) ? name : this.key}]`;
    }
    return above === '' ? this.key : `${above}.${this.key}`;
  }

  /** Ask only for a finding: at synthesis this is what makes a file be parsed. */
  public locate(below: readonly Key[] = []): Location {
    return this.above instanceof Value
      ? this.above.locate([this.key, ...below])
      : this.above(below);
  }

  private child(key: Key): Value {
    const { raw } = this;
    const fits = typeof key === 'number' ? Array.isArray(raw) : isData(raw);
    const child = fits && Object.hasOwn(raw as Data, key) ? (raw as Data)[key] : undefined;
    return new Value(child, this, key);
  }
}

/** The root of one YAML document, of an item of a list, or of a config held in a ConfigMap. */
export class Document extends Value {
  /** These three are empty when the document does not say. */
  public readonly kind: string;
  public readonly group: string;
  /** The part of `apiVersion` after the group, such as `v1beta4`. */
  public readonly version: string;

  constructor(
    raw: unknown,
    locator: Locator,
    public readonly file: string,
    /** The List or ConfigMap that holds it. */
    public readonly container?: Document,
  ) {
    super(raw, locator);
    const apiVersion = this.get('apiVersion').string ?? '';
    const slash = apiVersion.lastIndexOf('/');
    this.kind = this.get('kind').string ?? '';
    this.group = apiVersion.slice(0, Math.max(slash, 0));
    this.version = apiVersion.slice(slash + 1);
  }

  public get name(): string | undefined {
    return this.get('metadata', 'name').string;
  }

  public get namespace(): string | undefined {
    return this.get('metadata', 'namespace').string;
  }
}

/** Whether a field holds more than Go's zero value. */
export function isSet(value: Value): boolean {
  return Array.isArray(value.raw) ? value.raw.length > 0 : value.exists && value.raw !== '';
}
