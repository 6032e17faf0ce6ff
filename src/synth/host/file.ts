import { copy, mapStrings } from '../../core/data';
import { errorAt, ErrorContext, requireMatch } from '../../core/errors';
import { requireHostPath } from '../../core/paths';
import { normalizeLines } from '../../core/text';
import { toHostYaml } from '../../core/yaml';
import { FileEffects } from '../../model/effects';
import { requireFillable } from '../../model/fill/fill';
import { isInFolder } from '../../model/layout';
import {
  hasPlaceholder,
  malformedPlaceholderIn,
  placeholder,
  placeholderName,
  placeholdersIn,
} from '../../model/placeholder';
import { FileRecord, Fill } from '../../model/record';
import { FileFormat, formatOf } from './file-format';

/** Text, or the documents of a YAML file. */
export type Content = string | readonly object[];

/** A file as a construct declares it. */
export interface FileSpec {
  readonly path: string;
  /** A function is called at synthesis. */
  readonly content: Content | (() => Content);
  /** How the values of placeholders are quoted. By default the path or the first line says. */
  readonly format?: FileFormat;
  /** By default 0600 for a file with placeholders, otherwise 0644. */
  readonly mode?: string;
  readonly owner?: string;
  /** Besides those of the steps that read it. `{}` says that a copy is all that a change needs. */
  readonly effects?: FileEffects;
  readonly generatedScript?: boolean;
}

/** A file as it is written to `dist`. */
export interface SynthesizedFile extends FileRecord {
  readonly path: string;
  readonly text: string;
  readonly documents?: readonly object[];
}

interface Entry {
  readonly file: FileSpec;
  readonly replaces: boolean;
}

/** The files of one host. It refuses two at one path, unless one of them replaces the other. */
export class HostFiles {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly hostName: string) {}

  public get all(): FileSpec[] {
    return [...this.entries.values()].map(({ file }) => file);
  }

  public has(path: string): boolean {
    return this.entries.has(path);
  }

  public add(place: ErrorContext, file: FileSpec): void {
    const replacement = this.entries.get(file.path);
    if (replacement?.replaces) {
      this.entries.set(file.path, { ...replacement, file: inPlaceOf(file, replacement.file) });
    } else {
      this.put(place, { file, replaces: false });
    }
  }

  /** Adds a file that wins over any other at its path, added earlier or later. */
  public replace(place: ErrorContext, file: FileSpec): void {
    const replaced = this.entries.get(file.path)?.file;
    this.entries.delete(file.path);
    this.put(place, { file: inPlaceOf(replaced, file), replaces: true });
  }

  private put(place: ErrorContext, entry: Entry): void {
    const { file } = entry;
    requireHostPath(place, 'path', file.path);
    if (file.mode !== undefined) {
      requireMatch(place, 'mode', file.mode, /^0[0-7]{3}$/, 'Use octal text, such as "0644".');
    }
    if (file.owner !== undefined) {
      const remedy = 'Use "user:group", such as "root:adm".';
      requireMatch(place, 'owner', file.owner, /^[a-z_][\w-]*:[a-z_][\w-]*$/, remedy);
    }
    for (const other of this.entries.keys()) {
      if (other === file.path || isInFolder(file.path, other) || isInFolder(other, file.path)) {
        const remedy = 'Choose another path, or change that file through its options or a patch.';
        throw errorAt(place, `${file.path} clashes with ${other} on "${this.hostName}". ${remedy}`);
      }
    }
    this.entries.set(file.path, entry);
  }
}

/** Whatever read the original reads its replacement, which so keeps the original's effects. */
function inPlaceOf(original: FileSpec | undefined, file: FileSpec): FileSpec {
  return original?.effects ? { ...file, effects: { ...original.effects, ...file.effects } } : file;
}

/** An error about a placeholder names `place`. */
export function synthesizeFile(file: FileSpec, place: ErrorContext = file.path): SynthesizedFile {
  const { path, owner, effects, generatedScript } = file;
  const content = typeof file.content === 'function' ? file.content() : file.content;
  const documents = typeof content === 'string' ? undefined : copy(content);
  const text = documents ? toHostYaml(...documents) : (content as string);
  const plain = {
    path,
    mode: file.mode ?? '0644',
    owner,
    generatedScript,
    effects,
    text,
    documents,
  };
  const malformed = file.format === 'verbatim' ? undefined : malformedPlaceholderIn(text);
  if (malformed) {
    const remedy = 'Write <secret:value.NAME>, with only letters, digits, "_" and "-" in the name.';
    throw errorAt(place, `${JSON.stringify(malformed)} in ${path} cannot be filled. ${remedy}`);
  }
  if (!hasPlaceholder(text)) {
    return plain;
  }
  if (file.format === 'verbatim') {
    return { ...plain, verbatim: true };
  }
  const [inKey] = placeholdersIn(JSON.stringify(mapStrings(documents ?? [], () => '')));
  if (inKey) {
    const remedy = 'Only a value can hold a secret.';
    throw errorAt(place, `${placeholder(inKey.name)} cannot be filled: it is in a key. ${remedy}`);
  }
  // `render` reads it so, since it cannot tell the user's line ends from those of a checkout.
  const template = normalizeLines(text);
  const fill = documents ? 'yaml' : fillOf(place, file, template);
  requireFillable(place, fill, template);
  // Anyone may run the library's other scripts, but not read one that holds a secret.
  const mode = fill === 'shell' && file.mode === '0755' ? '0700' : (file.mode ?? '0600');
  return { ...plain, text: template, mode, fill };
}

function fillOf(place: ErrorContext, { path, format }: FileSpec, text: string): Fill {
  if (placeholderName(text) !== undefined) {
    return 'whole';
  }
  const chosen = format ?? formatOf(place, path, text);
  return chosen === 'yaml' || chosen === 'json' ? 'yaml-text' : (chosen as Fill);
}
