import { Finding } from '../../src/core/finding';

/** Most tests describe a minor that has binaries, and all of those are out of support. */
export function apartFromSupport(findings: Finding[]): Finding[] {
  return findings.filter(({ rule }) => rule !== 'unsupported-version');
}
