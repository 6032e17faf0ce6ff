// Reads text as the Go programs do. Each parser gives `undefined` for text that they refuse.
import { Cidr, Ip, parseCidr, parseIp } from '../core/address';

const NANOSECONDS: Record<string, number> = {
  ns: 1,
  us: 1e3,
  µs: 1e3,
  μs: 1e3,
  ms: 1e6,
  s: 1e9,
  m: 6e10,
  h: 3.6e12,
};
const DECIMAL = '(?:\\d+(?:\\.\\d*)?|\\.\\d+)';
const DURATION_PART = new RegExp(`(${DECIMAL})(ns|[uµμm]s|[smh])`, 'gy');
const FLOAT = new RegExp(`^[-+]?${DECIMAL}([eE][-+]?\\d+)?$`);
const QUANTITY = /^([-+]?\d*(?:\.\d*)?)(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d+))?$/;

/** In seconds. */
export function parseDuration(text: string): number | undefined {
  const unsigned = text.replace(/^[-+]/, '');
  let [nanoseconds, length] = [0, 0];
  for (const [part, count, unit] of unsigned.matchAll(DURATION_PART)) {
    nanoseconds += Number(count) * NANOSECONDS[unit];
    length += part.length;
  }
  const valid = unsigned === '0' || (length > 0 && length === unsigned.length);
  return valid && nanoseconds < 2 ** 63
    ? (text[0] === '-' ? -nanoseconds : nanoseconds) / 1e9
    : undefined;
}

/** A flag's integer, in which a leading 0 means octal. */
export function parseInteger(text: string): number | undefined {
  const [, sign, digits] =
    /^([-+]?)([1-9](?:_?\d)*|0(?:_?[0-7])*|0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+)$/i.exec(
      text,
    ) ?? [];
  const size = Number(digits?.replace(/_/g, '').replace(/^0(?=\d)/, '0o'));
  return Number.isNaN(size) ? undefined : sign === '-' ? -size : size;
}

export function parseNumber(text: string): number | undefined {
  return FLOAT.test(text) ? Number(text) : undefined;
}

/** A Kubernetes quantity, such as `500m` or `1Gi`. */
export function parseQuantity(text: string): number | undefined {
  const [whole, count, binary, metric, exponent] = QUANTITY.exec(text) ?? [];
  if (!whole) {
    return undefined;
  }
  const scale = binary
    ? 1024 ** ('KMGTPE'.indexOf(binary) + 1)
    : 10 ** (metric ? 3 * ('num.kMGTPE'.indexOf(metric) - 3) : Number(exponent ?? 0));
  return (Number(count) || 0) * scale;
}

export interface Url {
  /** In lower case. Empty when there is none. */
  readonly scheme: string;
  readonly hasUser: boolean;
  /** Without brackets. */
  readonly host: string;
  readonly port?: string;
  readonly path: string;
  /** The query and the fragment. */
  readonly rest: string;
}

/** Go takes far more than a browser does: `example.com` is a path, and `a:1` has the scheme `a`. */
export function parseUrl(text: string): Url | undefined {
  const [, scheme = '', authority = '', path, rest] =
    /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(.*)$/is.exec(text) as string[];
  const [matches, user, bracketed, plain, port] =
    /^(.*@)?(?:\[([^\]]*)\]|([^\s[\\^`{|}@]*?))(?::(\d*))?$/.exec(authority) ?? [];
  const opaque = scheme !== '' && path !== '' && !path.startsWith('/');
  const refused =
    matches === undefined ||
    (plain?.includes(':') && port === undefined) ||
    /\p{Cc}/u.test(text) ||
    (!opaque && /%(?![\da-f]{2})/i.test(authority + path)) ||
    (scheme === '' && /^[^/]*:/.test(path));
  const host = bracketed ?? plain;
  return refused
    ? undefined
    : { scheme: scheme.toLowerCase(), hasUser: !!user, host, port, path, rest };
}

/** `host:port` or `[host]:port`, with any text for either. */
export function splitHostPort(text: string): { host: string; port: string } | undefined {
  const [, bracketed, plain, port] = /^(?:\[([^[\]]*)\]|([^:[\]]*)):([^:[\]]*)$/.exec(text) ?? [];
  return port === undefined ? undefined : { host: bracketed ?? plain, port };
}

/** Kubernetes still takes IPv4 numbers with leading zeros, and reads them as decimal. */
function withoutZeros(text: string): string {
  return text.includes(':') ? text : text.replace(/\b0+(?=\d)/g, '');
}

/** An address as Kubernetes' own programs read it. */
export function parseSloppyIp(text: string | undefined): Ip | undefined {
  return parseIp(text) ?? parseIp(text && withoutZeros(text));
}

export function parseSloppyCidr(text: string | undefined): Cidr | undefined {
  return parseCidr(text) ?? parseCidr(text && withoutZeros(text));
}
