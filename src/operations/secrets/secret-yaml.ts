import { isDeepStrictEqual } from 'node:util';
import {
  constructFromEvents,
  FAILSAFE_SCHEMA,
  nullCoreTag,
  parseEvents,
  YAMLException,
} from 'js-yaml';
import { Data, isData } from '../../core/data';
import { errorAt } from '../../core/errors';
import { decodeText } from '../../core/text';
import { toYaml } from '../../core/yaml';

/** Every scalar stays the text that was typed: 007, 1e3 and no are not numbers or booleans. */
const AS_TYPED = FAILSAFE_SCHEMA.withTags(nullCoreTag);

export function decodeSecrets(place: string, bytes: Buffer): string {
  try {
    return decodeText(bytes, { fatal: true });
  } catch {
    throw errorAt(place, 'this is not UTF-8 text. Decrypt it, or save it as UTF-8.');
  }
}

/** The documents that hold anything. An error gives a line number and none of the text. */
export function parseSecretYaml(place: string, source: string): unknown[] {
  try {
    const events = parseEvents(source, {});
    for (const event of events) {
      // Unquoted, a password such as "&x y" or "! y" would silently lose its beginning.
      const at = Math.max(
        'anchorStart' in event ? event.anchorStart : -1,
        'tagStart' in event ? event.tagStart : -1,
      );
      if (at >= 0) {
        YAMLException.throwAt(source, at, 'anchor, alias or tag');
      }
    }
    const documents = constructFromEvents(events, { source, schema: AS_TYPED });
    return documents.filter((document) => document !== null);
  } catch (error) {
    // The parser's message and even its reason quote the input.
    const { mark, reason } = error as YAMLException;
    const problem = reason?.startsWith('duplicated mapping key')
      ? 'this key is there twice. Remove one.'
      : `this is not plain YAML. Check the indentation, and put a value that has punctuation in 'single quotes'.`;
    throw errorAt(mark ? `${place}:${mark.line + 1}` : place, problem);
  }
}

/** Sets one value, at the top level or below it, and keeps the other lines as they are. */
export function withValue(source: string, path: readonly string[], value: unknown): string {
  const [before] = parseSecretYaml('', source);
  const rewritten = toYaml(replaced(before, path, value));
  const edited = editLines(source.replace(/\n?$/, '\n').split('\n'), path, value).join('\n');
  try {
    if (isDeepStrictEqual(parseSecretYaml('', edited), parseSecretYaml('', rewritten))) {
      return edited;
    }
  } catch {
    // Lines cannot be edited in a layout such as JSON.
  }
  return rewritten;
}

function replaced(data: unknown, [key, ...rest]: readonly string[], value: unknown): Data {
  const mapping = isData(data) ? data : {};
  return { ...mapping, [key]: rest.length > 0 ? replaced(mapping[key], rest, value) : value };
}

/** `lines` are those of one block mapping. */
function editLines(lines: string[], path: readonly string[], value: unknown): string[] {
  const [key, ...rest] = path;
  const isContent = (line: string): boolean => !/^\s*(#|$)|^(---|\.\.\.)(\s|$)/.test(line);
  const depthOf = (line: string): number => line.search(/\S/);
  const indent = ' '.repeat(Math.max(depthOf(lines.find(isContent) ?? ''), 0));
  const afterContent = (end: number): number =>
    lines.slice(0, end).map(isContent).lastIndexOf(true) + 1;
  const entry = toYaml(replaced({}, path, value))
    .trimEnd()
    .split('\n')
    .map((line) => indent + line);

  const spellings = [key, `"${key}"`, `'${key}'`].map((name) => `${indent}${name}:`);
  const start = lines.findIndex((line) => spellings.some((name) => line.startsWith(name)));
  if (start < 0) {
    const end = afterContent(lines.length);
    return [...lines.slice(0, end), ...entry, ...lines.slice(end)];
  }
  const next = lines.findIndex(
    (line, index) => index > start && isContent(line) && depthOf(line) <= indent.length,
  );
  const end = afterContent(next < 0 ? lines.length : next);
  const [head, ...body] = lines.slice(start, end);
  const comment = /\s+#.*/.exec(head)?.[0] ?? '';
  const changed =
    rest.length > 0 && body.length > 0
      ? [head, ...editLines(body, rest, value)]
      : [entry[0] + comment, ...entry.slice(1)];
  return [...lines.slice(0, start), ...changed, ...lines.slice(end)];
}
