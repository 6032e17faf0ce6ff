import { constructFromEvents, EVENT_ID, parseEvents, YAMLException } from 'js-yaml';
import { normalizeLines } from '../../core/text';
import { GO_SCHEMA } from './go-schema';
import { AliasBudget, LIMITS, TOO_DEEP, TOO_LARGE, TOO_MANY_ALIASES } from './limits';
import { LineIndex } from './lines';
import { Key } from './value';

/** `form` is readable, but not by kubeadm. */
export type ProblemKind = 'syntax' | 'limit' | 'duplicate-key' | 'form';

export function losesDocuments({ kind }: { readonly kind: ProblemKind }): boolean {
  return kind === 'syntax' || kind === 'limit';
}

export interface TextProblem {
  readonly kind: ProblemKind;
  readonly line: number;
  /** It never quotes the file, which may hold secrets. */
  readonly message: string;
  readonly remedy: string;
}

interface ParsedDocument {
  readonly raw: unknown;
  lineOf(path: readonly Key[]): number;
}

export interface ParsedText {
  /** Without the empty ones. */
  readonly documents: ParsedDocument[];
  readonly problems: TextProblem[];
}

/** The text from one `---` line up to the next. */
interface Section {
  readonly text: string;
  readonly line: number;
}

/** A line that is not blank, a comment, a directive or a bare document marker. */
const CONTENT_LINE = /^(?!---[ \t]*(#|$)|\.\.\.[ \t]*$|%)[ \t]*[^\s#]/m;
const SPLIT_IT = 'Split the file, or write the repeated parts out.';

/** Reads YAML or JSON. It never throws, and a broken document does not hide the others. */
export function parseText(text: string): ParsedText {
  const parsed: ParsedText = { documents: [], problems: [] };
  if (text.length > LIMITS.bytes) {
    parsed.problems.push({ kind: 'limit', line: 1, message: TOO_LARGE, remedy: SPLIT_IT });
    return parsed;
  }
  const budget = new AliasBudget();
  for (const section of sectionsOf(normalizeLines(text))) {
    if (CONTENT_LINE.test(section.text)) {
      parseSection(section, budget, parsed);
    } else if (!/^(---.*\n?)?$/.test(section.text)) {
      parsed.problems.push(emptySection(section));
    }
    if (parsed.problems.at(-1)?.kind === 'limit') {
      break;
    }
  }
  return parsed;
}

/** kubeadm, too, cuts at these lines before it parses anything. */
function sectionsOf(text: string): Section[] {
  let line = 1;
  return text.split(/(?<=\n)(?=---(?:\s|$))/).map((part) => {
    const section = { text: part, line };
    for (let at = part.indexOf('\n'); at !== -1; at = part.indexOf('\n', at + 1)) {
      line++;
    }
    return section;
  });
}

function emptySection({ text, line }: Section): TextProblem {
  const content = /^%/m.test(text)
    ? 'a directive'
    : text.includes('#')
      ? 'comments'
      : 'blank lines';
  return text.startsWith('---')
    ? {
        kind: 'form',
        line,
        message: `kubeadm refuses a document that holds only ${content}, since it has no kind.`,
        remedy: 'Remove this "---" line.',
      }
    : {
        kind: 'form',
        line,
        message: `kubeadm refuses ${content} before the first "---": it reads a document without a kind there.`,
        remedy: 'Remove the first "---" line, or what stands above it.',
      };
}

function parseSection(section: Section, budget: AliasBudget, into: ParsedText): void {
  const { text, line } = section;
  const add = (kind: ProblemKind, message: string, remedy: string, offset: number = 0): void => {
    into.problems.push({ kind, line: line + offset, message, remedy });
  };
  try {
    const events = parseEvents(text, { maxDepth: LIMITS.depth });
    const options = { source: text, schema: GO_SCHEMA, maxTotalMergeKeys: LIMITS.aliasedValues };
    let values: unknown[];
    try {
      values = constructFromEvents(events, options);
    } catch (error) {
      // With `json` a repeated key passes, so any other error is thrown again.
      values = constructFromEvents(events, { ...options, json: true });
      const message = 'This key is given twice in one mapping, so one of its values is lost.';
      add('duplicate-key', message, 'Merge the two.', (error as YAMLException).mark?.line);
    }
    const hasAliases = events.some(({ type }) => type === EVENT_ID.ALIAS);
    const broken = hasAliases && budget.spend(values, events.length);
    if (broken) {
      return add('limit', broken, SPLIT_IT);
    }

    let index: LineIndex | undefined;
    const documents = values.flatMap((raw, position) => {
      const lineOf = (path: readonly Key[]): number =>
        line + (index ??= new LineIndex(text)).lineOf(position, path);
      return raw === null || raw === undefined ? [] : [{ raw, lineOf }];
    });
    documents.forEach((document) => into.documents.push(document));
    if (documents.length > 1) {
      const message = 'kubeadm splits a file only at "---", so it ignores what follows "...".';
      add('form', message, 'Put a "---" line before this one.', documents[1].lineOf([]) - line);
    }
    if (/^---[ \t]+[^\s#]/.test(text)) {
      add('form', 'kubeadm refuses content on a "---" line.', 'Move it to the next line.');
    }
  } catch (error) {
    const { reason = '', mark } = error as YAMLException;
    if (/exceeded max/.test(reason)) {
      add('limit', reason.includes('Depth') ? TOO_DEEP : TOO_MANY_ALIASES, SPLIT_IT, mark?.line);
    } else {
      const why = reason.replace(/ ["!].*/s, '');
      add('syntax', `This is not valid YAML: ${why}.`, syntaxRemedy(text), mark?.line);
    }
  }
}

function syntaxRemedy(text: string): string {
  const causes: [RegExp, string][] = [
    [/^<{7} /m, 'Resolve the merge conflict.'],
    [/\{\{|\{%/, 'This looks like a template: render it, then check the result.'],
    [/^ *\t/m, 'Indent with spaces, not tabs.'],
    [/\u00a0/, 'Use plain spaces: this file has non-breaking ones, as text from a web page does.'],
    [/^```/m, 'Remove the Markdown fences around it.'],
  ];
  const found = causes.find(([pattern]) => pattern.test(text));
  return found?.[1] ?? 'Correct the indentation or quoting at or just above this line.';
}
