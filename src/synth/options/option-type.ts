/** A string is `any`, a primitive's name, or the name of a `NamedType`. */
export type OptionType =
  | string
  | { readonly oneOf: string[] }
  | { readonly anyOf: OptionType[] }
  | { readonly list: OptionType }
  | { readonly map: OptionType };

export type NamedType = Struct | Class;

export interface Struct {
  readonly fields: Record<string, OptionType>;
  /** It goes into a document as it is, and the rules know which fields each version has. */
  readonly isUpstream?: boolean;
}

/** Known by its members, since an app may load two copies of a library. */
interface Class {
  readonly members: string[];
  readonly examples: string[];
}
