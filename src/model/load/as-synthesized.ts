// Git, editors and formatters change files after synthesis. `cluster.json` has the checksum of every
// text that was written, so such a change is undone only where the result has one of those.
import { loadAll } from 'js-yaml';
import { memoize } from '../../core/memoize';
import { normalizeLines } from '../../core/text';
import { toHostYaml, toYaml } from '../../core/yaml';
import { stepChecksum } from '../effects';

const BYTE_ORDER_MARK = '\ufeff';

export const checksumOf = memoize(stepChecksum, String);

/** Whether it has a carriage return or a byte order mark of its own, which git may change. */
export function isFragile(text: string): boolean {
  return normalizeLines(text) !== text;
}

/** The text that synthesis wrote, if this one is only another form of it. */
export function asSynthesized(
  text: string,
  isHostFile: boolean,
  wasWritten: (text: string) => boolean,
): string | undefined {
  for (const form of formsOf(text, isHostFile)) {
    if (wasWritten(form)) {
      return form;
    }
  }
  return undefined;
}

function* formsOf(text: string, isHostFile: boolean): Iterable<string> {
  yield text;
  const plain = normalizeLines(text);
  const ends = [plain, plain.replace(/\n$/, ''), `${plain}\n`];
  const lines = [...ends, ...ends.map((each) => each.replaceAll('\n', '\r\n'))];
  yield* [...lines, ...lines.map((each) => BYTE_ORDER_MARK + each)];
  let documents: unknown[];
  try {
    documents = loadAll(plain).filter((document) => document !== null);
  } catch {
    return;
  }
  if (isHostFile) {
    yield toHostYaml(...documents);
  }
  yield toYaml(...documents);
}
