import { isData } from '../core/data';
import { FieldType, ScalarType, StructType } from '../upstream/schema';
import { Key, Value } from './read/value';
import { UNKNOWN } from './read/variables';

export interface SchemaViolation {
  readonly at: Value;
  /** For an unknown field, the type of its parent. Otherwise the type that the value should have. */
  readonly type: FieldType;
  readonly isUnknown: boolean;
}

const RANGES: Partial<Record<ScalarType, [number, number]>> = {
  int32: [-(2 ** 31), 2 ** 31 - 1],
  int64: [-(2 ** 63), 2 ** 63],
  uint16: [0, 2 ** 16 - 1],
  uint32: [0, 2 ** 32 - 1],
  uint64: [0, 2 ** 64],
};

/** Every unknown field and wrong type. This runs on each node's document, so it walks raw data. */
export function violationsIn(root: Value, schema: StructType): SchemaViolation[] {
  const violations: SchemaViolation[] = [];
  const path: Key[] = [];
  const walkInto = (key: Key, raw: unknown, type: FieldType): void => {
    path.push(key);
    walk(raw, type);
    path.pop();
  };
  const walk = (raw: unknown, type: FieldType): void => {
    if (raw === null || raw === undefined || (typeof raw === 'string' && raw.endsWith(UNKNOWN))) {
      return;
    }
    if (!fits(raw, type)) {
      violations.push({ at: root.get(...path), type, isUnknown: false });
    } else if (typeof type !== 'string' && 'list' in type) {
      (raw as unknown[]).forEach((item, index) => walkInto(index, item, type.list));
    } else if (typeof type !== 'string') {
      for (const [key, item] of Object.entries(raw as object)) {
        const inner = 'map' in type ? type.map : type.fields[key];
        if (inner) {
          walkInto(key, item, inner);
        } else {
          violations.push({ at: root.get(...path, key), type, isUnknown: true });
        }
      }
    }
  };
  walk(root.raw, schema);
  return violations;
}

/** Only at its own level: what a list or a mapping holds is not looked at. */
export function fits(raw: unknown, type: FieldType): boolean {
  if (typeof type !== 'string') {
    return 'list' in type ? Array.isArray(raw) : isData(raw);
  }
  switch (type) {
    case 'bool':
      return typeof raw === 'boolean';
    case 'float':
      return typeof raw === 'number';
    case 'quantity':
      return typeof raw === 'string' || typeof raw === 'number';
    case 'intOrString':
    case 'durationOrNanoseconds':
      return typeof raw === 'string' || Number.isInteger(raw);
    default: {
      const range = RANGES[type];
      return range
        ? Number.isInteger(raw) && (raw as number) >= range[0] && (raw as number) <= range[1]
        : typeof raw === 'string';
    }
  }
}

export function describeType(type: FieldType): string {
  if (typeof type !== 'string') {
    return 'list' in type ? 'a list' : 'a mapping';
  }
  const range = RANGES[type];
  if (range) {
    return `a whole number${type.endsWith('64') ? '' : ` from ${range[0]} to ${range[1]}`}`;
  }
  const names: Partial<Record<ScalarType, string>> = {
    string: 'text',
    bool: 'true or false',
    float: 'a number',
    quantity: 'a quantity, such as "100Mi"',
    time: 'a time, such as "2030-01-31T00:00:00Z"',
    intOrString: 'a whole number or text',
  };
  return names[type] ?? 'a duration with a unit, such as "30s"';
}

/** The type at a path, if the schema has that path. */
export function typeAt(schema: FieldType | undefined, path: readonly Key[]): FieldType | undefined {
  return path.reduce((type: FieldType | undefined, key) => {
    if (type === undefined || typeof type === 'string') {
      return undefined;
    }
    return 'fields' in type ? type.fields[key] : 'list' in type ? type.list : type.map;
  }, schema);
}

/** The dotted paths at which a schema has a field of that name. */
export function placesOf(name: string, type: FieldType, above: string = ''): string[] {
  if (typeof type === 'string' || 'map' in type) {
    return [];
  }
  if ('list' in type) {
    return placesOf(name, type.list, `${above}[]`);
  }
  return Object.entries(type.fields).flatMap(([key, inner]) => {
    const path = above === '' ? key : `${above}.${key}`;
    return key === name ? [path] : placesOf(name, inner, path);
  });
}
