// How the generated files in imports/tables store their facts. tables.ts is the way to read them.
import { ScalarType } from './schema';

/** `int` and `uint` have 64 bits. `other` is a syntax of the flag's own, or a type not known. */
export type FlagType =
  | 'bool'
  | 'int'
  | 'int32'
  | 'uint'
  | 'uint16'
  | 'uint32'
  | 'float'
  | 'duration'
  | 'string'
  | 'list'
  | 'ip'
  | 'mapStringString'
  | 'mapStringBool'
  | 'other';

export type GateState = 'on' | 'off' | 'locked on' | 'locked off';

/** A value by the minor from which it holds. `null` ends it. */
export type History<T> = Readonly<Record<number, T | null>>;

export interface TableData<T> {
  readonly oldest: number;
  readonly newest: number;
  /** The minors that may have names which are not listed. */
  readonly partial: readonly number[];
  readonly entries: Readonly<Record<string, History<T>>>;
}

export type StoredField =
  | ScalarType
  | { readonly struct: string }
  | { readonly list: StoredField }
  | { readonly map: StoredField };

export interface SchemaData {
  /** The structs that are documents. */
  readonly kinds: TableData<true>;
  readonly structs: Readonly<Record<string, Readonly<Record<string, History<StoredField>>>>>;
}

export interface ProgramData {
  readonly flags?: TableData<FlagType>;
  /** By minor: the flags that a patch release brought, and that patch. */
  readonly firstPatches?: Readonly<Record<number, Readonly<Record<string, number>>>>;
  /** For the five Kubernetes programs, only what differs from the gates in shared.ts. */
  readonly featureGates: TableData<GateState>;
  readonly admissionPlugins?: TableData<true>;
  /** By `apiVersion`. */
  readonly schemas?: Readonly<Record<string, SchemaData>>;
}
