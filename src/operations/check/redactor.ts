import { Finding } from '../../core/finding';
import { isSecretName, MASK, redactSource } from '../../core/redact';
import { normalizeLines } from '../../core/text';
import { readFile } from '../../model/read/file';
import { SourceFile } from '../../model/read/source';
import { Value } from '../../model/read/value';
const LONGEST_LINE = 160;
const ASSIGNMENT =
  /(?<![\w.<-])([\w.-]+)(["']?(?:: +|:(?=")|=))("[^"]*"?|'[^']*'?|[^\s,{}[\]|>]+)/g;

interface Prepared {
  readonly lines: string[];
  /** The longest first, so that no part of one is left. */
  readonly secrets: string[];
}

/** Hides secrets in what `check` prints. It looks at a file only once that has a finding. */
export class Redactor {
  private readonly prepared = new Map<string, Prepared>();
  private byPath?: Map<string, SourceFile>;

  constructor(private readonly files: readonly SourceFile[]) {}

  public finding<T extends Finding>(finding: T): T {
    const hide = (text: string): string => redactSource(this.hideKnown(finding.file, text, 8));
    const { message, remedy, field } = finding;
    return { ...finding, message: hide(message), remedy: hide(remedy), field: hide(field) };
  }

  /** The line of a finding, or `undefined` when it is blank. */
  public line({ file, line }: Finding): string | undefined {
    const text = this.prepare(file).lines[line - 1] ?? '';
    // More than is shown is masked, so that a secret at the cut is still recognized.
    const start = this.hideKnown(file, text.slice(0, 64 * LONGEST_LINE), 4);
    const masked = redactSource(hideAssignments(start)).trimEnd();
    return masked.length > LONGEST_LINE
      ? `${masked.slice(0, LONGEST_LINE)}...`
      : masked || undefined;
  }

  private hideKnown(file: string, text: string, shortest: number): string {
    return this.prepare(file)
      .secrets.filter((secret) => secret.length >= shortest)
      .reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  }

  private prepare(path: string): Prepared {
    let prepared = this.prepared.get(path);
    if (!prepared) {
      this.byPath ??= new Map(this.files.map((file) => [file.path, file]));
      const source = this.byPath.get(path) ?? { path, text: '' };
      const secrets = readFile(source)
        .documents.flatMap((document) =>
          document.leaves.filter((leaf) => isSecret(leaf, document.kind === 'Secret')),
        )
        .flatMap(({ text }) => text?.split('\n').map((part) => part.trim()) ?? []);
      prepared = {
        lines: normalizeLines(source.text).split('\n'),
        secrets: [...new Set(secrets)].sort((a, b) => b.length - a.length),
      };
      this.prepared.set(path, prepared);
    }
    return prepared;
  }
}

function isSecret(leaf: Value, inSecret: boolean): boolean {
  const { key, parent } = leaf;
  const name =
    key === 'value' ? parent?.get('name').string : typeof key === 'number' ? parent?.key : key;
  const isData = inSecret && (parent?.key === 'data' || parent?.key === 'stringData');
  return isData || (leaf.boolean === undefined && (key === 'secret' || isSecretName(`${name}`)));
}

/** For lines that did not parse, and for flags inside a longer value. */
function hideAssignments(line: string): string {
  return line.replace(ASSIGNMENT, (whole, name: string, sign: string, value: string) => {
    if (value.includes('<secret:')) {
      return whole;
    }
    const isHidden = name === 'secret' || isSecretName(name);
    return `${name}${sign}${isHidden ? MASK : hideAssignments(value.slice(0, 4 * LONGEST_LINE))}`;
  });
}
