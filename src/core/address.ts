import * as ipaddr from 'ipaddr.js';
import { ErrorContext, invalid, requireList } from './errors';

export type Family = 'IPv4' | 'IPv6';

export interface Ip {
  readonly family: Family;
  readonly value: bigint;
  /** The canonical spelling. */
  readonly text: string;
}

export interface Cidr {
  readonly family: Family;
  readonly prefix: number;
  readonly first: bigint;
  readonly last: bigint;
  /** As it was written. */
  readonly text: string;
}

export interface Endpoint {
  /** A host name, or an address without brackets. */
  readonly host: string;
  readonly port: number;
}
export const ADDRESS_BITS: Record<Family, number> = { IPv4: 32, IPv6: 128 };

const HOST_LABEL = '[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?';
const HOST_NAME = new RegExp(`^${HOST_LABEL}(\\.${HOST_LABEL})*$`, 'i');
const OCTET = '(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4 = new RegExp(`^${OCTET}\\.${OCTET}\\.${OCTET}\\.${OCTET}$`);

export function parseIp(text: unknown): Ip | undefined {
  return typeof text === 'string' ? (parseIpv4(text) ?? parseIpv6(text)) : undefined;
}

/** ipaddr.js is many times slower here, and takes octal and short forms that Kubernetes does not. */
function parseIpv4(text: string): Ip | undefined {
  const octets = IPV4.exec(text)?.slice(1);
  const value = octets?.reduce((sum, octet) => sum * 256 + Number(octet), 0);
  return value === undefined ? undefined : { family: 'IPv4', value: BigInt(value), text };
}

function parseIpv6(text: string): Ip | undefined {
  // ipaddr.js alone would also take zoned forms, which Kubernetes does not, and net.isIPv6 is slow to start.
  if (!/^[\da-f]*:[\da-f:.]+$/i.test(text) || !URL.canParse(`http://[${text}]`)) {
    return undefined;
  }
  const parsed = ipaddr.parse(text);
  const value = BigInt(`0x${Buffer.from(parsed.toByteArray()).toString('hex')}`);
  return { family: 'IPv6', value, text: parsed.toString() };
}

export function parseCidr(text: unknown): Cidr | undefined {
  const parts = typeof text === 'string' ? /^([^/]+)\/(0|[1-9]\d{0,2})$/.exec(text) : null;
  const ip = parseIp(parts?.[1]);
  const prefix = Number(parts?.[2]);
  if (!parts || !ip || prefix > ADDRESS_BITS[ip.family]) {
    return undefined;
  }
  const hostMask = (1n << BigInt(ADDRESS_BITS[ip.family] - prefix)) - 1n;
  const [first, last] = [ip.value & ~hostMask, ip.value | hostMask];
  return { family: ip.family, prefix, first, last, text: parts[0] };
}

export function containsIp(range: Cidr, ip: Ip): boolean {
  return range.family === ip.family && range.first <= ip.value && ip.value <= range.last;
}

export function containsCidr(outer: Cidr, inner: Cidr): boolean {
  return outer.family === inner.family && outer.first <= inner.first && inner.last <= outer.last;
}

export function overlaps(a: Cidr, b: Cidr): boolean {
  return containsCidr(a, b) || containsCidr(b, a);
}

/** The address at an offset from the start of a range, if the range is that large. */
export function nthAddress(range: Cidr, offset: number): string | undefined {
  const value = range.first + BigInt(offset);
  if (value > range.last) {
    return undefined;
  }
  const hex = value.toString(16).padStart(ADDRESS_BITS[range.family] / 4, '0');
  return ipaddr.fromByteArray([...Buffer.from(hex, 'hex')]).toString();
}

export function isHostName(text: unknown): text is string {
  const looksLikeAddress = /^[\d.]+$/;
  return (
    typeof text === 'string' &&
    text.length <= 253 &&
    HOST_NAME.test(text) &&
    !looksLikeAddress.test(text)
  );
}

/** Reads `host`, `host:port`, an IPv6 address or `[address]:port`. */
export function parseEndpoint(text: unknown, defaultPort: number): Endpoint | undefined {
  if (typeof text !== 'string') {
    return undefined;
  }
  if (parseIp(text)) {
    return { host: text, port: defaultPort };
  }
  const [, bracketed, plain, portText] = /^(?:\[(.*:.*)\]|([^:]+))(?::(\d+))?$/.exec(text) ?? [];
  const port = portText === undefined ? defaultPort : Number(portText);
  const hostIsValid = parseIp(bracketed ?? plain) !== undefined || isHostName(plain);
  return hostIsValid && port >= 1 && port <= 65535 ? { host: bracketed ?? plain, port } : undefined;
}

export function hostPort(host: string, port: number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

export function requireIp(place: ErrorContext, field: string, text: string): Ip {
  const ip = parseIp(text);
  if (!ip) {
    throw invalid(place, field, text, 'Use an IP address, such as "10.0.0.11" or "fd00::11".');
  }
  return ip;
}

export function requireCidr(place: ErrorContext, field: string, text: string): Cidr {
  const range = parseCidr(text);
  if (!range) {
    throw invalid(place, field, text, 'Use a CIDR, such as "10.244.0.0/16" or "fd00:244::/56".');
  }
  return range;
}

export function requireCidrs(place: ErrorContext, field: string, texts: string[]): Cidr[] {
  return requireList(place, field, texts, '["10.244.0.0/16"]').map((text, index) =>
    requireCidr(place, `${field}[${index}]`, text),
  );
}

export function requireHost(place: ErrorContext, field: string, text: string): string {
  if (!parseIp(text) && !isHostName(text)) {
    throw invalid(place, field, text, 'Use an IP address or a host name, with no port.');
  }
  return text;
}
