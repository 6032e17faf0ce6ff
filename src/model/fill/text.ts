import { placeholderName, replacePlaceholders } from '../placeholder';
import { Filler, lineAround, Unfillable } from './filler';

/** A whole file, or one string of a document. A line end after a lone placeholder is not kept. */
export const fillString: Filler = (template, valueOf) =>
  replacePlaceholders(placeholderName(template) ? template.trimEnd() : template, valueOf);

/** Text of no known format. Most go by lines, so a value may add some only where it stands alone. */
export const fillText: Filler = (template, valueOf) =>
  replacePlaceholders(template, (found) => {
    const value = valueOf(found);
    if (/[\n\r]/.test(value) && lineAround(template, found).join('').trim() !== '') {
      throw new Unfillable(
        found,
        'its value has a line break, and plain text has no way to quote one. Write the value on one line, or give the placeholder a line of its own.',
      );
    }
    return value;
  });
