import { Rule } from '../rule';
import { appliedTexts } from './applied-files';

const PLACEHOLDER_LINE = /^(?:[ \t]*(?:- )?[\w.-]+:[ \t]+)?["']?<secret:[\w.-]+>["']?$/m;

export const PLACEHOLDER_IN_MANIFEST: Rule = {
  id: 'placeholder-in-manifest',
  severity: 'error',
  breaks:
    "A manifest or a chart's values hold a secret's placeholder. Only host files are filled in, so the placeholder itself would be applied, over the real Secret.",
  fix: 'Refer to a Secret by name instead.',
  check(cluster, report) {
    for (const at of appliedTexts(cluster, /<secret:|PHNlY3JldD/)) {
      const text = at.raw as string;
      // A Secret's data is in base64.
      if (
        PLACEHOLDER_LINE.test(text) ||
        PLACEHOLDER_LINE.test(Buffer.from(text, 'base64').toString())
      ) {
        report(at, `${at.field} holds a placeholder, which nothing fills in here.`);
      }
    }
  },
};
