import { FieldType, ScalarType, StructType } from '../../src/upstream/schema';

/** The TypeScript type of each scalar, and what to tell the reader about its form. */
const SCALARS: Record<ScalarType, [type: string, hint?: string]> = {
  string: ['string'],
  bool: ['boolean'],
  int32: ['number', 'An integer.'],
  int64: ['number', 'An integer.'],
  uint16: ['number', 'An integer from 0 to 65535.'],
  uint32: ['number', 'An integer, not negative.'],
  uint64: ['number', 'An integer, not negative.'],
  float: ['number'],
  duration: ['string', 'A duration, such as `1m30s`.'],
  durationOrNanoseconds: ['string | number', 'A duration such as `5s`, or nanoseconds.'],
  quantity: ['string', 'A quantity, such as `500m` or `1Gi`.'],
  time: ['string', 'An RFC 3339 time.'],
  intOrString: ['string | number'],
};

interface Member {
  readonly type: string;
  readonly hint?: string;
  readonly minors: Set<number>;
}

type Declaration = Map<string, Member>;

/** TypeScript interfaces for the union of the given documents of each minor. */
export function interfacesFor(apiVersion: string, documents: Map<number, StructType[]>): string {
  const declarations = new Map<string, Declaration>();
  for (const [minor, roots] of documents) {
    for (const { struct, fields } of roots) {
      const own = Object.entries(fields).filter(([key]) => key !== 'apiVersion' && key !== 'kind');
      declare({ struct, fields: Object.fromEntries(own) }, minor, declarations);
    }
  }
  const allMinors = [...documents.keys()];
  return [...declarations].map((entry) => print(apiVersion, ...entry, allMinors)).join('\n');
}

function declare(
  { struct, fields }: StructType,
  minor: number,
  declarations: Map<string, Declaration>,
): void {
  const name = interfaceName(struct);
  const declaration = declarations.get(name) ?? new Map<string, Member>();
  declarations.set(name, declaration);
  for (const [key, field] of Object.entries(fields)) {
    const type = typeOf(field, (inner) => declare(inner, minor, declarations));
    const hint = typeof field === 'string' ? SCALARS[field][1] : undefined;
    const member = declaration.get(key) ?? { type, hint, minors: new Set() };
    if (member.type !== type) {
      throw new Error(`${struct}.${key} changes from ${member.type} to ${type} in 1.${minor}.`);
    }
    member.minors.add(minor);
    declaration.set(key, member);
  }
}

function typeOf(field: FieldType, found: (struct: StructType) => void): string {
  if (typeof field === 'string') {
    return SCALARS[field][0];
  } else if ('list' in field) {
    return `Array<${typeOf(field.list, found)}>`.replace(/^Array<(\w+)>$/, '$1[]');
  } else if ('map' in field) {
    return `Record<string, ${typeOf(field.map, found)}>`;
  }
  found(field);
  return interfaceName(field.struct);
}

/** jsii refuses the name `DNS`, and takes `IPVSConfig` for an interface with behaviour. */
function interfaceName(struct: string): string {
  const capitals = /(?<=^I)[A-Z]+(?![a-z])|(?<=^[A-Z])[A-Z]+$/;
  return struct.replace(capitals, (letters) => letters.toLowerCase());
}

function print(apiVersion: string, name: string, members: Declaration, all: number[]): string {
  const lines = [...members].flatMap(([key, { type, hint, minors }]) => {
    const comment = [hint, availability([...minors], all)].filter(Boolean).join(' ');
    return [...(comment ? [`  /** ${comment} */`] : []), `  readonly ${key}?: ${type};`];
  });
  const heading = `/** \`${name}\` as \`${apiVersion}\` has it, in upstream's field names. */`;
  return [heading, `export interface ${name} {`, ...lines, '}', ''].join('\n');
}

function availability(minors: number[], all: number[]): string | undefined {
  const [first, last] = [minors[0], minors[minors.length - 1]];
  if (minors.length === all.length) {
    return undefined;
  } else if (last - first + 1 !== minors.length) {
    return `Only in Kubernetes ${minors.map((minor) => `1.${minor}`).join(', ')}.`;
  }
  return last === all[all.length - 1]
    ? `From Kubernetes 1.${first} on.`
    : `In Kubernetes 1.${first} to 1.${last}.`;
}
