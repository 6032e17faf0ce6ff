// Reads TOML well enough to look settings up, each with its line. Dates and unusual numbers stay
// text, and a placeholder counts as the string that it will become.
import { Data, isData } from '../core/data';
import { memoize } from '../core/memoize';
import { lineIn, SourceFile } from './read/source';
import { Key, Value } from './read/value';

/** A comment, one of the four kinds of string, or a placeholder outside of any. */
export const TOML_TEXT =
  /#.*|"""(?:\\[^]|[^\\])*?"{3,5}|'''[^]*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|<secret:[^>\s]*>/g;
/** A key or a value without quotes. A space may stand between a date and its time. */
const BARE_WORD = /[\w+:-]+(?:(?<=\d) (?=\d\d:)[\w+:-]+)?/;
const TOKEN = new RegExp(`\\s+|${TOML_TEXT.source}|${BARE_WORD.source}|[^]`, 'g');

class TomlError extends Error {
  constructor(public readonly line: number) {
    super();
  }
}

/** Without a prototype, since a key may be `__proto__`. */
const newTable = (): Data => Object.create(null) as Data;

class Parser {
  public readonly root = newTable();
  /** By the path of each table and key. */
  public readonly lines = new Map<string, number>();
  private readonly tokens: { text: string; line: number }[] = [];
  private position = 0;

  constructor(source: string) {
    let line = 1;
    for (const [text] of source.matchAll(TOKEN)) {
      if (!/^[\s#]/.test(text)) {
        this.tokens.push({ text, line });
      }
      line += text.split('\n').length - 1;
    }
    let [table, path] = [this.root, [] as string[]];
    while (this.next !== '') {
      if (this.take('[')) {
        [table, path] = this.readHeader();
      } else {
        this.readPair(table, path);
      }
    }
  }

  private get next(): string {
    return this.tokens[this.position]?.text ?? '';
  }

  private get line(): number {
    return (this.tokens[this.position] ?? this.tokens.at(-1)).line;
  }

  /** The rest of `[table]`, or of `[[list]]`, which adds a table to that list. */
  private readHeader(): [table: Data, path: string[]] {
    const isList = this.take('[');
    const path = this.readKey([]);
    if (isList) {
      const list = (this.tableAt(this.root, path.slice(0, -1))[path.at(-1)!] ??= []);
      this.expect(Array.isArray(list));
      list.push(newTable());
    }
    const table = this.tableAt(this.root, path);
    this.expect(this.take(']') && (!isList || this.take(']')));
    return [table, path];
  }

  private readPair(table: Data, above: string[]): void {
    const path = this.readKey(above);
    const [owner, name] = [this.tableAt(table, path.slice(0, -1)), path.at(-1)!];
    this.expect(!(name in owner) && this.take('='));
    owner[name] = this.readValue([...above, ...path]);
  }

  private readKey(above: string[]): string[] {
    const [path, line] = [[] as string[], this.line];
    do {
      path.push(this.readWord());
    } while (this.take('.'));
    this.lines.set([...above, ...path].join('\0'), line);
    return path;
  }

  private readValue(path: string[]): unknown {
    if (this.take('[')) {
      const items: unknown[] = [];
      this.readUntil(']', () => items.push(this.readValue(path)));
      return items;
    }
    if (this.take('{')) {
      const table = newTable();
      this.readUntil('}', () => this.readPair(table, path));
      return table;
    }
    if (/^["'<]/.test(this.next)) {
      return this.readWord();
    }
    if (/^(true|false)$/.test(this.next)) {
      return this.readWord() === 'true';
    }
    this.expect(/^[-+]?(\d|inf$|nan$)/.test(this.next));
    const word = this.readWord() + (this.take('.') ? `.${this.readWord()}` : '');
    return Number.isNaN(Number(word)) ? word : Number(word);
  }

  private readUntil(end: string, readItem: () => void): void {
    while (!this.take(end)) {
      readItem();
      this.expect(this.take(',') || this.next === end);
    }
  }

  /** Escapes stay as they are written, since no setting that is looked up has any. */
  private readWord(): string {
    this.expect(/^([\w+-]|["'<][^])/.test(this.next));
    return this.tokens[this.position++].text.replace(/^("""|'''|"|')([^]*)\1$/, '$2');
  }

  /** A list of tables stands for its last item. */
  private tableAt(start: Data, path: string[]): Data {
    return path.reduce((table, name) => {
      const below = (table[name] ??= newTable());
      const last: unknown = Array.isArray(below) ? below.at(-1) : below;
      this.expect(isData(last));
      return last;
    }, start);
  }

  private take(text: string): boolean {
    const matches = this.next === text;
    this.position += matches ? 1 : 0;
    return matches;
  }

  private expect(holds: boolean): asserts holds {
    if (!holds) {
      throw new TomlError(this.line);
    }
  }
}

/** The file's root table, or the line at which it stops being TOML. */
export function readToml(file: SourceFile): Value | number {
  const parsed = parse(file.text);
  if (typeof parsed === 'number') {
    return parsed;
  }
  const lineOf = (path: readonly Key[]): number =>
    parsed.lines.get(path.join('\0')) ?? (path.length > 0 ? lineOf(path.slice(0, -1)) : 1);
  return new Value(parsed.root, (path) => lineIn(file, lineOf(path)).locate());
}

// The clusters of a fleet hold the same few files.
const parse = memoize((text: string): Parser | number => {
  try {
    return new Parser(text);
  } catch (error) {
    if (error instanceof TomlError) {
      return error.line;
    }
    throw error;
  }
}, String);
