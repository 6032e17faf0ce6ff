import { Placeholder } from '../placeholder';

/** Puts values into the text of one format, so that whatever reads it gets each back as it is. */
export type Filler = (template: string, valueOf: (found: Placeholder) => string) => string;

/** The format cannot hold a placeholder where it stands, or cannot hold its value. */
export class Unfillable extends Error {
  /** `reason` continues "cannot be filled:", and ends with the remedy. It never shows a value. */
  constructor(
    public readonly found: Placeholder,
    reason: string,
  ) {
    super(reason);
  }
}

/** What stands before and after a placeholder on its line. */
export function lineAround(text: string, { start, end }: Placeholder): [string, string] {
  const lineEnd = text.indexOf('\n', end);
  return [
    text.slice(text.lastIndexOf('\n', start) + 1, start),
    text.slice(end, lineEnd < 0 ? undefined : lineEnd),
  ];
}

/** The inside of a string in double quotes, as JSON, YAML and TOML all read it. */
export function escaped(value: string): string {
  return JSON.stringify(value)
    .slice(1, -1)
    .replace(
      /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

/** A backslash before a placeholder would act on the first character of its value. */
export function refuseBackslash(text: string, found: Placeholder): void {
  const [before] = lineAround(text, found);
  if (/(?<!\\)(\\\\)*\\$/.test(before)) {
    throw new Unfillable(found, 'a backslash stands before it. Remove or double the backslash.');
  }
}
