import { Endpoint, parseEndpoint, parseIp } from '../core/address';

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
