import { lineIn, SourceFile } from './read/source';
import { Location, Value } from './read/value';
import { UNKNOWN } from './read/variables';

export interface Flag {
  /** Without the leading dashes. */
  readonly name: string;
  /** `true` for a bare flag. `undefined` when it comes from a placeholder or a variable. */
  readonly value: string | undefined;
  readonly at: Value;
}

/** The flags that the files give to one program. */
export class FlagSet {
  /** In order, with repeats. */
  constructor(public readonly all: readonly Flag[] = []) {}

  /** The last one of that name, which is the one that counts for most flags. */
  public get(name: string): Flag | undefined {
    for (let index = this.all.length - 1; index >= 0; index--) {
      if (this.all[index].name === name) {
        return this.all[index];
      }
    }
    return undefined;
  }

  public has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  public value(name: string): string | undefined {
    return this.get(name)?.value;
  }

  /** The items of a comma-separated flag, over all of its repeats. */
  public items(name: string): { readonly item: string; readonly at: Value }[] {
    return this.all
      .filter((flag) => flag.name === name)
      .flatMap(({ value, at }) => commaList(value).map((item) => ({ item, at })));
  }
}

export function commaList(text: string | undefined): string[] {
  return (text ?? '')
    .split(',')
    .map((item) => item.trim())
    .filter((item) => item !== '');
}

/** A boolean as Go's flag parser reads it. */
export function goBoolean(text: string | undefined): boolean | undefined {
  const isTrue = /^(1|t|T|true|True|TRUE)$/.test(text ?? '');
  return isTrue || (/^(0|f|F|false|False|FALSE)$/.test(text ?? '') ? false : undefined);
}

/** kubeadm's `extraArgs`: the map of v1beta3 or the list of v1beta4, under either version. */
export function extraArgs(args: Value): FlagSet {
  const flag = (name: string, value: Value, at: Value): Flag => ({
    name,
    value: value.exists ? value.text : '',
    at,
  });
  return new FlagSet([
    ...args.entries.map((entry) => flag(String(entry.key), entry, entry)),
    ...args.items.flatMap((item) => {
      const name = item.get('name').text;
      return name ? [flag(name, item.get('value'), item)] : [];
    }),
  ]);
}

/** The flags among the words of a command line. */
export function commandFlags(words: readonly Value[]): FlagSet {
  const flags: Flag[] = [];
  words.forEach((at, index) => {
    const [, name, inline] = /^--?([^-=][^=]*)(?:=(.*))?$/s.exec(wordOf(at) ?? '') ?? [];
    if (name !== undefined) {
      const next = wordOf(words[index + 1]);
      const value = inline ?? (next === undefined || /^-|^\$(?!\()/.test(next) ? 'true' : next);
      const isKnown = !/\$[({A-Z]|<secret:/.test(value) && !value.endsWith(UNKNOWN);
      flags.push({ name, value: isKnown ? value : undefined, at });
    }
  });
  return new FlagSet(flags);
}

function wordOf(at: Value | undefined): string | undefined {
  return at?.isPlaceholder ? (at.raw as string) : at?.text;
}

/** The flags in a systemd unit or an environment file, on lines that match. */
export function flagsInLines(file: SourceFile, wanted: RegExp): Flag[] {
  let continued = false;
  return file.text.split('\n').flatMap((line, index) => {
    const counts = !/^\s*[#;]/.test(line) && (continued || wanted.test(line));
    continued = counts && line.endsWith('\\');
    const words = counts ? (line.match(/(?<=^|[\s"'=])--[\w.-]+(=\S*)?/g) ?? []) : [];
    return words.flatMap((word) => {
      const unquoted = word.replace(/["'\\]/g, '');
      const [flag] = commandFlags([lineIn(file, index + 1, unquoted)]).all;
      // Without "=", the value may be the next word, which only the program's own table could tell.
      return flag ? [{ ...flag, value: word.includes('=') ? flag.value : undefined }] : [];
    });
  });
}

/** A flag's value, or a part of it. It reads as text, as a list or as pairs, as the check asks. */
export class FlagValue extends Value {
  constructor(
    public readonly flag: Flag,
    raw: unknown = flag.value,
    key: string = '',
  ) {
    super(raw, flag.at, key);
  }

  public get items(): Value[] {
    // Go reads a list as a line of CSV.
    const items = this.string ? (this.string.match(/(?<=^|,)("[^"]*"(?=,|$)|[^,]*)/g) ?? []) : [];
    return items.map((item) => new FlagValue(this.flag, item.replace(/^"(.*)"$/, '$1')));
  }

  /** A pair that lacks its separator has a key, but does not exist. */
  public get entries(): Value[] {
    const separator = /^eviction-(hard|soft)$/.test(this.flag.name) ? '<' : '=';
    const pairs = (this.string ?? '').split(',').filter((pair) => pair !== '');
    return pairs.map((pair) => {
      const [key, ...rest] = pair.split(separator);
      return new FlagValue(
        this.flag,
        rest.length > 0 ? rest.join(separator).trim() : null,
        key.trim(),
      );
    });
  }

  public get label(): string {
    return `${this.key === '' ? '' : `${this.key} in `}--${this.flag.name}`;
  }

  public get field(): string {
    return this.flag.at.field || this.label;
  }

  public part(raw: string): FlagValue {
    return new FlagValue(this.flag, raw);
  }

  public locate(): Location {
    return this.flag.at.locate();
  }
}
