import { isSecretName, MASK, redactSource } from '../../../core/redact';
import { placeholderName } from '../../../model/placeholder';
import { Change } from '../cluster-plan';

/** A plan is posted in pull requests, so it hides a secret that someone wrote into the description. */
export function masked(change: Change): Change {
  const { subject, field = '', before, after, lines } = change;
  const name = /([\w-]*)\]?$/.exec(field)?.[1] ?? '';
  const isSecret =
    isSecretName(name) || (/(^| )Secret /.test(subject) && /^(stringD|d)ata\b/.test(field));
  const hide = (text: string): string =>
    placeholderName(text)
      ? text
      : isSecret || text.includes('PRIVATE KEY-----')
        ? MASK
        : maskedText(text);
  return {
    ...change,
    before: before && hide(before),
    after: after && hide(after),
    lines: lines?.map((line) => line[0] + (isSecret ? MASK : maskedText(line.slice(1)))),
  };
}

/** Hides what is shaped like a secret, and what is assigned to a name that a secret would have. */
function maskedText(text: string): string {
  return redactSource(text).replace(
    /([\w-]+)(["']?\s*[=:]\s*)(?![\s{[]|"?<secret:)("[^"]*"|'[^']*'|[^\s,}]+)/g,
    (pair, name: string, sign: string) => (isSecretName(name) ? name + sign + MASK : pair),
  );
}
