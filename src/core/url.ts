import { errorAt, ErrorContext, requireMatch } from './errors';

const PASSWORD = /^[a-z+]+:\/\/[^/]*:[^/]*@|^https?:\/\/[^/]*@/i;

export function refuseCredentials(place: ErrorContext, field: string, url: string): void {
  if (PASSWORD.test(url)) {
    throw errorAt(
      place,
      `${field} holds credentials, which would be committed. Take them out of the URL.`,
    );
  }
}

/** A URL that is safe to commit, and that needs no escaping in a line of apt's sources. */
export function requirePublicUrl(place: ErrorContext, field: string, url: string): string {
  refuseCredentials(place, field, url);
  const remedy =
    'Use a URL with no spaces, quotes or query, such as "https://mirror.example.com/path".';
  return requireMatch(place, field, url, /^(https?:\/\/|file:\/)[\w.:/~%+@=,[\]-]+$/, remedy);
}
