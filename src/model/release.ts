import { parseVersion, Version } from '../core/version';
import { factsOf, NEWEST_MINOR, OLDEST_MINOR, RELEASED_MINORS } from '../upstream/minors';
import { Document, Value } from './read/value';

/** Reads `v1.36.7`, `1.34`, `stable-1.30` or `ci/v1.35.0-alpha.1+abc`. A missing patch is 0. */
export function parseRelease(text: string | undefined): Version | undefined {
  const [, minor, patch = '0'] =
    /^(?:[a-z-]+\/)?(?:v|[a-z]+-)?1\.(\d+)(?:\.(\d+)(?:[-+].*)?)?$/.exec(text?.trim() ?? '') ?? [];
  return parseVersion(`1.${minor}.${patch}`);
}

/** YAML reads an unquoted 1.30 as the number 1.3. */
export function releaseAt(value: Value | undefined): Version | undefined {
  return parseRelease(value?.number?.toFixed(2) ?? value?.string);
}

/** The minors in the tables that the files may be meant for, oldest first. */
export function candidateMinors(
  version: Version | undefined,
  configs: readonly Document[],
): number[] {
  if (version) {
    return version.minor < OLDEST_MINOR ? [] : [Math.min(version.minor, NEWEST_MINOR)];
  }
  const api = configs.find(({ group }) => group.startsWith('kubeadm'))?.version;
  return RELEASED_MINORS.filter(
    (minor) => !api || factsOf({ minor }).readableKubeadmApis.some((known) => known === api),
  );
}
