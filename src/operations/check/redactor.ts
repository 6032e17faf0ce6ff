import { getOrAdd } from '../../core/collections';
import { Finding } from '../../core/finding';
import { isSecretName, redactorOf, redactSource } from '../../core/redact';
import { normalizeLines } from '../../core/text';
import { readFile } from '../../model/read/file';
import { SourceFile } from '../../model/read/source';
import { Value } from '../../model/read/value';

const LONGEST_LINE = 160;

interface Prepared {
  readonly lines: string[];
  /** In a message, a short secret would match innocent words. */
  readonly inMessage: (text: string) => string;
  readonly inLine: (text: string) => string;
}

/** Hides secrets in what `check` prints. It looks at a file only once that has a finding. */
export class Redactor {
  private readonly prepared = new Map<string, Prepared>();
  private readonly files: Map<string, SourceFile>;

  constructor(files: readonly SourceFile[]) {
    this.files = new Map(files.map((file) => [file.path, file]));
  }

  public finding<T extends Finding>(finding: T): T {
    const hide = this.prepare(finding.file).inMessage;
    const { message, remedy, field } = finding;
    return { ...finding, message: hide(message), remedy: hide(remedy), field: hide(field) };
  }

  /** The line of a finding, or `undefined` when it is blank. */
  public line({ file, line }: Finding): string | undefined {
    const { lines, inLine } = this.prepare(file);
    // More than is shown is masked, so that a secret at the cut is still recognized.
    const start = (lines[line - 1] ?? '').slice(0, 64 * LONGEST_LINE);
    const masked = redactSource(inLine(start)).trimEnd();
    return masked.length > LONGEST_LINE
      ? `${masked.slice(0, LONGEST_LINE)}...`
      : masked || undefined;
  }

  private prepare(path: string): Prepared {
    return getOrAdd(this.prepared, path, () => {
      const source = this.files.get(path) ?? { path, text: '' };
      const secrets = readFile(source)
        .documents.flatMap((document) =>
          document.leaves.filter((leaf) => isSecret(leaf, document.kind === 'Secret')),
        )
        .flatMap(({ text }) => text?.split('\n').map((part) => part.trim()) ?? []);
      return {
        lines: normalizeLines(source.text).split('\n'),
        inMessage: redactorOf(secrets.filter(({ length }) => length >= 8)),
        inLine: redactorOf(secrets.filter(({ length }) => length >= 4)),
      };
    });
  }
}

function isSecret(leaf: Value, inSecret: boolean): boolean {
  const { key, parent } = leaf;
  const name =
    key === 'value' ? parent?.get('name').string : typeof key === 'number' ? parent?.key : key;
  const isData = inSecret && (parent?.key === 'data' || parent?.key === 'stringData');
  return isData || (leaf.boolean === undefined && (key === 'secret' || isSecretName(`${name}`)));
}
