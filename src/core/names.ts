import { isData } from './data';
import { ErrorContext, invalid, requireMatch } from './errors';

const DNS_LABEL = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';
const SUBDOMAIN = new RegExp(`^(?=.{1,253}$)${DNS_LABEL}(?:\\.${DNS_LABEL})*$`);
const SHORT_NAME = new RegExp(`^(?=.{1,63}$)${DNS_LABEL}$`);

/** A label's value, and the part of its key after the prefix. */
export const LABEL_NAME = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
export const LABEL_NAME_RULE =
  'up to 63 letters, digits, "-", "_" and ".", with a letter or digit at both ends';

export function isSubdomain(text: string): boolean {
  return SUBDOMAIN.test(text);
}

export function isShortName(text: string): boolean {
  return SHORT_NAME.test(text);
}

export function isLabelKey(text: string): boolean {
  const parts = text.split('/');
  return parts.length <= 2 && LABEL_NAME.test(parts.pop() ?? '') && parts.every(isSubdomain);
}

export function requireObjectName(place: ErrorContext, field: string, name: string): string {
  const remedy = 'Use lower-case letters, digits, "-" and ".", with a letter or digit at each end.';
  return requireMatch(place, field, name, SUBDOMAIN, remedy);
}

/** The name of a container, a volume or a namespace. */
export function requireShortName(place: ErrorContext, field: string, name: string): string {
  const remedy = 'Use up to 63 lower-case letters, digits and "-", with no "-" at either end.';
  return requireMatch(place, field, name, SHORT_NAME, remedy);
}

export function requireSecretKey(place: ErrorContext, field: string, key: string): string {
  const remedy = 'Use letters, digits, "-", "_" and ".", and begin with a letter or digit.';
  return requireMatch(place, field, key, /^[A-Za-z0-9][\w.-]{0,252}$/, remedy);
}

export function requireLabels(
  place: ErrorContext,
  field: string,
  labels: Record<string, string> = {},
): Record<string, string> {
  if (!isData(labels)) {
    throw invalid(place, field, labels, 'Use a map, such as { "example.com/rack": "a" }.');
  }
  for (const [key, value] of Object.entries(labels)) {
    if (!isLabelKey(key)) {
      throw invalid(
        place,
        `a key of ${field}`,
        key,
        `Use an optional DNS name and "/", then ${LABEL_NAME_RULE}.`,
      );
    }
    if (value !== '') {
      requireMatch(place, `${field}.${key}`, value, LABEL_NAME, `Use ${LABEL_NAME_RULE}.`);
    }
  }
  return labels;
}

export function requireSelector(
  place: ErrorContext,
  labels: Record<string, string>,
): Record<string, string> {
  if (Object.keys(requireLabels(place, 'selector', labels)).length === 0) {
    throw invalid(
      place,
      'selector',
      labels,
      'Give at least one label, such as { app: "example" }.',
    );
  }
  return labels;
}

/** Such a name needs no quoting in a shell. */
export function isUnitName(text: string): boolean {
  return /^\w[\w.@:-]{0,200}$/.test(text);
}

/** A user that ssh can log in as. It would take a leading "-" for an option. */
export function isUserName(text: unknown): text is string {
  return typeof text === 'string' && /^\w[\w.@-]*$/.test(text);
}

export function requireInterfaceName(place: ErrorContext, field: string, name: string): string {
  const remedy = 'Use the name of a network interface, such as "eth0".';
  return requireMatch(place, field, name, /^[^\s/:]{1,15}$/, remedy);
}
