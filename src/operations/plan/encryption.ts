import { unique } from '../../core/collections';
import { ClusterModel } from '../../model/cluster';
import { encryptionConfigOf } from '../../model/encryption';
import { secretRefAt } from '../../model/placeholder';
import { hostPathOf } from '../../model/program';
import { Value } from '../../model/read/value';
import { RenderedKey } from './actions/guards';
import { Refused } from './cluster-plan';
import { Transition } from './transition';

const CLEAR = 'identity';

/** How a change of the EncryptionConfiguration affects what is stored. */
export class EncryptionChange {
  public readonly refusals: Refused[] = [];
  /** Resources that must be re-encrypted while a key that is about to go can still be read. */
  public readonly reencryptFirst: string[] = [];
  /** Resources whose new key protects them only once they are re-encrypted. */
  public readonly reencryptLast: string[] = [];
  /** The names of the keys that the secrets file may lack. */
  public readonly newKeys: string[];
  /** The keys that come from the secrets file. */
  public readonly keys: RenderedKey[];
  /** An API server will write with a key that the old configuration cannot read. */
  public readonly isOneWay: boolean = false;

  constructor({ before, after }: Transition) {
    const [old, wanted] = [before, after].map(encryptionConfigOf);
    const [oldKeys, newKeys] = [old, wanted].map(keysByResource);
    const hasSeveralServers = [before, after].some(
      (side) => side.hostsWithRole('control-plane').length > 1,
    );
    for (const resource of unique([...newKeys.keys(), ...oldKeys.keys()])) {
      const [was, is] = [oldKeys, newKeys].map((keys) => keysFor(resource, keys));
      if (!is.includes(was[0])) {
        this.refusals.push(unreadableData(resource, was[0]));
      } else if (hasSeveralServers && !was.includes(is[0])) {
        this.refusals.push(unknownKey(resource, is[0], was[0]));
      }
      this.isOneWay ||= !was.includes(is[0]);
      if (was.some((key) => !is.includes(key))) {
        this.reencryptFirst.push(resource);
      }
      if (is[0] !== was[0] && is[0] !== CLEAR) {
        this.reencryptLast.push(resource);
      }
    }
    this.keys = secretKeys(wanted);
    const known = new Set(secretKeys(old).map(({ name }) => name));
    this.newKeys = unique(this.keys.map(({ name }) => name)).filter((name) => !known.has(name));
  }
}

/** For each resource, what can read it. The first also writes. */
function keysByResource(config: Value | undefined): Map<string, string[]> {
  const keys = new Map<string, string[]>();
  for (const entry of config?.get('resources').items ?? []) {
    const providers = entry.get('providers').items.flatMap(({ entries }) => entries);
    const names = providers.flatMap(keysOf);
    for (const { text = '' } of entry.get('resources').items) {
      keys.set(text, [...(keys.get(text) ?? []), ...names]);
    }
  }
  return keys;
}

function keysOf(provider: Value): string[] {
  if (provider.key === 'kms') {
    // Under the same name, another socket may lead to another key, and another version cannot read.
    const [version, name, endpoint] = ['apiVersion', 'name', 'endpoint'].map(
      (field) => provider.get(field).text,
    );
    return [`the KMS ${version || 'v1'} plugin ${name} at ${endpoint}`];
  }
  return provider.key === CLEAR
    ? [CLEAR]
    : provider.get('keys').items.map((key) => `the ${provider.key} key ${key.get('name').text}`);
}

function keysFor(resource: string, keys: Map<string, string[]>): string[] {
  const group = resource.split('.').slice(1).join('.');
  return keys.get(resource) ?? keys.get(`*.${group}`) ?? keys.get('*.*') ?? [CLEAR];
}

function secretKeys(config: Value | undefined): RenderedKey[] {
  return (config?.leaves ?? []).flatMap((leaf) => {
    const ref = secretRefAt(leaf.raw);
    if (ref?.kind !== 'encryptionKey') {
      return [];
    }
    const { file, line = 0 } = leaf.locate();
    return { name: ref.name, file, line };
  });
}

/** Where a cluster's control planes have their EncryptionConfiguration. */
export function encryptionConfigPath(cluster: ClusterModel): string | undefined {
  const [apiServer] = cluster.programsNamed('kube-apiserver');
  const path = apiServer?.flags.value('encryption-provider-config');
  return path && hostPathOf(apiServer, path);
}

function unreadableData(resource: string, writer: string): Refused {
  const stored = writer === CLEAR ? 'in the clear' : `with ${writer}`;
  return {
    id: 'encryption-key-dropped',
    reason: `The cluster stores ${resource} ${stored}, which the new configuration cannot read.`,
    safeRoute:
      'To rotate, merge and carry out three changes of security.encryption.keys in turn: [old, new], then [new, old], then [new]. A KMS plugin counts as a key, and needs a new name for a new socket. To change the provider or to stop encrypting, set decryptOnly: true first, or list the one resource in decryptOnlyResources.',
  };
}

function unknownKey(resource: string, writer: string, oldWriter: string): Refused {
  return {
    id: 'encryption-key-unknown',
    reason: `The first API server to restart would store ${resource} with ${writer}, which the others cannot read yet.`,
    safeRoute:
      oldWriter === CLEAR
        ? `If nothing is encrypted yet, make this change with security.encryption.decryptOnly: true, carry it out, and then remove decryptOnly. Otherwise first list ${resource} in decryptOnlyResources, carry that out, and then move it to resources.`
        : 'Put the new key last in security.encryption.keys, carry that out, and then move it to the front.',
  };
}
