import { Endpoint, parseEndpoint } from '../core/address';
import { ErrorContext, invalid } from '../core/errors';
import { PORT } from './defaults';

export function requireEndpoint(place: ErrorContext, field: string, text: string): Endpoint {
  const endpoint = parseApiEndpoint(text);
  if (!endpoint) {
    const examples = '"api.example.com:6443" or "[fd00::10]:6443"';
    throw invalid(place, field, text, `Use a host and port with no scheme, such as ${examples}.`);
  }
  return endpoint;
}

/** Reads the API's `host` or `host:port`. */
export function parseApiEndpoint(text: unknown): Endpoint | undefined {
  return parseEndpoint(text, PORT.apiServer);
}
