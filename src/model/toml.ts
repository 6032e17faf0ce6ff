// Reads TOML well enough to look settings up. Dates and unusual numbers stay text, and
// a placeholder counts as the string that it will become.
import { Data, isData } from '../core/data';
import { memoize } from '../core/memoize';
import { lineIn, SourceFile } from './read/source';
import { Key, Value } from './read/value';

const TOKEN =
  /\s+|#.*|"""(?:\\[^]|[^\\])*?"{3,5}|'''[^]*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|<secret:[^>\s]*>|[\w+:-]+(?:(?<=\d) (?=\d\d:)[\w+:-]+)?|[^]/g;

interface Token {
  readonly text: string;
  readonly line: number;
}

class TomlError extends Error {
  constructor(public readonly line: number) {
    super();
  }
}

/** Dotted keys may name `__proto__`. */
function newTable(): Data {
  return Object.create(null) as Data;
}

class Parser {
  public readonly root = newTable();
  /** By the path of each table and key. */
  public readonly lines = new Map<string, number>();
  private readonly tokens: Token[] = [];
  private position = 0;

  constructor(source: string) {
    let line = 1;
    for (const [text] of source.matchAll(TOKEN)) {
      if (!/^[\s#]/.test(text)) {
        this.tokens.push({ text, line });
      }
      line += text.split('\n').length - 1;
    }
    this.readTables();
  }

  private get line(): number {
    return (this.tokens[this.position] ?? this.tokens.at(-1)).line;
  }

  private readTables(): void {
    let [table, path] = [this.root, [] as string[]];
    while (this.position < this.tokens.length) {
      if (!this.takes('[')) {
        this.readPair(table, path);
        continue;
      }
      const isItem = this.takes('[');
      path = this.readKey([]);
      if (isItem) {
        const list = (this.tableAt(this.root, path.slice(0, -1))[path.at(-1)!] ??= []);
        this.require(Array.isArray(list) && list.push(newTable()) > 0 && this.takes(']'));
      }
      table = this.tableAt(this.root, path);
      this.require(this.takes(']'));
    }
  }

  private readPair(table: Data, above: string[]): void {
    const path = this.readKey(above);
    const [owner, name] = [this.tableAt(table, path.slice(0, -1)), path.at(-1)!];
    this.require(!(name in owner) && this.takes('='));
    owner[name] = this.readValue([...above, ...path]);
  }

  private readKey(above: string[]): string[] {
    const [path, line] = [[] as string[], this.line];
    do {
      path.push(this.readWord());
    } while (this.takes('.'));
    this.lines.set([...above, ...path].join('\0'), line);
    return path;
  }

  private readValue(path: string[]): unknown {
    if (this.takes('[')) {
      const items: unknown[] = [];
      this.readUntil(']', () => items.push(this.readValue(path)));
      return items;
    }
    if (this.takes('{')) {
      const table = newTable();
      this.readUntil('}', () => this.readPair(table, path));
      return table;
    }
    if (/^["'<]/.test(this.tokens[this.position]?.text ?? '')) {
      return this.readWord();
    }
    const word = this.readWord() + (this.takes('.') ? `.${this.readWord()}` : '');
    this.require(/^(true$|false$|[-+]?(\d|inf$|nan$))/.test(word), -1);
    return (
      word === 'true' || (word !== 'false' && (Number.isNaN(Number(word)) ? word : Number(word)))
    );
  }

  private readUntil(end: string, readItem: () => void): void {
    while (!this.takes(end)) {
      readItem();
      this.require(this.takes(',') || this.tokens[this.position]?.text === end);
    }
  }

  /** Escapes stay as they are written, since no setting that is looked up has any. */
  private readWord(): string {
    const text = this.tokens[this.position]?.text ?? '';
    this.require(/^([\w+-]|["'<][^])/.test(text));
    this.position++;
    return text.replace(/^("""|'''|"|')([^]*)\1$/, '$2');
  }

  /** A list of tables stands for its last item. */
  private tableAt(start: Data, path: string[]): Data {
    return path.reduce((table, name) => {
      const below = (table[name] ??= newTable());
      const last: unknown = Array.isArray(below) ? below.at(-1) : below;
      this.require(isData(last));
      return last as Data;
    }, start);
  }

  private takes(text: string): boolean {
    const matches = this.tokens[this.position]?.text === text;
    this.position += matches ? 1 : 0;
    return matches;
  }

  private require(holds: boolean, offset: number = 0): void {
    if (!holds) {
      this.position += offset;
      throw new TomlError(this.line);
    }
  }
}

/** The file's root table, or the line at which it stops being TOML. */
export function readToml(file: SourceFile): Value | number {
  const { text } = file;
  const parsed = parse(text);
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
