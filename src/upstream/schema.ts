/** How a scalar field is decoded. A `quantity` may be written as a string or as a number. */
export type ScalarType =
  | 'string'
  | 'bool'
  | 'int32'
  | 'int64'
  | 'uint16'
  | 'uint32'
  | 'uint64'
  | 'float'
  | 'duration'
  | 'durationOrNanoseconds'
  | 'quantity'
  | 'time'
  | 'intOrString';

export interface StructType {
  /** Upstream's name for the type. */
  readonly struct: string;
  readonly fields: Readonly<Record<string, FieldType>>;
}

export type FieldType =
  ScalarType | StructType | { readonly list: FieldType } | { readonly map: FieldType };

export interface Schema extends StructType {
  /** When false, a field that is not listed may still exist. */
  readonly complete: boolean;
}
