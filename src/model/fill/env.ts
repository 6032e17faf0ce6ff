// An environment file is read by systemd's EnvironmentFile= or by a shell, so values are quoted in
// the ways on which the two agree.
import { Placeholder, placeholdersIn, replacePlaceholders } from '../placeholder';
import { Filler, refuseBackslash, Unfillable } from './filler';

/** A comment, an assignment with a quoted value, which may span lines, or any other line. */
const ENTRY =
  /^[ \t]*[#;].*|^([ \t]*(?:export[ \t]+)?\w+=)("(?:\\[^]|[^"\\])*"|'[^']*'|.*?)[ \t]*$|^.+/gm;
const NEEDS_NO_QUOTES = /^[\w@%+=:,./-]*$/;
/** No variable holds a NUL, and systemd drops one that has any of the others. */
const NOT_IN_ENVIRONMENT = /[\0\p{Noncharacter_Code_Point}]/u;

export const fillEnv: Filler = (template, valueOf) => {
  const checked = (found: Placeholder): string => {
    if (NOT_IN_ENVIRONMENT.test(valueOf(found))) {
      throw new Unfillable(
        found,
        'its value has a NUL or a Unicode noncharacter, which no environment can hold. Give it in base64.',
      );
    }
    return valueOf(found);
  };
  return template.replace(ENTRY, (entry, name?: string, value = '') => {
    const [first] = placeholdersIn(entry);
    if (!first || /^\s*[#;]/.test(entry)) {
      return entry;
    }
    const filled = name && filledValue(value, checked);
    if (filled === undefined) {
      throw new Unfillable(
        first,
        'its line is not of the form NAME=value, NAME="value" or NAME=\'value\'. Put one pair of double quotes around the whole value, and a comment on a line of its own.',
      );
    }
    return name + filled;
  });
};

function filledValue(value: string, valueOf: (found: Placeholder) => string): string | undefined {
  const inDoubleQuotes = (found: Placeholder): string => {
    refuseBackslash(value, found);
    return valueOf(found).replace(/["$\\`]/g, '\\$&');
  };
  if (/^"(\\[^]|[^"\\])*"$/.test(value)) {
    return replacePlaceholders(value, inDoubleQuotes);
  }
  if (/^'[^']*'$/.test(value)) {
    return replacePlaceholders(value, (found) => valueOf(found).replaceAll("'", `'"'"'`));
  }
  // systemd and a shell disagree about these in a value that has no quotes around it.
  if (/["'\\]|\s#|^\s/.test(value)) {
    return undefined;
  }
  const bare = replacePlaceholders(value, valueOf);
  return NEEDS_NO_QUOTES.test(bare) ? bare : `"${replacePlaceholders(value, inDoubleQuotes)}"`;
}
