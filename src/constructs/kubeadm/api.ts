import { unique } from '../../core/collections';
import { Data, isData, nonEmpty } from '../../core/data';
import { Flags } from '../../core/flags';
import { Version } from '../../core/version';
import { factsOf } from '../../upstream/minors';

export interface Arg {
  readonly name: string;
  readonly value: string;
}

export function argList(flags: Flags): Arg[] | undefined {
  return nonEmpty(Object.entries(flags).map(([name, value]) => ({ name, value })));
}

export function kubeadmApiVersion(version: Version): string {
  return `kubeadm.k8s.io/${factsOf(version).kubeadmApi}`;
}

/**
 * Merges a user's fields into a document. Unlike `merge`, it adds to lists of strings and of named
 * entries, so that one more flag does not drop the flags that other options set.
 */
export function extend<T>(base: T, extra: unknown): T {
  if (isData(base) && isData(extra)) {
    const keys = unique([...Object.keys(base), ...Object.keys(extra)]);
    return Object.fromEntries(keys.map((key) => [key, extend(base[key], extra[key])])) as T;
  }
  if (Array.isArray(base) && Array.isArray(extra)) {
    const all = [...base, ...extra];
    if (all.every((item) => typeof item === 'string')) {
      return unique(all) as T;
    }
    if (all.every((item) => isData(item) && 'name' in item)) {
      const names = new Set(extra.map((item) => item.name));
      return [...base.filter((item) => !names.has(item.name)), ...extra] as T;
    }
  }
  return (extra === undefined ? base : extra) as T;
}

/** A document that was built in v1beta4's shape, in the API that this version of kubeadm reads. */
export function kubeadmDocument(version: Version, kind: string | undefined, body: Data): Data {
  const converted = factsOf(version).kubeadmApi === 'v1beta3' ? toV1beta3(body) : body;
  return kind ? { apiVersion: kubeadmApiVersion(version), kind, ...converted } : converted;
}

/** Fields that v1beta3 cannot express are left in place, for the rules to report. */
function toV1beta3(body: Data): Data {
  const { proxy, dns, timeouts, ...rest } = withArgMaps(body);
  const { discovery: timeout, ...otherTimeouts } = (timeouts ?? {}) as Data;
  // Skipped phases stand in for `disabled`, and the ClusterConfiguration carries this timeout.
  const without = (section: unknown, field: string): Data | undefined =>
    nonEmpty({ ...(section as Data), [field]: undefined });
  return {
    ...rest,
    discovery: rest.discovery && { timeout, ...rest.discovery },
    proxy: without(proxy, 'disabled'),
    dns: without(dns, 'disabled'),
    timeouts: without(otherTimeouts, 'controlPlaneComponentHealthCheck'),
  };
}

function withArgMaps(section: Data): Data {
  const entries = Object.entries(section).map(([key, value]) => {
    if ((key === 'extraArgs' || key === 'kubeletExtraArgs') && Array.isArray(value)) {
      return [key, Object.fromEntries(value.map((arg: Arg) => [arg.name, arg.value]))];
    }
    return [key, isData(value) ? withArgMaps(value) : value];
  });
  return Object.fromEntries(entries);
}
