import { parseSecretRef, placeholdersIn } from '../../model/placeholder';
import { Rule } from '../rule';
import { appliedTexts } from './applied-files';

const PLACEHOLDER_LINE = /^(?:[ \t]*(?:- )?[\w.-]+(?::[ \t]+|=))?["']?<secret:[\w.-]+>["']?$/m;
/** How a placeholder begins: as text, and in base64 at each of the three offsets. */
const HINT = /<secret:|PHNlY3JldD|xzZWNyZXQ6|8c2VjcmV0O/;

/** Prose may mention the syntax, so inside longer text only a name that `render` knows counts. */
function holdsPlaceholder(text: string): boolean {
  return (
    PLACEHOLDER_LINE.test(text) || placeholdersIn(text).some(({ name }) => parseSecretRef(name))
  );
}

export const PLACEHOLDER_IN_MANIFEST: Rule = {
  id: 'placeholder-in-manifest',
  severity: 'error',
  breaks:
    "A manifest or Helm values contain a secret's placeholder. Only host files are rendered, so the placeholder itself would overwrite the real Secret.",
  fix: 'Refer to a Secret by name instead.',
  check(cluster, report) {
    for (const at of appliedTexts(cluster, HINT)) {
      const text = at.raw as string;
      // A Secret's data is in base64.
      if (holdsPlaceholder(text) || holdsPlaceholder(Buffer.from(text, 'base64').toString())) {
        report(at, `${at.field} holds a placeholder, which nothing fills in here.`);
      }
    }
  },
};
