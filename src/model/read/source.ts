import { INTO_TEXT } from './lines';
import { Value } from './value';

/** A file as the rules read it. */
export interface SourceFile {
  /** As findings should show it, with forward slashes. With an `origin`, it only identifies the file. */
  readonly path: string;
  readonly text: string;
  /** What the text holds, when the writer still has it. It saves parsing and must not be changed. */
  readonly documents?: readonly unknown[];
  /** For a file that another one describes, such as an entry of cloud-init's `write_files`. */
  readonly origin?: Origin;
}

export interface Origin {
  /** The machine that gets the file, as messages name it, and the file's absolute path there. */
  readonly host: string;
  readonly path: string;
  /** Where the outer file describes it. If that is the text itself, it has lines of its own. */
  readonly at: Value;
  /** Whether its variables are filled in by design. */
  readonly isTemplate: boolean;
  /** Whether it is YAML or JSON. */
  readonly isData: boolean;
  /** The documents of a file that the tool writes by itself, which has no text. */
  readonly generated?: readonly Value[];
  /** The settings for it that the tool passes over in silence. */
  readonly ignored?: readonly IgnoredSetting[];
}

export interface IgnoredSetting {
  readonly at: Value;
  readonly message: string;
  readonly remedy: string;
}

/** The files of one cluster, which are checked together. */
export interface SourceGroup {
  /** The cluster's folder, which holds `cluster.json` if the library wrote it. */
  readonly folder: string;
  readonly files: readonly SourceFile[];
  /** The Kubernetes version, where something other than the files' documents states it. */
  readonly version?: Value;
  /** Takes what looks like a template variable as text, unless the file is a template by design. */
  readonly isLiteral?: boolean;
}

/** A line of a file, located in the outer file if there is one. */
export function lineIn({ path, origin }: SourceFile, line: number, raw?: unknown): Value {
  return origin
    ? new Value(raw, () => origin.at.locate([INTO_TEXT, line]))
    : Value.atLine(path, line, raw);
}
