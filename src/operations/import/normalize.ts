import { Data, isData, nonEmpty } from '../../core/data';
import { extraArgs } from '../../model/flags';
import { Document, Value } from '../../model/read/value';
import { describeType, fits } from '../../model/schema-violations';
import { FieldType, Schema, StructType } from '../../upstream/schema';
import { isDump } from './input';
import { Notes } from './notes';

/** Fields that mean something else when they are empty than when they are absent. */
const MEANT_WHEN_EMPTY = ['taints', 'controlPlane', 'value', 'resolvConf'];

interface Normalized {
  /** The fields that the types have, with flags as lists, and without the empty ones. */
  readonly known: Data;
  /** Fields that a release newer than the tables may have. */
  readonly newer?: Data;
}

/** Reads a document as its program does: by the schema, with no difference between empty and absent. */
export function normalizeToSchema(document: Document, schema: Schema, notes: Notes): Normalized {
  const newer: Data = {};

  const unknownField = (at: Value): undefined => {
    // A dump has a zero for every field of its own release, which nobody asked for.
    const isEmpty = at.leaves.every(({ raw }) => !raw || raw === '0' || raw === '0s');
    // v1beta2 names the only DNS add-on that is left.
    if ((isEmpty && isDump(document)) || (at.field === 'dns.type' && at.raw === 'CoreDNS')) {
      return undefined;
    }
    const path = at.path;
    if (
      !schema.complete &&
      !at.leaves.some(({ isUnknown }) => isUnknown) &&
      path.every((key) => typeof key === 'string' && /^[a-z]\w*$/.test(key))
    ) {
      const parent = path.slice(0, -1).reduce((data, key) => (data[key] ??= {}) as Data, newer);
      parent[at.key] = at.raw;
      notes.add('assumed', 'This field is unknown here, and is kept as a patch.', at);
    } else {
      notes.add('not carried over', `${document.kind} has no such field, so it has no effect.`, at);
    }
    return undefined;
  };

  const skipsUnknownValue = (at: Value): boolean => {
    if (at.isVariable) {
      notes.add('not carried over', 'This is a template variable. Give its value in the app.', at);
    }
    return at.isUnknown;
  };

  const struct = (at: Value, { fields }: StructType): Data => {
    const entries = at.entries.flatMap((entry) => {
      const key = String(entry.key);
      const value = fields[key] ? read(entry, fields[key]) : unknownField(entry);
      const isEmpty = value === '' || (typeof value === 'object' && !nonEmpty(value as object));
      return value === undefined || (isEmpty && !MEANT_WHEN_EMPTY.includes(key))
        ? []
        : [[key, value]];
    });
    return Object.fromEntries(entries);
  };

  const read = (at: Value, type: FieldType): unknown => {
    const { raw, key } = at;
    if (!at.exists || skipsUnknownValue(at)) {
      return undefined;
    }
    if (typeof type === 'string') {
      if ((type === 'string' || type === 'quantity') && at.text !== undefined) {
        return at.text;
      }
      if (fits(raw, type)) {
        return raw;
      }
    } else if ((key === 'extraArgs' || key === 'kubeletExtraArgs') && typeof raw === 'object') {
      return flags(at);
    } else if ('list' in type && Array.isArray(raw)) {
      return at.items.map((item) => read(item, type.list)).filter((item) => item !== undefined);
    } else if ('map' in type && isData(raw)) {
      const entries = at.entries.map((entry) => [entry.key, read(entry, type.map)]);
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    } else if ('fields' in type && isData(raw)) {
      return struct(at, type);
    }
    notes.add('not carried over', `This must be ${describeType(type)}.`, at);
    return undefined;
  };

  const flags = (at: Value): Data[] => {
    for (const item of at.items.filter((each) => !each.get('name').text)) {
      notes.add('not carried over', 'A flag must have a name and a value.', item);
    }
    return extraArgs(at).all.flatMap(({ name, value, at: flag }) => {
      const given = typeof flag.key === 'number' ? flag.get('value') : flag;
      if (skipsUnknownValue(given)) {
        return [];
      }
      if (value === undefined && !given.isPlaceholder) {
        notes.add('not carried over', 'The value of a flag must be text.', flag);
        return [];
      }
      if (given.number !== undefined && !Number.isSafeInteger(given.number)) {
        notes.add('assumed', `This number has no quotes, and was read as "${value}".`, flag);
      }
      return [{ name, value: value ?? given.raw }];
    });
  };

  const known = struct(document, schema);
  delete known.apiVersion;
  delete known.kind;
  return { known, newer: nonEmpty(newer) };
}
