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
import { FieldType } from '../../upstream/schema';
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

function within(value: number | undefined, least: number, most: number): boolean {
  return value !== undefined && value >= least && value <= most;
}

export function integer(least: number = -Infinity, most: number = Infinity): Check {
  const range =
    least === -Infinity
      ? ''
      : most === Infinity
        ? ` of ${least} or more`
        : ` from ${least} to ${most}`;
  const accepts = (text: string): boolean =>
    within(parseInteger(text), Math.max(least, -(2 ** 63)), Math.min(most, 2 ** 64));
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

const QUANTITIES = 'a quantity such as 500m, 100Mi or 2G';
export const QUANTITY = format(QUANTITIES, (text) => parseQuantity(text) !== undefined);
export const AMOUNT = format(`${QUANTITIES}, not below 0`, (text) =>
  within(parseQuantity(text), 0, Infinity),
);
const TIME = matching(
  /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d([.,]\d+)?(Z|[-+]\d\d:\d\d)$/,
  'a time such as 2030-01-31T12:00:00Z',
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

export const IP = format('an IP address, with no port or prefix length', isIp);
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

const PAIRS: Check = (flag, scope) => {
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
  ip: orEmpty(format('an IP address, with no port or prefix length', (text) => isIp(text.trim()))),
  list: format(
    'a list with commas, in which quotes go around whole items only',
    (text) => !text.replace(/(?<=^|,)"([^"]|"")*"(?=,|$)/g, '').includes('"'),
  ),
  mapStringString: PAIRS,
};

const FIELD_FORMATS: Partial<Record<string, Check>> = {
  duration: DURATION,
  durationOrNanoseconds: DURATION,
  quantity: QUANTITY,
  time: TIME,
};

/** Checks the strings of a document that Go parses further: durations, quantities and times. */
export function parsedFields(type: FieldType | undefined): Check {
  return (value, scope) => {
    if (typeof type === 'string') {
      FIELD_FORMATS[type]?.(value, scope);
    } else if (type && 'list' in type) {
      value.items.forEach((item) => parsedFields(type.list)(item, scope));
    } else if (type) {
      for (const entry of value.entries) {
        parsedFields('map' in type ? type.map : type.fields[entry.key])(entry, scope);
      }
    }
  };
}
