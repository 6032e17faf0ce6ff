import { Endpoint, hostPort, parseEndpoint, parseIp } from '../core/address';
import { addIfNew, unique } from '../core/collections';

export interface HttpUrl extends Endpoint {
  readonly scheme: string;
}

export function parseHttpUrl(text: string | undefined): HttpUrl | undefined {
  const [, scheme, authority] = /^(https?):\/\/([^/]+)/.exec(text ?? '') ?? [];
  const endpoint = parseEndpoint(authority, scheme === 'http' ? 80 : 443);
  return endpoint && { scheme, ...endpoint };
}

/** One spelling for each host, so that two can be compared. */
export function canonicalHost(host: string): string {
  return host.includes(':') ? (parseIp(host)?.text ?? host) : host.toLowerCase();
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127\.[\d.]+|::1)$/.test(canonicalHost(host));
}

export function isWildcard(host: string): boolean {
  return /^(|0\.0\.0\.0|::)$/.test(canonicalHost(host));
}

/** `host`, `host:port`, or `:port` for every address. */
export function parseListenAddress(
  text: string | undefined,
  defaultPort: number,
): Endpoint | undefined {
  return parseEndpoint(text?.replace(/^:(?=\d)/, '0.0.0.0:'), defaultPort);
}

export function urlText({ scheme, host, port }: HttpUrl): string {
  return `${scheme}://${hostPort(host, port)}`;
}

export function portsOf(urls: readonly HttpUrl[]): number[] {
  return unique(urls.map(({ port }) => port));
}

/** The hosts, and after them those of `more` that are new however they are spelt. */
export function withMoreHosts(hosts: readonly string[], more: readonly string[]): string[] {
  const known = new Set(hosts.map(canonicalHost));
  return [
    ...hosts,
    ...more.filter((host) => !isWildcard(host) && addIfNew(known, canonicalHost(host))),
  ];
}
