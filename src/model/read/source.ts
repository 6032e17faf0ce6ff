/** A file as the rules read it. */
export interface SourceFile {
  /** As findings should show it, with forward slashes. */
  readonly path: string;
  readonly text: string;
  /** What the text holds, when the writer still has it. It saves parsing and must not be changed. */
  readonly documents?: readonly unknown[];
}

/** The files of one cluster, which are checked together. */
export interface SourceGroup {
  /** The cluster's folder, which holds `cluster.json` if the library wrote it. */
  readonly folder: string;
  readonly files: readonly SourceFile[];
}
