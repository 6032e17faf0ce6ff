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
        : redactSource(text);
  return {
    ...change,
    before: before && hide(before),
    after: after && hide(after),
    lines: lines?.map((line) => line[0] + (isSecret ? MASK : redactSource(line.slice(1)))),
  };
}
