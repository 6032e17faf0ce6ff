import { ownValue } from '../../core/collections';
import { merge } from '../../core/data';
import { HostOptions } from '../../synth/host/options';

/** Maps are merged key by key. A list replaces the cluster's, and so does a registry's entry. */
export function mergeHostOptions(shared: HostOptions, own: HostOptions): HostOptions {
  const merged = merge({ ...shared, ...otherSourceOfContainerd(own) }, own);
  const entries = Object.entries(merged.registries ?? {}).map(([name, entry]) => [
    name,
    ownValue(own.registries ?? {}, name) ?? entry,
  ]);
  return own.registries ? { ...merged, registries: Object.fromEntries(entries) } : merged;
}

/** The two sources exclude each other, so a host that names one unsets the cluster's other. */
function otherSourceOfContainerd(own: HostOptions): HostOptions {
  const { containerdPackage, containerdVersion, containerdRepository, containerdKeyUrl } = own;
  if (containerdPackage !== undefined) {
    return {
      containerdVersion: undefined,
      containerdRepository: undefined,
      containerdKeyUrl: undefined,
    };
  }
  const namesRepository = containerdVersion ?? containerdRepository ?? containerdKeyUrl;
  return namesRepository ? { containerdPackage: undefined } : {};
}
