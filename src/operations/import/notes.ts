import { redact } from '../../core/redact';
import { Value } from '../../model/read/value';

type NoteKind = 'assumed' | 'not carried over' | 'changed' | 'to do' | 'error' | 'warning';

const ORDER: NoteKind[] = ['error', 'not carried over', 'assumed', 'changed', 'warning', 'to do'];

/** Whatever the user must know about an import, each as one line. */
export class Notes {
  private readonly lines = new Map<string, NoteKind>();

  public add(kind: NoteKind, text: string, at?: Value): void {
    const line = `${kind}: ${at ? `${placeOf(at)}: ` : ''}${text}`;
    this.lines.set(printable(line), kind);
  }

  /** The gravest first. */
  public all(): string[] {
    const entries = [...this.lines];
    return ORDER.flatMap((kind) => entries.filter(([, its]) => its === kind).map(([line]) => line));
  }
}

export function placeOf(at: Value): string {
  const { file, line } = at.locate();
  return `${file}:${line}${at.field && ` (${at.field})`}`;
}

/** Without secrets, and without characters that a terminal would act on. */
export function printable(text: string): string {
  return redact(text).replace(/[\p{Cc}\p{Cf}\u2028\u2029]+/gu, ' ');
}
