export type Severity = 'error' | 'warning';

/** What a rule found in the rendered files. */
export interface Finding {
  /** The id of the rule, by which it can be waived. */
  readonly rule: string;
  /** An error stops synthesis; a warning does not. */
  readonly severity: 'error' | 'warning';
  /** What is wrong and what it breaks. */
  readonly message: string;
  /** What to do about it. */
  readonly remedy: string;
  /** The file at fault. */
  readonly file: string;
  /** The line in that file, counted from 1. */
  readonly line: number;
  /** The path of the field at fault, such as `networking.podSubnet`. */
  readonly field: string;
}

/** Turns one rule off for a cluster, or for one of its fields. */
export interface Waiver {
  /** The id of the rule, as its findings show it. */
  readonly rule: string;
  /** Why the rule does not apply here. It is kept in `cluster.json` for reviewers. */
  readonly reason: string;
  /**
   * The field as the finding shows it, such as `apiServer.extraArgs[profiling]`. The fields below
   * it are waived too.
   *
   * @default - the rule is off for every field
   */
  readonly field?: string;
}

/** Something that the rules could not look at. */
export interface Unchecked {
  /** The file or folder that it concerns. */
  readonly file: string;
  readonly message: string;
}
