import { placeholdersIn, replacePlaceholders } from '../placeholder';
import { TOML_TEXT } from '../toml';
import { escaped, Filler, refuseBackslash, Unfillable } from './filler';

export const fillToml: Filler = (template, valueOf) =>
  template.replace(TOML_TEXT, (token) => {
    const [first] = placeholdersIn(token);
    if (!first || token.startsWith('#')) {
      return token;
    }
    if (token.startsWith('"')) {
      return replacePlaceholders(token, (found) => {
        refuseBackslash(token, found);
        return escaped(valueOf(found));
      });
    }
    if (token.startsWith("'''")) {
      throw new Unfillable(first, `TOML has no escapes between ''' and '''. Use """.`);
    }
    // Single quotes have no escapes either, so the string gets double ones.
    const text = token.startsWith("'") ? token.slice(1, -1) : token;
    return `"${escaped(replacePlaceholders(text, valueOf))}"`;
  });
