// The kinds of value that more than one program takes.
import { addIfNew } from '../../core/collections';
import {
  isLabelKey,
  isShortName,
  isSubdomain,
  LABEL_NAME,
  LABEL_NAME_RULE,
} from '../../core/names';
import { goBoolean } from '../../model/flags';
import {
  parseDuration,
  parseInteger,
  parseNumber,
  parseQuantity,
  parseSloppyCidr,
  parseSloppyIp,
  parseUrl,
  splitHostPort,
} from '../../upstream/go';
import { FlagType } from '../../upstream/table-data';
import { Check, each, format, labelOf, oneOf, orEmpty } from './check';

export const ANYTHING: Check = () => {};
export const TEXT = format('text', () => true);
export const TEXTS = each(TEXT);
export const NOT_EMPTY = format('a value that is not empty', (text) => text.trim());
export const BOOLEAN = format('true or false', (text) => goBoolean(text) !== undefined, 'boolean');
export const BOOLEAN_TEXT = format('true or false', (text) => goBoolean(text) !== undefined);

export function matching(pattern: RegExp, allowed: string): Check {
  return format(allowed, (text) => pattern.test(text));
}

function within(value: number | undefined, min: number, max: number): boolean {
  return value !== undefined && value >= min && value <= max;
}

export function integer(min: number = -Infinity, max: number = Infinity): Check {
  const range =
    min === -Infinity ? '' : max === Infinity ? ` of ${min} or more` : ` from ${min} to ${max}`;
  const accepts = (text: string): boolean =>
    within(parseInteger(text), Math.max(min, -(2 ** 63)), Math.min(max, 2 ** 64));
  return format(`a whole number${range}, with no unit`, accepts, 'number');
}

export function number(allowed: string, accepts: (value: number) => boolean): Check {
  return format(
    allowed,
    (text) => parseNumber(text) !== undefined && accepts(Number(text)),
    'number',
  );
}

export const INTEGER = integer();
export const COUNT = integer(0);
export const POSITIVE = integer(1);
export const PORT_NUMBER = integer(1, 65535);
export const PORT_OR_OFF = integer(0, 65535);
export const PERCENT = integer(0, 100);
export const NUMBER = number('a number, such as 0.5', () => true);

export function duration(range: string, accepts: (seconds: number) => boolean): Check {
  return format(`a duration ${range}, with a unit of ms, s, m or h`, (text) => {
    const seconds = parseDuration(text);
    return seconds !== undefined && accepts(seconds);
  });
}

export const DURATION = duration('such as 90s or 1h30m', () => true);
export const DELAY = duration('of 0s or more', (seconds) => seconds >= 0);
export const PERIOD = duration('above 0s', (seconds) => seconds > 0);

export const QUANTITIES = 'a quantity such as 500m, 100Mi or 2G';
export const QUANTITY = format(QUANTITIES, (text) => parseQuantity(text) !== undefined);
export const AMOUNT = format(`${QUANTITIES}, not below 0`, (text) =>
  within(parseQuantity(text), 0, Infinity),
);

export function isIp(text: string): boolean {
  return parseSloppyIp(text) !== undefined;
}

/** Loopback, link-local and multicast addresses, at which no other machine reaches this one. */
export function isUnreachable(text: string): boolean {
  const address = parseSloppyIp(text)?.text ?? '';
  return /^(127\.|169\.254\.|22[4-9]\.|23\d\.|255\.255\.255\.255$|::1$|fe[89ab].:|ff..:)/.test(
    address,
  );
}

export function isCidr(text: string): boolean {
  return parseSloppyCidr(text) !== undefined;
}

export function isPort(text: string | undefined): boolean {
  return /^\d+$/.test(text ?? '') && within(Number(text), 1, 65535);
}

/** `30000-32767`, `30000+2767` or one port. */
export function portRangeOf(text: string): [number, number] | undefined {
  const [, low, sign, other] = /^(\d+)(?:([-+])(\d+))?$/.exec(text.trim()) ?? [];
  const high = sign === '+' ? Number(low) + Number(other) : Number(other ?? low);
  return Number(low) <= high && high <= 65535 ? [Number(low), high] : undefined;
}

const PLAIN_IP = 'an IP address, with no port or prefix length';
export const IP = format(PLAIN_IP, isIp);
export const PADDED_IP = format(PLAIN_IP, (text) => isIp(text.trim()));
export const CIDR = format('a CIDR, such as 10.0.0.0/16', isCidr);
export const IP_AND_PORT = format('an IP address and a port, such as 127.0.0.1:10249', (text) => {
  const parts = splitHostPort(text);
  return isIp(text) || (parts && isIp(parts.host) && isPort(parts.port));
});
export const ABSOLUTE_PATH = matching(/^\//, 'an absolute path');
export const HTTPS_URL = format(
  'a URL that begins with https://',
  (text) => parseUrl(text)?.scheme === 'https',
);
export const ISSUER_URL = format('an https:// URL with no user, query or fragment', (text) => {
  const url = parseUrl(text);
  return url?.scheme === 'https' && !url.hasUser && url.rest.length <= 1;
});

export const DNS_NAME = format(
  'lower-case letters, digits, "-" and ".", with a letter or digit at both ends of each part',
  isSubdomain,
);
export const DNS_LABEL = format('up to 63 lower-case letters, digits and "-"', isShortName);
export const LABEL_VALUE = orEmpty(matching(LABEL_NAME, LABEL_NAME_RULE));
export const LABEL_KEY = format(
  `an optional DNS name and "/", then ${LABEL_NAME_RULE}`,
  isLabelKey,
);
export const VARIABLE_NAME = matching(/^[ -<>-~]+$/, 'printable ASCII with no "="');
export const TAINT_EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];
export const TAINT_EFFECT = oneOf(...TAINT_EFFECTS);

/** A Node may have one key twice only with different effects. */
export const DISTINCT_TAINTS: Check = (list, scope) => {
  const seen = new Set<string>();
  for (const taint of list.items) {
    const pair = taint.data
      ? `${taint.get('key').text}:${taint.get('effect').text}`
      : taint.text?.replace(/=[^:]*/, '');
    if (pair && !addIfNew(seen, pair)) {
      scope.fail(taint, `${labelOf(list)} has the taint ${pair} twice`, 'Give it only once.');
    }
  }
};

/** The kubelet gives its Node the label kubernetes.io/hostname, with the name as its value. */
export const NODE_NAME_LENGTH = format(
  'a name of up to 63 characters, since a longer one does not fit the label kubernetes.io/hostname',
  (text) => text.trim().length <= 63,
);

export const PAIRS: Check = (flag, scope) => {
  if (flag.entries.some((entry) => !entry.exists)) {
    scope.refuse(
      flag,
      'pairs with commas between them, such as a=1,b=2 (a<1,b<2 for eviction thresholds)',
    );
  }
};

/** What Go's flag parser takes. Feature gates have rules of their own. */
export const FLAG_FORMATS: Partial<Record<FlagType, Check>> = {
  bool: BOOLEAN,
  int: INTEGER,
  int32: integer(-(2 ** 31), 2 ** 31 - 1),
  uint: COUNT,
  uint16: PORT_OR_OFF,
  uint32: integer(0, 2 ** 32 - 1),
  float: NUMBER,
  duration: DURATION,
  ip: orEmpty(PADDED_IP),
  list: format(
    'a list with commas, in which quotes go around whole items only',
    (text) => !text.replace(/(?<=^|,)"([^"]|"")*"(?=,|$)/g, '').includes('"'),
  ),
  mapStringString: PAIRS,
};
