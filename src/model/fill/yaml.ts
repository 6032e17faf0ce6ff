import { isDeepStrictEqual } from 'node:util';
import { mapStrings } from '../../core/data';
import { InputError } from '../../core/errors';
import { toHostYaml } from '../../core/yaml';
import { Placeholder, placeholdersIn, replacePlaceholders } from '../placeholder';
import { parseText } from '../read/parse';
import { escaped, Filler, lineAround, Unfillable } from './filler';
import { fillString } from './text';

/** It reads back as it is only from inside double quotes. */
const PROBE = '\'"\\\n #: ';

/** Documents that the library wrote, and can write again. */
export const fillDocuments: Filler = (template, valueOf) => {
  const documents = documentsIn(template);
  if (!documents) {
    throw new InputError(
      'this file is not valid YAML. Synthesize again: files in dist are not for editing.',
    );
  }
  return toHostYaml(...mapStrings(documents, (text) => fillString(text, valueOf)));
};

/** The user's own YAML or JSON, which keeps its layout and its comments. */
export const fillYamlText: Filler = (template, valueOf) => {
  const fill = (text: (found: Placeholder) => string): string =>
    replacePlaceholders(template, (found) => {
      const [before, after] = lineAround(template, found);
      const isBare = /(^|[:-] )\s*$/.test(before) && /^(\s+#.*|\s*)$/.test(after);
      return isBare ? `"${escaped(text(found))}"` : escaped(text(found));
    });
  const wanted = documentsIn(template);
  for (const found of placeholdersIn(template)) {
    const probe = ({ name }: Placeholder): string => (name === found.name ? PROBE : 'x');
    const expected = mapStrings(wanted, (text) => replacePlaceholders(text, probe));
    if (!wanted || !isDeepStrictEqual(documentsIn(fill(probe)), expected)) {
      throw new Unfillable(
        found,
        'in the text of valid YAML or JSON, it must be a whole value or stand in double quotes. Quote it so, or give the file as documents.',
      );
    }
  }
  return fill(valueOf);
};

function documentsIn(text: string): unknown[] | undefined {
  const { documents, problems } = parseText(text);
  return problems.some(({ kind }) => kind !== 'form') ? undefined : documents.map(({ raw }) => raw);
}
