import { readFileSync } from 'node:fs';
import { FieldType, ScalarType, StructType } from '../../src/upstream/schema';

/** Go's `reflect.Kind`. */
const KIND = { map: 21, pointer: 22, slice: 23, struct: 25 };
const SCALAR_KINDS: Record<number, ScalarType> = {
  1: 'bool',
  2: 'int64',
  5: 'int32',
  6: 'int64',
  9: 'uint16',
  10: 'uint32',
  11: 'uint64',
  13: 'float',
  14: 'float',
  24: 'string',
};

/** Structs that decode themselves from a scalar. */
const SCALAR_STRUCTS: Record<string, ScalarType> = {
  BootstrapTokenString: 'string',
  Duration: 'duration',
  IntOrString: 'intOrString',
  Quantity: 'quantity',
  QuantityValue: 'quantity',
  Time: 'time',
  TimeOrMetaDuration: 'durationOrNanoseconds',
};

/** Offsets within Go's `abi.Type` and the records that extend it, on a 64-bit machine. */
const AT = { kind: 23, name: 40, element: 48, mapValue: 56, fields: 56, count: 64, package: 80 };
const FIELD_SIZE = 24;
const NAME_FLAG = { exported: 1, tagged: 2, embedded: 8 };

interface Section {
  readonly address: number;
  readonly bytes: Buffer;
}

/** Reads struct definitions from the type metadata that every Go program carries. */
export class GoTypes {
  /** The section that holds the types. Below, a type or a name is an offset into it. */
  private readonly data: Section;
  private readonly links: Buffer;

  constructor(private readonly program: string) {
    const sections = elfSections(readFileSync(program));
    const relocatable = !sections.has('.typelink');
    this.data = sections.get(relocatable ? '.data.rel.ro' : '.rodata')!;
    this.links = sections.get(relocatable ? '.data.rel.ro.typelink' : '.typelink')!.bytes;
    if (relocatable) {
      relocate(this.data, sections.get('.rela')!.bytes);
    }
  }

  /** The struct as `encoding/json` sees it. */
  public struct(goPackage: string, name: string): StructType {
    for (let link = 0; link < this.links.length; link += 4) {
      const pointer = this.links.readInt32LE(link);
      if (this.kind(pointer) === KIND.pointer) {
        const type = this.follow(pointer + AT.element);
        const isNamed = this.kind(type) === KIND.struct && this.typeName(type) === name;
        if (isNamed && this.packageOf(type) === goPackage) {
          return this.describe(type) as StructType;
        }
      }
    }
    throw new Error(`${this.program} has no type ${goPackage}.${name}.`);
  }

  private describe(type: number): FieldType {
    const kind = this.kind(type);
    const name = this.typeName(type);
    switch (kind) {
      case KIND.pointer:
        return this.describe(this.follow(type + AT.element));
      case KIND.slice:
        return { list: this.describe(this.follow(type + AT.element)) };
      case KIND.map:
        return { map: this.describe(this.follow(type + AT.mapValue)) };
      case KIND.struct:
        return SCALAR_STRUCTS[name] ?? { struct: name, fields: this.fields(type) };
    }
    if (!SCALAR_KINDS[kind]) {
      throw new Error(`${name} is of Go kind ${kind}, which SCALAR_KINDS lacks.`);
    }
    return SCALAR_KINDS[kind];
  }

  private fields(type: number): Record<string, FieldType> {
    const fields: Record<string, FieldType> = {};
    const first = this.follow(type + AT.fields);
    for (let index = 0; index < this.data.bytes.readUInt32LE(type + AT.count); index++) {
      const field = first + index * FIELD_SIZE;
      const { text, tag, flags } = this.name(this.follow(field));
      const key = /json:"([^",]*)/.exec(tag)?.[1];
      if (!(flags & NAME_FLAG.exported)) {
        throw new Error(`${this.typeName(type)} decodes itself: add it to SCALAR_STRUCTS.`);
      } else if (!key && flags & NAME_FLAG.embedded) {
        Object.assign(fields, (this.describe(this.follow(field + 8)) as StructType).fields);
      } else if (key !== '-') {
        fields[key || text] = this.describe(this.follow(field + 8));
      }
    }
    return fields;
  }

  private kind(type: number): number {
    return this.data.bytes[type + AT.kind] & 31;
  }

  private typeName(type: number): string {
    return this.name(this.data.bytes.readInt32LE(type + AT.name)).text.replace(/^.*\./, '');
  }

  private packageOf(struct: number): string {
    return this.name(this.data.bytes.readInt32LE(struct + AT.package)).text;
  }

  private follow(pointer: number): number {
    return Number(this.data.bytes.readBigUInt64LE(pointer)) - this.data.address;
  }

  /** A name is a byte of flags, then its text and its tag, each after a varint length. */
  private name(start: number): { text: string; tag: string; flags: number } {
    const { bytes } = this.data;
    const flags = bytes[start];
    let at = start + 1;
    const nextText = () => {
      let length = 0;
      for (let shift = 0, more = true; more; shift += 7) {
        length |= (bytes[at] & 127) << shift;
        more = bytes[at++] > 127;
      }
      at += length;
      return bytes.toString('utf8', at - length, at);
    };
    return { flags, text: nextText(), tag: flags & NAME_FLAG.tagged ? nextText() : '' };
  }
}

function elfSections(file: Buffer): Map<string, Section> {
  const word = (at: number) => Number(file.readBigUInt64LE(at));
  const header = (index: number) => word(0x28) + index * 64;
  const names = word(header(file.readUInt16LE(0x3e)) + 24);
  const sections = new Map<string, Section>();
  for (let index = 0; index < file.readUInt16LE(0x3c); index++) {
    const at = header(index);
    const name = names + file.readUInt32LE(at);
    sections.set(file.toString('utf8', name, file.indexOf(0, name)), {
      address: word(at + 16),
      bytes: file.subarray(word(at + 24), word(at + 24) + word(at + 32)),
    });
  }
  return sections;
}

/** A position-independent program leaves its pointers for the loader to fill in. */
function relocate({ address, bytes }: Section, relocations: Buffer): void {
  for (let entry = 0; entry < relocations.length; entry += 24) {
    const target = relocations.readUInt32LE(entry) - address;
    if (target >= 0 && target < bytes.length) {
      bytes.writeBigInt64LE(relocations.readBigInt64LE(entry + 16), target);
    }
  }
}
