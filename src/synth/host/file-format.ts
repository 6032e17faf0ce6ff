import { errorAt, ErrorContext } from '../../core/errors';

/** What a file with placeholders can be. In a `verbatim` one they are only text. */
export type FileFormat = 'shell' | 'env' | 'toml' | 'yaml' | 'json' | 'text' | 'verbatim';

const BY_PATH: [RegExp, FileFormat][] = [
  [/\.(ba)?sh$/i, 'shell'],
  [/\.toml$/i, 'toml'],
  [/\.ya?ml$/i, 'yaml'],
  [/\.json$/i, 'json'],
  [/[./](env|environment)$|^\/etc\/(default|sysconfig)\//i, 'env'],
];

const SHELL = /^#!.*\b(ba|da)?sh\b/;
const UNIT = /\/systemd\/(system|user)\/[^/]+(\.(service|socket|mount|timer|path)|\.d\/.+\.conf)$/;

/** The format that a file's first line or path suggests. */
export function formatOf(place: ErrorContext, path: string, text: string): FileFormat {
  if (SHELL.test(text)) {
    return 'shell';
  }
  if (/^#!/.test(text)) {
    throw errorAt(
      place,
      'a placeholder can be quoted only in a script for sh or Bash. Put the secret into a file of its own, and have this script read it.',
    );
  }
  if (UNIT.test(path)) {
    throw errorAt(
      place,
      'a systemd unit cannot hold a placeholder, since "systemctl show" tells its settings to every user. Put the secret into a file that ends in ".env", and name that in EnvironmentFile=.',
    );
  }
  return BY_PATH.find(([pattern]) => pattern.test(path))?.[1] ?? 'text';
}
