export interface Version {
  readonly major: number;
  readonly minor: number;
  readonly patch: number;
  /** Without the leading `v`, with any pre-release suffix. */
  readonly text: string;
}

const NUMBER = '(0|[1-9]\\d{0,3})';
const FULL_VERSION = new RegExp(`^v?(${NUMBER}\\.${NUMBER}\\.${NUMBER}(?:-[0-9A-Za-z.-]+)?)$`);

/** Reads `1.36.7`, `v1.36.7` or `3.5.16-0`. */
export function parseVersion(text: unknown): Version | undefined {
  const parts = typeof text === 'string' ? FULL_VERSION.exec(text) : null;
  return parts
    ? {
        major: Number(parts[2]),
        minor: Number(parts[3]),
        patch: Number(parts[4]),
        text: parts[1],
      }
    : undefined;
}

/** Negative when `a` is older. Pre-release suffixes do not count. */
export function compareVersions(a: Version, b: Version): number {
  return a.major - b.major || a.minor - b.minor || a.patch - b.patch;
}
