import { getOrAdd } from '../../core/collections';
import { memoize } from '../../core/memoize';
import { encodingProblems, InspectedFile } from './file-form';
import { mentionsConfig } from './kinds';
import { INTO_TEXT } from './lines';
import { ParsedText, parseText, ProblemKind } from './parse';
import { lineIn, SourceFile } from './source';
import { Document, Key, Location, Value } from './value';
import { markVariables } from './variables';

/** Something wrong with a file's text, whatever its documents say. */
export interface Problem {
  readonly kind: ProblemKind;
  readonly at: Value;
  readonly message: string;
  readonly remedy: string;
}

export interface ReadFile {
  readonly source: SourceFile;
  /** In order. A List gives its items; a ConfigMap gives itself and the configurations in it. */
  readonly documents: Document[];
  readonly problems: Problem[];
}

const alreadyRead = new WeakMap<SourceFile, ReadFile>();

/** The one reader. It never throws, and parses a file at most once. */
export function readFile(source: InspectedFile): ReadFile {
  return getOrAdd(alreadyRead, source, () => {
    if (source.origin?.generated) {
      return fromValues(source, source.origin.generated);
    }
    return source.documents ? fromWriter(source, source.documents) : fromText(source);
  });
}

/** The same file, with the template variables marked in some of its documents. */
export function withVariables(
  source: SourceFile,
  isWanted: (document: Document) => boolean,
): SourceFile {
  const { documents, problems } = readFile(source);
  const mark = (old: Document): Document =>
    new Document(markVariables(old.raw), (path) => old.locate(path), old.file, old.container);
  const marked = { ...source };
  alreadyRead.set(marked, {
    source: marked,
    documents: documents.map((document) => (isWanted(document) ? mark(document) : document)),
    problems,
  });
  return marked;
}

// The clusters of a fleet hold the same few configs.
const parseEmbedded = memoize(parseText, String);

/** The documents in a text value, such as a key of a ConfigMap, located in the outer file. */
export function readEmbedded(text: Value, container: Document): ReadFile {
  const source = { path: container.file, text: text.string ?? '' };
  const locate = (line: number): Location => text.locate([INTO_TEXT, line]);
  const { documents, problems } = parseEmbedded(source.text);
  return {
    source,
    documents: documents.map(
      ({ raw, lineOf }) =>
        new Document(raw, (path) => locate(lineOf(path)), container.file, container),
    ),
    problems: problems
      .filter(({ kind }) => kind !== 'form')
      .map((problem) => ({ ...problem, at: new Value(undefined, () => locate(problem.line)) })),
  };
}

function fromValues(source: SourceFile, values: readonly Value[]): ReadFile {
  const documents = values.map(
    (value) => new Document(value.raw, (path) => value.locate(path), source.path),
  );
  return { source, documents, problems: [] };
}

function fromWriter(source: SourceFile, documents: readonly unknown[]): ReadFile {
  const file: ReadFile = { source, documents: [], problems: [] };
  let parsed: ParsedText | undefined;
  documents.forEach((raw, index) => {
    const lineOf = (path: readonly Key[]): number =>
      (parsed ??= parseText(source.text)).documents[index]?.lineOf(path) ?? 1;
    addRoot(file, raw, lineOf);
  });
  return file;
}

function fromText(source: InspectedFile): ReadFile {
  const { documents, problems } = parseText(source.text);
  const file: ReadFile = {
    source,
    documents: [],
    problems: [...encodingProblems(source), ...problems].map((problem) => ({
      ...problem,
      at: lineIn(source, problem.line),
    })),
  };
  documents.forEach(({ raw, lineOf }) => addRoot(file, raw, lineOf));
  return file;
}

function addRoot(file: ReadFile, raw: unknown, lineOf: (path: readonly Key[]) => number): void {
  const { source } = file;
  add(file, new Document(raw, (keys) => lineIn(source, lineOf(keys)).locate(), source.path));
}

function add(file: ReadFile, document: Document): void {
  const list = document.kind.endsWith('List') ? document.get('items') : document;
  // A JSON patch is a list too, but its items have no kind.
  if (Array.isArray(list.raw) && list.items.every((item) => item.get('kind').exists)) {
    for (const item of list.items) {
      add(file, new Document(item.raw, (path) => item.locate(path), document.file, document));
    }
    return;
  }
  file.documents.push(document);
  for (const text of document.kind === 'ConfigMap' ? document.get('data').entries : []) {
    if (holdsConfig(text.string ?? '')) {
      const embedded = readEmbedded(text, document);
      // Old clusters keep a ClusterStatus there, which nobody writes by hand.
      const configs = embedded.documents.filter(({ kind }) => kind !== 'ClusterStatus');
      configs.forEach((config) => file.documents.push(config));
      embedded.problems.forEach((problem) => file.problems.push(problem));
    }
  }
}

/** A script or a template that merely contains a configuration does not count. */
export function holdsConfig(text: string): boolean {
  const isDocument = /^(apiVersion|kind):/m.test(text) || /^\s*\{\s*"/.test(text);
  return isDocument && mentionsConfig(text) && !/^#!|<<-?\s?['"]?[A-Z]|\{\{/.test(text);
}

/** The documents of a YAML or JSON file. None unless all of it can be read. */
export function documentsOf(file: SourceFile | undefined): Document[] {
  if (!file || !/\.(ya?ml|json)$/.test(file.path)) {
    return [];
  }
  const { documents, problems } = readFile(file);
  return problems.every(({ kind }) => kind === 'form') ? documents : [];
}
